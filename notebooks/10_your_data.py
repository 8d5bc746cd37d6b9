# %% [markdown]
# # Your data
#
# **Which columns of this table should you keep, and how well will that do on new rows?**
#
# <!-- export: your-data-answer -->
#
# *Aims:* get advice for one table, and know how far to trust it. *Prerequisites:* cross-validation. *Time:*
# 20 minutes. For a page of advice on your own file, run `fslib report FILE --target COLUMN --out DIR`.

# %% tags=["parameters"]
from fslib.chapter.options import (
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
task: Task = ""  # Whether that holds classes or a quantity; empty finds it
drop: list[str] = []  # Columns to leave out
categories: list[str] = []  # Columns whose numbers are codes, with no order
transpose: bool = False  # Whether a file has a column for each sample
group: str = ""  # A column whose rows must stay in one fold, such as a patient
classifier: Classifier = "linear"  # The model that will use the columns
metric: Metric = "protocol"  # The score; by default balanced accuracy, or R² for a quantity
tried: list[Method] = []  # The methods to try; empty means the usual four
max_features: Limit = 0  # Advise no more columns than this; 0 is no limit
max_rows: Rows = 10000  # A longer table is sampled down to this
seed: Seed = 0  # Seeds the folds
sep: str = ""  # A text file's separator; empty finds it
encoding: str = ""  # A text file's encoding; empty reads Unicode and Western text
decimal: DecimalMark = ""  # A text file's decimal mark; empty finds it
run: RunName = "corrected"  # The run in which to look for similar datasets

# %%
import numpy as np
import pandas as pd

import fslib
from fslib.advice import METHODS, report
from fslib.advice.recommend import advise, one_standard_error
from fslib.analysis import guidelines
from fslib.analysis.figures import panels, shared_legend
from fslib.analysis.names import count, series
from fslib.analysis.scores import need
from fslib.chapter.display import attempt, bullets, check, code, download, say, show, table
from fslib.chapter.runs import dataset_names, open_scores
from fslib.report import curves, words

reading = {"task": task, "drop": drop, "categories": categories, "group": group}
reading |= {"sep": sep, "encoding": encoding, "decimal": decimal, "transpose": transpose}
yours = fslib.load_table(
    data, target=target or None, **{name: value for name, value in reading.items() if value}
)
advice = advise(
    yours,
    classifier,
    tried or METHODS,
    max_rows,
    seed,
    metric=None if metric == "protocol" else metric,
    max_features=max_features or None,
)

# %% [markdown]
# ## What was read

# %%
say(words.what_was_read(yours))
bullets([*(f"Warning: {warning}" for warning in advice.warnings), *words.assumptions(yours, advice)])

# %% [markdown]
# ## Score against size
#
# Each method is tried at a ladder of sizes, with five-fold cross-validation, repeated if the table is small.
# The best point of so many is partly luck. So we take the **smallest subset within one standard error of the
# best**, which may be all of them. Where the curve is so flat that a slightly wider or narrower band would
# give quite another size, we take a size between those.

# %%
figure, [ax] = panels(height=3.6)
curves.draw(ax, advice)
shared_legend(figure)
show(figure, curves.CAPTION, curves.ALT)
say(words.how_it_was_scored(advice))

# %% [markdown]
# ## How stable is the choice?
#
# Each fold picks its own columns, and the advice is those that are picked most often. One that comes and
# goes probably has near substitutes.
#
# A steady column is not yet a finding. The folds share most of their rows, so a column of noise that is
# lucky in one is lucky in the others. To see what luck can do, we shuffle the labels.

# %%
say(words.what_stands_out(advice))
table(words.column_table(advice), words.COLUMNS_CAPTION, ".0%")

# %% [markdown]
# ## Similar datasets in the study
#
# These are the nearest in rows, columns, classes and balance. Take it as context only: [the guidelines
# chapter](guidelines.ipynb) tests how little or how much a shape can tell.

# %%
study = open_scores(run).without_random()
with attempt("That comparison"):
    need(
        yours.classes and not study.is_regression,
        "it matches tables by their classes, and a regression has none",
    )
    similar = report.similar_datasets(yours, study.datasets)
    relevant = study.only(classifier=classifier) if classifier in study.classifiers else study
    gains = relevant.by_dataset(pooled=False).loc[similar.index]
    similar = similar[["n_instances", "n_features", "n_classes"]].set_axis(
        ["rows", "features", "classes"], axis=1
    )
    similar["best method"] = guidelines.winners(gains).apply(lambda row: series(row.index[row]), axis=1)
    similar["its gain (points)"] = gains.max(axis=1)
    table(
        similar.rename(index=dataset_names(study)),
        f"What won there with {series(relevant.classifiers)}, as a mean over sizes.",
        "+.1f",
    )

# %% [markdown]
# ## Code to paste
#
# This pipeline prepares the columns and decides as the scored model did. It takes a DataFrame with your
# column names, in which numbers are numbers and gaps are `NaN`.
# Its columns were chosen on all your rows, so cross-validating it on those rows would flatter it. Quote the
# score at the top.

# %%
code(report.pipeline_code(yours, advice, classifier, seed))
download(
    "Download the advice as JSON.",
    "advice.json",
    report.as_json(advice, classifier, advice.warnings),
    "application/json",
)

# %% [markdown]
# ## Take-away
#
# Choosing a method and a size is itself a kind of training, and needs its own test rows.

# %%
say(
    words.what_to_keep(yours, advice),
    words.what_to_expect(yours, advice, classifier),
    f"Read the {count(len(advice.warnings), 'warning')} below first." if advice.warnings else "",
    export="your-data-answer",
)

# %% [markdown]
# ## Quiz and exercises
#
# 1. Why can the advice score a little under no selection, and still be the advice?
# 2. Each patient has several rows. What goes wrong without `group`?

# %% [markdown] tags=["solution"]
# 1. The rule trades a loss within the noise for a smaller table. If accuracy is all you want, compare the
#    two scores.
# 2. A patient's rows land on both sides of a split, and the score rewards recognising the patient.

# %% [markdown] tags=["exercise"]
# **By hand.** With 2, 4, 8 and 16 columns the scores are 0.80, 0.88, 0.89 and 0.90, each with a standard
# error of 0.015. Which size does the rule choose?

# %% tags=["solution"]
chosen_size = 8  # the smallest that reaches 0.90 - 0.015
print(chosen_size)

# %% tags=["check"]
check(
    chosen_size,
    one_standard_error(
        pd.DataFrame({"method": "", "size": [2, 4, 8, 16], "score": [0.8, 0.88, 0.89, 0.9], "error": 0.015})
    )[1],
)

# %% [markdown] tags=["exercise"]
# **In code.** Call `fslib.recommend(noise, coin, "nb", methods="jmi,gini")` on the noise below. What is its
# `score`? Compare it with the best of its `curves`.

# %% tags=["lesson"]
noise, coin = np.random.default_rng(seed).normal(size=(60, 12)), np.arange(60) % 2

# %% tags=["solution"]
on_noise = fslib.recommend(noise, coin, "nb", methods="jmi,gini")
noise_score = on_noise.score
print(f"nested: {noise_score:.2f}; best point: {on_noise.curves['score'].max():.2f}; truth: one half")

# %% tags=["check"]
check(noise_score, fslib.recommend(noise, coin, "nb", methods="jmi,gini").score)

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Change `seed`, and note the advised columns and the score. Which of the two moves
# more?

# %% [markdown] tags=["solution"]
# Usually the columns. Many subsets score nearly alike, so a small change in the folds can pick another,
# while the score tends to stay within its interval. The table of columns warns of this.
