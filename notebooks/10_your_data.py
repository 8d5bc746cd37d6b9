# %% [markdown]
# # Your data
#
# **Which columns of this table should you keep, and how well will that do on new rows?**
#
# <!-- export: your-data-answer -->
#
# *Aims:* get advice for one table, and know how far to trust it. *Prerequisites:* cross-validation. *Time:*
# 20 minutes. To make this page for a file of your own, run `fslib report FILE --target COLUMN --out DIR`.

# %% tags=["parameters"]
from fslib.chapter.options import Classifier, Dataset, DecimalMark, Metric, Rows, RunName, Seed, Task

data: Dataset = "breast-cancer"  # The table
target: str = ""  # A file's column to predict; empty means the last
task: Task = ""  # Whether that holds classes or a quantity; empty finds it
drop: list[str] = []  # Columns to leave out
group: str = ""  # A column whose rows must stay in one fold, such as a patient
classifier: Classifier = "linear"  # The model that will use the columns
metric: Metric = "protocol"  # The score; by default balanced accuracy, or R² for a quantity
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
from fslib.advice import report
from fslib.advice.recommend import advise, one_standard_error
from fslib.analysis import guidelines
from fslib.analysis.figures import INK, look, panels, shared_legend
from fslib.analysis.names import count, label, literal, series
from fslib.analysis.scores import need
from fslib.chapter.display import attempt, bullets, check, code, download, say, show, table
from fslib.chapter.runs import dataset_names, open_scores
from fslib.data.columns import listed
from fslib.evaluation.methods import BASELINE
from fslib.evaluation.metrics import METRICS

reading = {"task": task, "drop": drop, "group": group, "sep": sep, "encoding": encoding, "decimal": decimal}
yours = fslib.load_table(
    data, target=target or None, **{name: value for name, value in reading.items() if value}
)
advice = advise(
    yours, classifier, max_rows=max_rows, seed=seed, metric=None if metric == "protocol" else metric
)
measure = METRICS[advice.metric]
large = measure.in_target_units and advice.baseline >= 1000
digits = ",.0f" if large else ".4g" if measure.in_target_units else ".3f"
warnings = report.suspicious_columns(yours)

# %% [markdown]
# ## What was read

# %%
if yours.classes:
    sizes = [f"{name!r} ({size:,})" for name, size in zip(yours.classes, np.bincount(yours.y), strict=True)]
    holds = f"has {len(yours.classes)} classes: {series(sizes)}."
else:
    holds = f"is a quantity from {yours.y.min():,.6g} to {yours.y.max():,.6g}, so this is a regression."
say(
    f"{yours.name} has {count(len(yours.y), 'row')} and {count(len(yours.columns), 'usable feature')}. The "
    f"target, {yours.target!r},",
    holds,
)
notes = [f"Dropped as you asked: {listed(drop)}."] if drop else []
notes.append(
    f"Rows with the same {group!r} stay in one fold."
    if group
    else "Rows are taken to be independent. If several come from one patient, site or day, name that "
    "column as the group."
)
bullets([*(f"Warning: {warning}" for warning in warnings[:20]), *notes, *advice.notices])

# %% [markdown]
# ## Score against size
#
# Every method is tried at a ladder of sizes, with five-fold cross-validation. The best point of so many is
# partly luck. So we take the **smallest subset within one standard error of the best**, which may be all of
# them.

# %%
curves = advice.curves
best, choice = curves.loc[(measure.sign * curves["score"]).idxmax()], one_standard_error(curves, measure.sign)
figure, [ax] = panels(height=3.6)
ax.axhspan(best["score"] - measure.sign * best["error"], best["score"], color="#dddddd", linewidth=0)
for method, rows in curves.groupby("method", sort=False):
    ax.plot(
        rows["size"],
        rows["score"],
        **look(method) | ({"markersize": 12, "markeredgewidth": 2} if method == BASELINE else {}),
    )
ax.plot(
    choice[1],
    curves.query("method == @choice[0] and size == @choice[1]")["score"].iloc[0],
    "o",
    markersize=14,
    fillstyle="none",
    color="black",
)
ax.set(
    xscale="log",
    xlabel="columns kept",
    ylabel=measure.label + (" (smaller is better)" if measure.sign < 0 else ""),
)
ticks = np.unique(curves["size"])[:: -1 if curves["size"].max() < 1000 else -2]
ax.set_xticks(ticks, ticks)
ax.minorticks_off()
shared_legend(figure)
show(
    figure,
    "The grey band is within one standard error of the best score, and the ring marks the advice.",
    "Cross-validated score against the number of columns, for each method.",
)
say(
    f"The best point scores {best['score']:{digits}}, but it was chosen for that. To get an honest "
    "figure, we made the whole choice again",
    "inside each of five outer folds, and tested it on rows that had no part in it. That gives "
    f"{advice.score:{digits}}.",
)

# %% [markdown]
# ## How stable is the choice?
#
# A column that every fold picks is a finding. One that comes and goes probably has near substitutes, and
# says little on its own.

# %%
ranked = advice.stability[
    list(
        dict.fromkeys(
            [*advice.columns, *advice.stability[advice.stability > 0].sort_values(ascending=False).index]
        )
    )
]
top = ranked[:25]
figure, [ax] = panels(height=0.9 + 0.2 * len(top))
ax.barh(
    range(len(top)), 100 * top, color=[INK if name in advice.columns else "#aaaaaa" for name in top.index]
)
ax.set_yticks(range(len(top)), [literal(name[:40]) for name in top.index])
ax.set(xlabel="folds that pick it (%)", ylim=(len(top) - 0.5, -0.5), xlim=(0, 100))
show(
    figure,
    f"The advised columns (dark), and others that some fold picked (grey); {len(top)} of {len(ranked)} are "
    "drawn.",
    "Bars of how often each column is picked.",
)
table(
    pd.DataFrame(
        {
            "column": ranked.index,
            "advised": ranked.index.isin(advice.columns),
            "share of folds": ranked.to_numpy(),
        }
    ),
    "The same in full, with the advised columns best first.",
    ".0%",
)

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
# This pipeline takes a DataFrame with your column names, in which numbers are numbers and gaps are `NaN`.
# Its columns were chosen on all your rows, so cross-validating it on those rows would flatter it. Quote the
# score at the top.

# %%
code(report.pipeline_code(yours, advice, classifier))
download(
    "Download the advice as JSON.",
    "advice.json",
    report.as_json(advice, classifier, warnings),
    "application/json",
)

# %% [markdown]
# ## Take-away
#
# Choosing a method and a size is itself a kind of training, and needs its own test rows.

# %%
(low, high), guess = advice.interval, measure.score(report.best_guess(yours))
keep = (
    f"Keep all {len(yours.columns)} columns."
    if advice.method == BASELINE
    else (
        f"Keep {len(advice.columns)} of the {len(yours.columns)} columns, chosen by "
        f"{label(advice.method)}: {listed(advice.columns, 12)}."
    )
)
say(
    keep,
    f"With the model {classifier!r}, expect {measure.label} of about {advice.score:{digits}} (95% interval "
    f"{low:{digits}} to {high:{digits}}), against {advice.baseline:{digits}} with no selection.",
    f"Guessing gives {guess:{digits}}, so nothing here is shown to predict the target."
    if min(measure.sign * low, measure.sign * high) <= measure.sign * guess
    else "",
    f"Read the {count(len(warnings), 'warning')} below first." if warnings else "",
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
# while the score tends to stay within its interval. The stability chart warns of this.
