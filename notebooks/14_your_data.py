# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Your data
#
# **Which columns of this table should you keep, and how well will that do on new rows?**
#
# <!-- export: your-data-answer -->
#
# *Aims:* get advice for one table, and know how far to trust it. *Prerequisites:* {term}`cross-validation`.
# *Time:* 20 minutes.

# %% tags=["parameters"]
from fslib.book import (
    Classifier,
    Dataset,
    DecimalMark,
    Limit,
    Metric,
    Order,
    Rows,
    RunName,
    Seed,
    Task,
    Tolerance,
)

data: Dataset = "breast-cancer"  # The table
target: str = ""  # A file's column to predict; empty means the last
task: Task = ""  # Whether that holds classes or a regression target; empty finds it
drop: list[str] = []  # Columns to leave out
categories: list[str] = []  # Columns whose numbers are codes, with no order
transpose: bool = False  # Whether a file has a column for each sample
group: str = ""  # A column whose rows must stay in one fold, such as a patient
time: str = ""  # A column of dates or numbers; training then always precedes testing
weight: str = ""  # A column with each row's weight
keep: list[str] = []  # Columns that must stay
classifier: Classifier = "linear"  # The model that will use the columns
metric: Metric = "protocol"  # The score; by default balanced accuracy, or R² for a regression
tolerance: Tolerance = 0.005  # How far the score may fall under that of all columns
tried: list[Order] = []  # The orders to try; empty means auto's and the model's own
max_features: Limit = 0  # Advise no more columns than this; 0 is no limit
max_rows: Rows = 10000  # A longer table is sampled down to this
seed: Seed = 0  # Seeds the folds
sep: str = ""  # A text file's separator; empty finds it
encoding: str = ""  # A text file's encoding; empty reads Unicode and Western text
decimal: DecimalMark = ""  # A text file's decimal mark; empty finds it
run: RunName = "corrected"  # The run in which to look for similar datasets

# %%
from fslib.book import (
    Wording,
    attempt,
    bullets,
    code,
    count,
    dataset_names,
    design,
    download,
    guidelines,
    mark,
    need,
    pipeline_code,
    plots,
    say,
    series,
    show,
    table,
    under,
    when,
)

# %% [markdown]
# [A table's shape cannot tell](guidelines.ipynb) which method will win on it. But with the table in hand
# there is no need to guess: try several sizes with your own model, and measure. `fslib.AutoSelector` does
# that, and `fslib.recommend` also says what to expect. This chapter explains their answer. For one page of
# advice on a file of your own, run `fslib report FILE --target COLUMN --out DIR`.
#
# ## What was read
#
# Wrong advice most often starts with a misread table. So look first at what fslib found in it.

# %% tags=["lesson"]
import fslib

reading = {"task": task, "drop": drop, "categories": categories}
reading |= {"group": group, "time": time, "weight": weight}
reading |= {"sep": sep, "encoding": encoding, "decimal": decimal, "transpose": transpose}
given = {name: value for name, value in reading.items() if value}
yours = fslib.load_table(data, target=target or None, **given)
yours.X.shape

# %% [markdown]
# `advise` is `fslib.recommend` for a table that is read already. It does all the work of this chapter, and
# says what it assumed.

# %% tags=["lesson"]
from fslib.book import advise

limits = {"max_rows": max_rows, "max_features": max_features or None, "tolerance": tolerance, "keep": keep}
score = None if metric == "protocol" else metric
advice = advise(yours, classifier, methods=tried or None, metric=score, seed=seed, **limits)
print(f"it keeps {len(advice.columns)} of {len(yours.columns)} columns")

# %%
words = Wording(yours, advice, classifier)
say(words.what_was_read())
bullets([*(f"Warning: {warning}" for warning in advice.warnings), *words.assumptions()])

