# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The scorecard
#
# **Do the two published studies come out the same when someone else runs them?**
#
# <!-- export: scorecard-answer -->
#
# *Aims:* turn a claim into a rule that can fail, and check printed numbers against each other.
# *Prerequisites:* [runtime](runtime.ipynb), [statistics](statistics.ipynb) and
# [guidelines](guidelines.ipynb). *Time:* 30 minutes.

# %% tags=["parameters"]
from fslib.book import Classifier, Datasets, Method, Probability, RunName, Settings

run: RunName = "thesis"  # The run to analyse
datasets: Datasets = []  # Only these datasets; any that the run lacks are run now
methods: list[Method] = []  # Only these methods; any that the run lacks are run now
classifiers: list[Classifier] = []  # Only these classifiers; any that the run lacks are run now
settings: Settings = []  # Changes to the protocol, such as bins or folds; these repeat the experiment
alpha: Probability = 0.05  # The significance level
corrected_run: RunName = "corrected"  # The run behind the column "after correction"
clustering_run: RunName = "clustering"  # The run for the second paper

# %%
from fslib.book import (
    attempt,
    bullets,
    claims,
    count,
    describe,
    download_scores,
    download_table,
    label,
    mark,
    need,
    of_classes,
    plots,
    runtime,
    say,
    series,
    show,
    table,
    thesis_tests,
    under,
    when,
)

plots.use_style()

# %% [markdown]
# A study can be checked at two levels. Do its *numbers* reproduce? And do the *claims* that it draws
# from them hold? We take the thesis {cite:p}`njoku2021` at both levels, and then the second paper that this
# book repeats {cite:p}`vandana`.
#
# ## Bar by bar
#
# The author's repository has bar charts of the mean {term}`change` for each method and size, in most pairs of
# classifier and task. They accompany a follow-up paper {cite:p}`njoku2022`, and may differ a little from the
# thesis's own. Their heights were read by pixel, to about a tenth of a point. We compute the same means from
# our {term}`run`, and put the two side by side.

# %% tags=["lesson"]
import pandas as pd

import fslib

scores = fslib.load_scores(run, datasets, methods, classifiers, settings)
keys = ["classifier", "task", "method", "exponent"]
ours = scores.table.groupby(keys)["change"].mean()
theirs = fslib.load_published("accuracy-change").set_index(keys)["accuracy_change_percent"]
bars = pd.DataFrame({"published": theirs, "ours": ours}).dropna().reset_index()

distance = (bars["ours"] - bars["published"]).abs()
correlation = bars["ours"].corr(bars["published"])
print(f"{len(bars)} bars, {distance.mean():.1f} apart on average, with a correlation of {correlation:.2f}")

# %% [markdown]
# {numref}`fig-bars` has a mark for every bar.

# %%
scores = of_classes(scores)
corrected = of_classes(fslib.load_scores(corrected_run))

# %% tags=["lesson"]
import seaborn as sns

from fslib.book import plots

look = {"palette": plots.palette(scores.methods), "markers": plots.markers(scores.methods), "aspect": 1.4}
chart = sns.relplot(plots.labelled(bars), x="published", y="ours", hue="method", style="method", **look)
chart.ax.axline((0, 0), slope=1, color="black", linewidth=0.8)
chart = chart.set_axis_labels("published mean change (%)", "our mean change (%)")

# %% tags=["site"]
show(
    chart.figure,
    f"On the line, we and the author agree exactly. {under(scores)}",
    "A scatter plot of our mean changes against the published ones.",
    name="bars",
)

# %%
closeness = ""
with attempt("The comparison with the published bars"):
    need(len(bars) > 2 and bars["ours"].std() > 0, "the run has too few of the published combinations")
    closeness = (
        f"The author charts {len(bars)} mean changes in accuracy, from {bars['published'].min():+.0f}% to "
        f"{bars['published'].max():+.0f}%. Ours differ from them by {distance.mean():.1f} on average, with a "
        f"correlation of {correlation:.2f}."
    )
    is_close = correlation > 0.95 and distance.mean() < 1.5
    closeness = when(is_close, f"The thesis's numbers reproduce. {closeness}", closeness)
    by_method = distance.groupby(bars["method"]).mean()
    say(
        closeness,
        f"The closest method is {label(by_method.idxmin())} ({by_method.min():.1f}), and the furthest "
        f"{label(by_method.idxmax())} ({by_method.max():.1f}).",
    )
    if not claims.is_on_the_studys_datasets(scores):
        say("This run is not on the study's datasets, so it has no reason to agree.")
