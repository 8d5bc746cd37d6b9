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
    Method,
    Metric,
    Rows,
    RunName,
    Seed,
    Task,
)

data: Dataset = "breast-cancer"  # The table
target: str = ""  # A file's column to predict; empty means the last
task: Task = ""  # Whether that holds classes or a regression target; empty finds it
drop: list[str] = []  # Columns to leave out
categories: list[str] = []  # Columns whose numbers are codes, with no order
transpose: bool = False  # Whether a file has a column for each sample
group: str = ""  # A column whose rows must stay in one fold, such as a patient
classifier: Classifier = "linear"  # The model that will use the columns
metric: Metric = "protocol"  # The score; by default balanced accuracy, or R² for a regression
tried: list[Method] = []  # The methods to try; empty means the usual three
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
# there is no need to guess: try several methods and sizes, and measure. `fslib.recommend` does that, and this
# chapter explains its answer. For one page of advice on a file of your own, run
# `fslib report FILE --target COLUMN --out DIR`.
#
# ## What was read
#
# Wrong advice most often starts with a misread table. So look first at what fslib found in it.

# %% tags=["lesson"]
import fslib

reading = {"task": task, "drop": drop, "categories": categories, "group": group}
reading |= {"sep": sep, "encoding": encoding, "decimal": decimal, "transpose": transpose}
given = {name: value for name, value in reading.items() if value}
yours = fslib.load_table(data, target=target or None, **given)
yours.X.shape

# %% [markdown]
# `advise` is `fslib.recommend` for a table that is read already. It does all the work of this chapter, and
# says what it assumed.

# %% tags=["lesson"]
from fslib.book import advise

limits = {"max_rows": max_rows, "max_features": max_features or None}
score = None if metric == "protocol" else metric
advice = advise(yours, classifier, methods=tried or None, metric=score, seed=seed, **limits)
print(f"{advice.method} keeps {len(advice.columns)} of {len(yours.columns)} columns")

# %%
words = Wording(yours, advice, classifier)
say(words.what_was_read())
bullets([*(f"Warning: {warning}" for warning in advice.warnings), *words.assumptions()])

# %% [markdown]
# ## Score against size
#
# By default the model is `linear`, a
# logistic regression. The methods are `auto` and CMIM, which do well in [our
# benchmark](selection-today.ipynb), and ReliefF, which sees what they miss. Each is tried at a ladder of
# sizes, by five-fold cross-validation, which is repeated on a small table. These are the best points that it
# saw:

# %% tags=["lesson"]
advice.curves.nlargest(3, "score").round(3)

# %% [markdown]
# Their *error*, the standard error, says how much a score varies from fold to fold. Points that differ by
# less than that cannot be told apart, and the best of so many is partly luck. So we take the **smallest
# subset within one standard error of the best**, which may be all the columns. {numref}`fig-curves` shows
# that band. On flat curves a hair would decide that, so we also try a narrower and a wider band, and settle
# between their answers.

# %%
show(plots.advice_curves(advice), words.curves_caption, words.curves_alt, name="curves")

# %% [markdown]
# No point on those curves is the score to expect, because the curves guided the choice. The honest score
# comes from {term}`nested cross-validation`. Its interval is wider than those errors suggest, since it must
# also allow for another sample of rows. Its folds are other ones too, so the score with every column can
# differ a little from the figure.

# %% tags=["lesson"]
low, high = advice.interval
print(f"{advice.metric}: {advice.score:.3f}, from {low:.3f} to {high:.3f}")
print(f"with every column: {advice.baseline:.3f}")

# %%
say(
    words.how_it_was_scored(),
    words.against_all_columns(),
    when(
        advice.difference_interval[0] <= 0 <= advice.difference_interval[1],
        "So here the reason to select is the smaller table, and not a better score.",
    ),
)

# %% [markdown]
# ## How stable is the choice?
#
# With the method and the size settled, that method picks its columns in each {term}`fold` of each repeat. The
# advice is the columns that it picks most often. One that comes and goes probably has near substitutes. These
# are the least steady of the advised columns, with the share of folds that pick them:

# %% tags=["lesson"]
advice.stability[advice.columns].nsmallest(3).round(2).to_frame("share of folds")

# %% [markdown]
# A steady column is not yet a finding. The folds share most of their rows, so a column of noise that is lucky
# in one is lucky in the others. To see what luck can do, we permute the labels, and look at how informative
# the columns seem then. {numref}`table-columns` has the result for each.

# %%
say(words.what_stands_out())
table(words.column_table(), words.columns_caption, ".0%", name="columns")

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
# 1. The rule trades a loss within the noise for a smaller table. If accuracy is all you want, compare the two
#    scores.
# 2. A patient's rows land on both sides of a split, and the score rewards recognising the patient.

# %% [markdown] tags=["exercise"]
# **By hand.** With 2, 4, 8 and 16 columns the scores are 0.80, 0.88, 0.89 and 0.90, each with a standard
# error of 0.015. Which size does the rule choose?

# %% tags=["solution"]
chosen_size = 8  # the smallest that reaches 0.90 - 0.015
print(chosen_size)

# %% tags=["check"]
mark("your-data 1", chosen_size)

# %% [markdown] tags=["exercise"]
# **In code.** Ask for advice on the noise below, with the model `"nb"` and the methods `"jmi,gini"`. What
# score does it expect on new rows? Compare that with the best of its `curves`.

# %% tags=["lesson"]
import numpy as np

noise = np.random.default_rng(7).normal(size=(30, 20))
coin = np.arange(30) % 2

# %% tags=["solution"]
import warnings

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