# %% [markdown]
# ## Score against size
#
# By default the model is `linear`, a logistic regression, and two orders of the columns compete. One is
# [`auto`'s](multiclass-loss.ipynb#how-auto-works). The other is the model's own, by [recursive
# elimination](selection-today.ipynb#recursive-elimination). Each is cut shorter and shorter, and scored by
# five-fold cross-validation, until two sizes in a row fall short. These are the best points, with their
# *difference* from all columns:

# %% tags=["lesson"]
shown = ["method", "size", "score", "difference", "squared_error", "chosen"]
advice.curves.nsmallest(5, "squared_error")[shown].round(3)

# %% [markdown]
# A subset passes if it scores **within the tolerance of all columns**, by default half a point.
# {numref}`fig-curves` shows that band. But a score such as accuracy moves in steps of one row, so a poor
# subset can pass by luck. The *squared error* of the predicted probabilities, or {term}`Brier score`, moves
# smoothly. So of the subsets that pass, we take **the smallest whose squared error is within the tolerance of
# the least**. That may be all the columns.

# %%
show(plots.advice_curves(advice), words.curves_caption, words.curves_alt, name="curves")

# %% [markdown]
# No point on those curves is the score to expect, because the curves guided the choice. The honest score
# comes from {term}`nested cross-validation`. Its interval allows for another sample of rows. Its folds are
# other ones, so the score with every column can differ a little from the figure.

# %% tags=["lesson"]
low, high = advice.interval
print(f"{advice.metric}: {advice.score:.3f}, from {low:.3f} to {high:.3f}")
print(f"with every column: {advice.baseline:.3f}")

# %%
say(
    words.against_all_columns(),
    when(
        advice.difference_interval[0] <= 0 <= advice.difference_interval[1],
        "So here the reason to select is the smaller table, and not a better score.",
    ),
    words.how_it_was_scored(),
)

# %% [markdown]
# ## How stable is the choice?
#
# With the order and the size settled, the advice is what that order picks from all rows. It
# also picked in each {term}`fold`, and a column that comes and goes probably has near substitutes. These
# are the least steady of the advised columns, with the share of folds that pick them:

# %% tags=["lesson"]
advice.stability[advice.columns].nsmallest(3).round(2).to_frame("share of folds")

# %% [markdown]
# A steady column is not yet a finding. The folds share most of their rows, so a column of noise that is lucky
# in one is lucky in the others. To see what luck can do, we permute the labels, and select again. We also
# [test each column](false-discoveries.ipynb), for its {term}`q-value`. {numref}`table-columns` has both.

# %%
say(words.what_stands_out())
table(words.column_table(), words.columns_caption, ".0%", name="columns")

# %% [markdown]
# ## Rows in time
#
# Shuffled folds take the rows to be independent. In a series they are not: each test row lies between two
# training rows that all but give it away. Here are twenty *random walks*, sums of random steps, and a target
# that is one more. They have nothing to do with each other.

# %% tags=["lesson"]
import warnings

import numpy as np

walks = np.random.default_rng(0).normal(size=(300, 21)).cumsum(axis=0)
with warnings.catch_warnings(action="ignore"):  # it warns of both
    shuffled = fslib.recommend(walks[:, 1:], walks[:, 0])
    in_order = fslib.recommend(walks[:, 1:], walks[:, 0], time=np.arange(300))
print(f"R² with shuffled folds: {shuffled.score:.2f}; on the future: {in_order.score:.2f}")

# %%
say(
    when(
        shuffled.score > 0.7 and in_order.score < 0.3,
        "Shuffled folds promise a good model. Given the time, each fold trains only on the past, and that "
        "promise is gone. Visits of one patient set the same trap, for which there are groups.",
    )
)

# %% [markdown]
# ## Similar datasets in the study
#
# {numref}`table-similar` lists the study's datasets that are nearest to this one in rows, columns, classes
# and balance. Take it as context only, since winners seldom carry over.