say(describe(scores))
download_scores("scorecard-scores", scores, "our scores")
download_table(theirs.to_frame(), "the author's bars.", name="published-bars")

# %% [markdown]
# ## The thesis's claims
#
# Close numbers need not give the same conclusions. To judge a claim, we turn it into conditions that can
# fail. Take "LDA trains over 50% faster at the deepest cut". It has one condition, that this number is above
# 50:

# %% tags=["lesson"]
deepest = scores.table.query("classifier == 'lda' and exponent == 0.5")
print(f"{deepest['fit_saving'].mean():.0f}% saved" if len(deepest) else "not in this run")

# %% [markdown]
# {numref}`table-claims` does that for every claim. A claim is **reproduced** if all its conditions hold,
# **partly** if at least a third do, and otherwise **not reproduced**. We chose that third, like the
# thresholds inside the conditions, after the results were known. So trust the count more than the word. A
# claim is **not testable** if the run lacks what it needs, or if conditions that stay *open*, because our
# data cannot settle them, could change the verdict. The claims marked {term}`ANOVA` are about what the change
# depends on.
#
# The last column applies the same rules to the mended experiment of [the audit](audit.ipynb). The verdict
# says whether the thesis can be repeated, and the last column whether the claim survives. Both keep the
# thesis's own tests. The audit's are stricter, and leave the gap between the tasks in doubt.

# %%
skfeature = fslib.load_timings().query("library == 'skfeature'")
card = claims.scorecard(scores, skfeature, alpha)
after = claims.scorecard(corrected, runtime.run_timings(corrected, corrected.exponents[0]), alpha)
survival = after["verdict"].replace(
    {"reproduced": "holds", "partly": "partly holds", "not reproduced": "fails"}
)
table(
    card[["met", "verdict"]]
    .rename(columns={"met": "conditions met"})
    .assign(**{"after correction": survival}),
    f"The thesis, claim by claim. {under(scores)} The last column is under “{corrected.run.protocol.name}”.",
    name="claims",
    data=claims.counted(card).join(claims.counted(after).add_suffix(" after correction")),
)
tally = card["verdict"].value_counts()
n_held = tally.get("reproduced", 0)
failed = card.index[card["verdict"] == "not reproduced"]
n_anova = failed.str.startswith("ANOVA").sum()
standing = (
    f"Of its {len(card)} claims, {n_held} reproduce in full, {len(failed)} do not, and "
    f"{len(card) - n_held - len(failed)} do so in part or cannot be tested. Once the flaws in its setup are "
    f"mended, {(survival == 'holds').sum()} of the {len(card)} hold."
)
say(
    standing,
    when(
        n_anova >= len(failed) / 2 > 0,
        f"{n_anova} of the claims that do not reproduce rest on the ANOVA, about whether the method or "
        "the classifier matters more.",
    ),
    when(
        (card.loc[["Multiclass tasks lose"], "verdict"] == "reproduced").all()
        and survival["Multiclass tasks lose"] == "holds",
        "The claim that matters most in practice, that multiclass tasks lose, holds both ways.",
    ),
)
download_table(
    card[["published", "ours", "rule"]].assign(**{"after correction": after["ours"]}),
    "the evidence and the conditions behind each verdict. Selection times are skfeature's, whose slow fits "
    "were stopped and so cannot be put in order; after correction they are fslib's. A fixed cost on small "
    "tables flattens the slopes of both.",
    name="claims-evidence",
)

# %% [markdown]
# ## The second paper's claims
#
# {cite:t}`vandana` print the precision $P$, the recall $R$ and the F-measure of their method, three
# [scores of a classifier](clustering.ipynb#four-measures-worked-through) from 0 to 1. These can be checked
# without running anything. $F$ is the harmonic mean of $P$ and $R$, which is never above their plain mean,
# and averaging over classes keeps that bound. So a row with $F > (P + R) / 2$ cannot be right:

# %% tags=["lesson"]
printed = fslib.load_published("clustering")
printed["bound"] = (printed["precision"] + printed["recall"]) / 2
impossible = printed[printed["f_measure"] > printed["bound"] + 0.001]  # allow for rounding
impossible[["dataset", "classifier", "precision", "recall", "f_measure", "bound"]]  # datasets by OpenML id

# %% [markdown]
# {numref}`table-second-claims` judges the paper's claims as we did the thesis's. The paper gives neither its
# subset sizes nor its exact rule, so a miss here may come from our reading of it.

# %%
second_run = of_classes(fslib.load_scores(clustering_run))
second = claims.clustering_scorecard(second_run)
table(
    second[["ours", "met", "verdict", "rule"]].rename(columns={"met": "conditions met"}),
    f"The second paper, claim by claim, at the smallest size in our run. {under(second_run)}",
    name="second-claims",
    data=claims.counted(second),
)

# %% [markdown]
# ## Misprints
#
# We list these so that nobody builds on them. None changes the thesis's argument.

# %%
listed = fslib.load_published("datasets").set_index("openml_id")
z = fslib.load_published("z-test")
anova = fslib.load_published("anova")
both = listed.join(corrected.datasets["class_balance"].rename("class_balance_ours"), how="inner")
off = both[(both["class_balance"] - both["class_balance_ours"]).abs() > 0.002]
interactions = anova[anova["effect"] == "interaction"]
bullets(
    [
        *(
            f"Its Table 4.7 prints a class balance of {row.class_balance} for {row.name}. The data give "
            f"{row.class_balance_ours:.4f}."
            for row in off.itertuples()
        ),
        f"For the Z-test, the printed means, deviations and counts give Z = {thesis_tests.z_of(z):.2f}, and "
        f"{z['z'][0]} is printed.",
        "The ANOVAs name four classifiers, but their effect has "
        f"{anova.groupby('effect')['df'].first()['classifier']} degrees of freedom, as three would. A full "
        f"design has {16 * 8 * 3 - 8 * 3} residual degrees with three, and {16 * 8 * 4 - 8 * 4} with four; "
        f"{series(anova['residual_df'].unique())} are printed.",
        f"In the ANOVAs, the interaction's F is printed as {series(interactions['F'].unique())} for both "
        "tasks.",
    ]
)

# %% [markdown]
# - The entropies in its equations 3.1 and 3.2 lack their minus sign, and RFS's objective (3.9) its $\gamma$.
# - ReliefF's miss weight (3.10) divides by $1 - p(c)$ of the other class. {cite:t}`kononenko1994` uses the
#   row's own class.
# - Its Table 4.4 repeats ranges of features under instances. Table 4.7's feature counts include the target.
# - Its Table 5.1 leaves the number of rows out of Gini, JMI, CMIM and mRMR.
# - CFS is said to return a ranking. As run, it returns a subset that is often smaller than the size asked
#   for.
# - In the second paper's Table 1, Ionosphere is 351 by 34, not 355 by 342, and Optdigits has 64 features, not
#   6410.
#
# ## How our setup differs
#
# No repetition is exact. Any of these could explain a small difference.

# %%
bullets(claims.how_our_setup_differs(scores))