# %%
study = fslib.load_scores(run).without_random()
with attempt("That comparison"):
    need(
        yours.classes and not study.is_regression,
        "it matches tables by their classes, and a regression has none",
    )
    similar = design.similar_datasets(yours, study.datasets)
    relevant = study.only(classifier=classifier) if classifier in study.classifiers else study
    gains = relevant.by_dataset(pooled=False).loc[similar.index]
    similar = similar[["n_instances", "n_features", "n_classes"]].set_axis(
        ["rows", "columns", "classes"], axis=1
    )
    similar["best method"] = guidelines.winners(gains).apply(lambda row: series(row.index[row]), axis=1)
    similar["its gain (points)"] = gains.max(axis=1)
    table(
        similar.rename(index=dataset_names(study)),
        f"What won there with {series(relevant.classifiers)}, as a mean over sizes. {under(study)}",
        "+.1f",
        name="similar",
    )

# %% [markdown]
# ## Code to paste
#
# This is the model that was scored. `Preparation` keeps the advised columns, scales them and fills in
# missing values. `EqualClasses`, where it appears, makes a rare class count as much as a common one. Call
# `pipeline.fit(X, y)` on a DataFrame with your column names. New rows are then read as those were.
# If your rows have weights, give them to the last step's `fit`.
# All your rows had a part in choosing its columns, so cross-validating it on those rows would flatter it.
# Quote the nested score.

# %%
code(pipeline_code(yours, advice, classifier, seed))
download(
    "Download the advice as JSON.",
    "advice.json",
    words.as_json(),
    "application/json",
)

# %% [markdown]
# ## Take-away
#
# Choosing a method and a size is itself a kind of training, and needs its own test rows.

# %%
say(
    f"The table here is {yours.name}.",
    words.what_to_keep(),
    words.against_all_columns(),
    words.what_to_expect(),
    f"Read the {count(len(advice.warnings), 'warning')} below first." if advice.warnings else "",
    export="your-data-answer",
)

# %% [markdown]
# ## Quiz and exercises
#
# 1. Why can the advice score a little under no selection, and still be the advice?
# 2. Each patient has several rows. What goes wrong without `group`?

# %% [markdown] tags=["solution"]
# 1. The rule trades a loss within the tolerance for a smaller table, and cross-validation measures that loss
#    with some error. If the score is all you want, set the tolerance to zero.
# 2. A patient's rows land on both sides of a split, and the score rewards recognising the patient.

# %% [markdown] tags=["exercise"]
# **By hand.** With 2, 4, 8 and all 16 columns the scores are 0.800, 0.880, 0.897 and 0.900. Which is the
# smallest size within the default tolerance?

# %% tags=["solution"]
chosen_size = 8  # the smallest that reaches 0.900 - 0.005
print(chosen_size)

# %% tags=["check"]
mark("your-data 1", chosen_size)

# %% [markdown] tags=["exercise"]
# **In code.** Ask for advice on the noise below, with the model `"nb"` and the methods `"jmi,gini"`. What
# score does it expect on new rows? Compare that with the best of its `curves`.

# %% tags=["lesson"]
noise = np.random.default_rng(7).normal(size=(100, 20))
coin = np.arange(100) % 2

# %% tags=["solution"]
with warnings.catch_warnings(action="ignore"):  # it warns, rightly, that nothing is shown to predict the coin
    on_noise = fslib.recommend(noise, coin, "nb", methods="jmi,gini")
noise_score = on_noise.score
print(f"nested: {noise_score:.2f}; best point: {on_noise.curves['score'].max():.2f}; truth: one half")

# %% tags=["check"]
mark("your-data 2", noise_score)

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Change `seed`, and note the advised columns and the score. Which of the two moves
# more?

# %% [markdown] tags=["solution"]
# Usually the columns. Many subsets score nearly alike, so a small change in the folds can pick another, while
# the score tends to stay within its interval. The table of columns warns of this.