# %% [markdown]
# - The selectors are fslib's, tested to agree with skfeature's up to ties. We give a tie to the column
#   further left; skfeature breaks ties otherwise, and not always repeatably. Where every column ties, that
#   decides all.
# - A constant column comes last in JMI, CMIM and mRMR.
# - We score plain accuracy, as the text defines it. The author's scripts call balanced accuracy with its
#   arguments swapped, which is another measure; we cannot tell which one the charts show.
# - We average the five sizes to get one value. The text does not say how it did.
# - CFS runs on every dataset. In the thesis it did not finish on one.
# - Times are CPU seconds on one thread, not wall time. Classifiers get columns in table order.
#
# ## Their future work
#
# Both papers end with what they left undone, and we took up each item. The findings are quoted from later
# chapters, and the links lead there. Gains and losses are in {term}`points`, and {term}`auto` is this book's
# own method.
#
# ### The thesis
#
# **1. Extend the study to regression.** Done: every method serves a numeric target, and
# [the benchmark has regressions](selection-today.ipynb#for-each-kind-of-table-and-each-model).
#
# <!-- export: regression-answer -->
#
# **2. Extend it to clustering.** Done, in [No labels](no-labels.ipynb#does-it-help).
#
# <!-- export: no-labels-answer -->
#
# **3. Study other properties of a dataset.** Done for four: its rows, its rows per column, its share of
# categories, and its redundancy. From each we made [a rule](selection-today.ipynb#can-the-table-tell-you) for
# each of three models, which says when to select.
#
# <!-- export: properties-answer -->
#
# **4. Sort datasets more finely, and take them from more repositories.** In part. The wide tables of
# [our benchmark](tables.md) are from outside OpenML. But we kept to the thesis's two bins, low and high, for
# each property, although [the datasets chapter](datasets.ipynb#cutting-the-factors-into-bins) can cut more.
#
# <!-- export: bins-answer -->
#
# **5. Make a standard benchmark.** We offer [one](selection-today.ipynb#the-benchmark), with a named
# protocol, results that you can verify, and a way to [enter your own method](your-selector.md). Only use by
# others could make it a standard. Its score is balanced accuracy, or R².
#
# <!-- export: which-method -->
#
# **6. Propose methods that close the multiclass gap.** That is the accuracy that selection costs, against all
# columns, where there are more than two classes. It is still open. We built `auto`, and asked
# [whether any method could close it](multiclass-loss.ipynb#trying-every-subset).
#
# <!-- export: multiclass-answer -->
#
# **7. Implement the methods in linear time, or less.** Done for the rows, by
# [compiled loops](runtime.ipynb#scaling) and by [sampling](runtime.ipynb#linear-time-from-anchor-rows). The
# time of [RFS](theory.ipynb#rfs) still grows faster while the columns outnumber the rows.
#
# <!-- export: question-2 -->
#
# <!-- export: anchors-answer -->
#
# ### The second paper
#
# **8. Select without labels on IoT data, and judge that by unsupervised algorithms.** In part. We judge by
# k-means and Ward's method, but have only [tables of sensor readings](no-labels.ipynb#sensor-tables).
#
# <!-- export: sensors-answer -->
#
# ## Take-away
#
# "Did it reproduce?" has two answers: whether the numbers match, and whether the conclusions drawn
# from them hold. Report both.

# %%
say(
    closeness,
    standing,
    f"The second paper's table of results has {count(len(impossible), 'row')} of {len(printed)} that cannot "
    "be right as printed.",
    export="scorecard-answer",
)

# %% [markdown]
# ## Quiz and exercises
#
# 1. Why is "no effect" the easiest kind of claim to reproduce?
# 2. Can the correlation with the published bars be 1 while every bar is wrong?

# %% [markdown] tags=["solution"]
# 1. Any test with too little power reproduces it.
# 2. Yes, if all are shifted or stretched alike. That is why we also give the mean difference.

# %% [markdown] tags=["exercise"]
# **By hand.** A class has a precision of 0.87 and a recall of 0.29. What is its $F$, to three decimals?

# %% tags=["solution"]
f_measure = 2 * 0.87 * 0.29 / (0.87 + 0.29)
print(f"{f_measure:.3f}")

# %% tags=["check"]
mark("scorecard 1", f_measure)

# %% [markdown] tags=["exercise"]
# **In code.** In the author's bars, `theirs`, take each method's mean on multiclass tasks. How far
# is the best ahead of the worst, to one decimal?

# %% tags=["solution"]
multiclass = theirs.xs("multiclass", level="task").groupby("method").mean()
published_range = multiclass.max() - multiclass.min()
print(f"{published_range:.1f}, from {multiclass.idxmax()} to {multiclass.idxmin()}")

# %% tags=["check"]
mark("scorecard 2", published_range)

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Set `alpha` to 0.001. Which verdicts change?

# %% tags=["solution"]
strict = claims.scorecard(scores, skfeature, 0.001)["verdict"]
print(strict[strict != card["verdict"]].to_dict() or "None does.")
