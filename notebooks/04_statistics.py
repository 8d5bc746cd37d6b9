# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What selection does to accuracy
#
# **Does selection make a classifier more accurate, and does that depend on the number of classes?**
#
# <!-- export: question-3 -->
#
# *Aims:* repeat the thesis's tests, see what they assume, and test again with the dataset as the unit.
# *Prerequisites:* [the experiment's design](datasets.ipynb), and {term}`p-values <p-value>`. *Time:* 60
# minutes.

# %% tags=["parameters"]
from fslib.book import Classifier, Datasets, Method, Metric, Probability, RunName, Settings

run: RunName = "thesis"  # The run to analyse
datasets: Datasets = []  # Only these datasets; any that the run lacks are run now
methods: list[Method] = []  # Only these methods; any that the run lacks are run now
classifiers: list[Classifier] = []  # Only these classifiers; any that the run lacks are run now
settings: Settings = []  # Changes to the protocol, such as bins or folds; these repeat the experiment
metric: Metric = "protocol"  # The score; by default the protocol's own
alpha: Probability = 0.05  # The significance level

# %%
import numpy as np
import pandas as pd

from fslib.book import (
    against_zero,
    attempt,
    between_tasks,
    count,
    describe,
    download_scores,
    download_table,
    friedman,
    label,
    mark,
    mean_ranks,
    p_text,
    pairwise,
    plots,
    say,
    series,
    show,
    table,
    thesis_tests,
    under,
    when,
    which_to_believe,
)

plots.use_style()

# %% [markdown]
# The thesis that this book repeats {cite:p}`njoku2021` reports that selecting columns helps a little on
# *binary* tasks, which have two classes, and hurts on *multiclass* tasks, which have more. We ran its
# experiment again. First we look at the results, then we repeat its tests, and last we ask how sure anyone
# can be.
#
# ## The change by size, method, classifier and task
#
# The results are one long table. Each row compares a classifier on selected columns with its
# {term}`baseline`, the same classifier on all of them. From 80% to 76% is a difference of −4 {term}`points`,
# or a relative {term}`change` of −5%. The thesis uses the change, so this chapter is in percent until
# the dataset becomes the unit, and in points from there on. The change's
# means, for each task and each size, already tell most of the story. The size `m^0.5` keeps the square root
# of a table's $m$ columns, and `m^0.9` keeps most of them.

# %% tags=["lesson"]
import fslib

scores = fslib.load_scores(run, datasets, methods, classifiers, settings, metric)
results = scores.without_random().table
results.pivot_table("change", "task", "size").round(1)

# %%
unit = f"change in {label(scores.metric)} (%)"
task_means = results.groupby("task")["change"].mean()
grid = results.pivot_table("change", "task", "exponent").reindex(["binary", "multiclass"])
binary, multiclass = grid.to_numpy()
say(
    when(
        grid.size and abs(binary).max() < 2 and (np.diff(multiclass) > 0).all() and multiclass[0] < -5,
        "With two classes, the change stays small however deep the cut. With more, every deeper cut costs "
        "more.",
    ),
    "Over all sizes the mean is "
    f"{series(f'{value:+.1f}% on {task} tasks' for task, value in task_means.items())}.",
)
say(describe(scores))
download_scores("scores", scores)

# %% [markdown]
# {numref}`fig-change` splits those means by method and classifier.

# %%
show(
    plots.by_size(scores, "change", unit),
    "The mean change over datasets (the thesis's Figures 5.4, D.1 and D.2). Zero is as good as all columns. "
    f"Each row of panels has its own scale. {under(scores)}",
    "Change in score against subset size, with a line for each method and a panel for each classifier and "
    "task.",
    name="change",
)

# %% [markdown]
# Means hide a lot, so {numref}`fig-spread` shows the spread behind them. A *case* is one dataset with one
# method and one classifier, averaged over the sizes.

# %% tags=["lesson"]
import seaborn as sns

from fslib.book import plots

keys = ["task", "dataset", "method", "classifier"]
cases = results.groupby(keys, as_index=False)["change"].mean()

look = {"hue": "method", "palette": plots.palette(scores.methods), "height": 3.3, "aspect": 1.15}
boxes = sns.catplot(plots.labelled(cases), x="change", y="method", col="task", kind="box", **look)
boxes = boxes.refline(x=0).set_titles("{col_name}").set_axis_labels("change in score (%)", "")

# %% tags=["site"]
show(
    boxes.figure,
    "One value for each dataset and classifier, averaged over sizes (the thesis's Figure 5.5). Boxes hold "
    f"the middle half; compare them with the tails. {under(scores)}",
    "Box plots of the change for each method and task.",
    name="spread",
)

# %%
on_binary = results[results["task"] == "binary"].groupby("method")["change"].mean()
say(
    when(
        on_binary.get("cfs", 0) > 2,
        f"On binary tasks CFS looks like a real gain, of {on_binary.get('cfs', 0):.1f}%. But it is the best "
        "of several, on one half of the datasets, and picked out afterwards. The tests below take all the "
        "datasets together.",
    )
)
medians = cases.groupby("task")["change"].median()
say(
    when(
        task_means.get("multiclass", 0) + 1 < medians.get("multiclass", 0) < 0,
        "A tail of heavy losses drags the multiclass mean down. The median case loses less: "
        f"{-medians.get('multiclass', 0):.1f}%.",
    )
)

# %% [markdown]
# ## The thesis's tests
#
# Could the gap between the tasks be luck? The thesis takes one value for each dataset, method and classifier,
# and compares the two tasks by a **Z-test**. That divides the gap between two means by its standard error:
#
# $$Z = \frac{\bar x_1 - \bar x_2}{\sqrt{s_1^2 / n_1 + s_2^2 / n_2}}$$
#
# Luck alone seldom takes $Z$ beyond 2. The thesis does not say how five sizes become one value, so we take
# their mean. Here it is:

# %% tags=["lesson"]
summary = cases.groupby("task")["change"].agg(["mean", "std", "count"])
print(summary.round(2))

gap = summary["mean"].iloc[0] - summary["mean"].iloc[-1]
standard_error = (summary["std"] ** 2 / summary["count"]).sum() ** 0.5
print(f"Z = {gap:.2f} / {standard_error:.2f} = {gap / standard_error:.1f}")


# %%
def in_percent(summary):
    """The thesis prints fractions."""
    return summary.apply(lambda column: 100 * column if column.dtype.kind == "f" else column)


printed = fslib.load_published("z-test").set_index("task")
with attempt("The Z-test"):
    groups, z, p = thesis_tests.z_test(scores)
    say(
        f"Z = {z:.1f} has {p_text(p)}, which is {'' if p < alpha else 'not '}significant at {alpha}. "
        f"The published Z is {printed['z'].iloc[0]:.1f}.",
        when(z > 0 and p < alpha, "So by the thesis's own test, the gap between the tasks reproduces."),
    )
    download_table(
        in_percent(groups).join(in_percent(printed.drop(columns="z")).add_prefix("published ")),
        f"the change in each task, in percent, beside the published one. {under(scores)}",
        name="z-test",
    )

# %% [markdown]
# Within each task, the thesis then uses an **analysis of variance** (ANOVA). It asks whether the change
# depends on the method, on the classifier, or on their *interaction*, which would mean that some methods suit
# some classifiers. A large $F$, with a small $p$, says that it does.

# %% tags=["lesson"]
import pingouin as pg

for task, of_task in cases.groupby("task"):
    if of_task[["dataset", "method", "classifier"]].nunique().min() > 1:  # or there is nothing to compare
        anova = pg.anova(of_task, dv="change", between=["method", "classifier"])
        print(task, anova.set_index("Source")[["F", "p_unc"]].dropna().round(3), sep="\n", end="\n\n")

# %% [markdown]
# {numref}`table-anova` sets those answers beside the published ones.

# %%
theirs = fslib.load_published("anova").set_index(["task", "effect"])
anovas = {}
checks = {}
for task in theirs.index.unique("task"):
    with attempt(f"The ANOVA of {task} tasks"):
        anovas[task] = thesis_tests.anova(scores, task)
        checks[task] = thesis_tests.assumptions(scores, task)
if anovas:
    ours = pd.concat(anovas, names=["task", "effect"])
    beside = ours.join(theirs[["F", "p"]].add_prefix("published "))
    table(
        beside[["F", "p", "published F", "published p"]],
        f"What the change depends on. {under(scores)}",
        name="anova",
        data=beside,
    )
    found = ours.index[ours["p"] < alpha]
    say(
        when(
            list(found) == [("binary", "method"), ("multiclass", "method")],
            "We find that the method matters in both tasks, and no sign that the classifier does. The "
            "thesis found an effect of the classifier in both, and none of the method on multiclass tasks. "
            "So here our results part from the published ones.",
        )
    )
    with attempt("A search for the cause"):
        refits = {task: thesis_tests.anova_without_each(scores, task).rename(index=label) for task in anovas}
        download_table(
            pd.concat(refits, names=["task", "left out"]),
            "our F without each classifier in turn. The thesis names four classifiers, but its printed "
            f"ANOVA fits three, so compare these with the published F above. {under(scores)}",
            name="anova-without-each",
        )

# %% [markdown]
# Both tests share a weakness. They assume that every value is an independent piece of evidence, and the
# values from one dataset are not: they share its rows and its baseline. One awkward dataset is counted once
# for every method and classifier. That makes the Z-test too sure of itself.

# %%
if checks:
    shares = series(f"{check['dataset_share']:.0%} on {task} tasks" for task, check in checks.items())
    say(
        "The dependence is strong. Of the variation that method and classifier leave unexplained, which "
        f"dataset a value came from explains {shares}."
    )
    headers = ["normal residuals, p", "equal variances, p", "share due to the dataset"]
    download_table(
        pd.DataFrame(checks).T.set_axis(headers, axis=1).rename_axis("task"),
        "the ANOVA's other assumptions, bell-shaped errors of equal spread. A small p, by Shapiro–Wilk's or "
        f"Levene's test, says that they do not hold. {under(scores)}",
        name="anova-assumptions",
    )

# %% [markdown]
# ## With the dataset as the unit
#
# The cure is to count each dataset once {cite:p}`demsar2006`. We reduce it to one number for each method: the
# difference from the baseline, averaged over sizes and classifiers. From here on that is in {term}`points`,
# since a relative change can be huge where the baseline is poor. Some datasets are related: synthetic_control
# comes twice, with two classes and with six, and two others are heart clinics of one study. Such a
# {term}`family` counts once, by its mean. Where we compare the tasks, it counts once in each.
#
# **Wilcoxon's test** then asks whether a method's gains outweigh its losses. It goes by their ranks, so one
# disaster cannot decide it. Since we test several methods, **Holm's correction** {cite:p}`holm1979` raises
# each p-value to allow for the extra chances of a false alarm.

# %% tags=["lesson"]
gains = scores.by_dataset()  # a row for each dataset or family, a column for each method
tests = fslib.paired_tests(gains, alpha)
tests[["mean", "median", "wins", "losses", "p", "verdict"]].round(3)

# %% [markdown]
# A win is a dataset on which the method beat all columns. "Not different" means only that the test could not
# tell. The verdict follows how *consistently* a method loses, so one with a few huge losses can have a worse
# mean and still no verdict. {numref}`fig-gains` shows the datasets behind each row.

# %%
method_verdict = ""
with attempt("The comparison with no selection"):
    show(
        plots.gains(
            against_zero(gains, alpha),
            gains,
            f"points of {label(scores.metric)} gained over all columns",
        ),
        f"Each dataset or family (dots), and the mean with its {1 - alpha:.0%} interval. An interval may "
        "exclude zero where the test is undecided, since it is not corrected and a few large losses can move "
        f"it. Go by the test. {under(scores)}",
        "Differences from the baseline for each method.",
        name="gains",
    )
    better = list(tests.index[tests["verdict"] == "better"])
    worse = list(tests.index[tests["verdict"] == "worse"])
    method_verdict = when(
        worse and not better and (tests["losses"] > tests["wins"]).all(),
        "Over all the datasets, no method beats keeping all the columns. Each loses on more datasets than "
        f"it wins, and for {series(worse)} that is more than luck can explain.",
        f"Shown to beat all columns: {series(better, 'no method')}. Shown to lose: "
        f"{series(worse, 'no method')}.",
    )
    say(method_verdict)
    if len(gains) < 10:
        say("With this few datasets the test can hardly show anything.")
    download_table(tests, f"these tests in full, in points. {under(scores)}", name="against-all-columns")

# %% [markdown]
# Do the methods differ from each other? **Friedman's test** ranks them on each dataset, and asks whether
# their mean ranks are further apart than luck would put them. Wilcoxon's test then tries each pair, in
# {numref}`table-pairs`.

# %%
with attempt("The comparison of methods"):
    _, p = friedman(gains)
    pairs = pairwise(gains, alpha)
    ranks = mean_ranks(gains)
    wins = [
        pair if word == "better" else pair[::-1]
        for pair, word in pairs["verdict"].items()
        if word != "not different"
    ]
    beaten = [series((loser for winner, loser in wins if winner == method), "–") for method in ranks.index]
    table(
        ranks.to_frame("mean rank").assign(**{"shown to beat": beaten}),
        f"The methods against each other. Rank 1 is best. {under(scores)}",
        name="pairs",
    )
    last = sum(loser == ranks.index[-1] for _, loser in wins)
    say(
        f"Over {count(len(gains), 'unrelated dataset')} the methods "
        f"{'differ' if p < alpha else 'are not shown to differ'} ({p_text(p)}).",
        when(
            p < alpha and last > 0.75 * len(wins),
            f"That is mostly because {label(ranks.index[-1])} is poor. Among the rest, few pairs can be told "
            "apart.",
        ),
    )

# %% [markdown]
# Last, the two tasks again, with each dataset's mean over the methods. **Mann–Whitney's test**, which
# also goes by ranks, compares the two.

# %% tags=["lesson"]
by_dataset = scores.without_random().by_dataset(pooled=False).mean(axis=1)
by_task = {}
for task, values in by_dataset.groupby(scores.datasets["task"]):
    by_task[task] = scores.by_family(values)
    print(f"{task}: {by_task[task].mean():+.1f} points, over {len(by_task[task])} datasets or families")

if len(by_task) == 2:
    test = pg.mwu(by_task["binary"], by_task["multiclass"], method="exact")
    print(f"p = {test['p_val'].iloc[0]:.3f}")

# %% [markdown]
# {numref}`table-tasks` also tests each task against zero.

# %%
answer = (
    f"Selection changes {label(scores.metric)} by "
    f"{series(f'{value:+.1f}% on {task} tasks' for task, value in task_means.items())}, on average."
)
caveat = ""
with attempt("The comparison of tasks"):
    tasks, p = between_tasks(scores, alpha)
    table(
        tasks.rename_axis("task"),
        f"Each task against no selection, in points, with {1 - alpha:.0%} intervals. {under(scores)}",
        name="tasks",
    )
    if scores.run.protocol.name == "thesis":
        p_corrected = between_tasks(fslib.load_scores("corrected"), alpha)[1]
        caveat = when(
            p < alpha <= p_corrected,
            "But once the flaws in the thesis's setup are mended, the gap between the tasks could be "
            f"luck ({p_text(p_corrected)} under “corrected”). So the number of classes is not "
            "shown to matter.",
            f"In the recorded run “corrected”, the gap has {p_text(p_corrected)}.",
        )
    holds = (
        list(tasks["verdict"]) == ["not different", "worse"] and p < alpha and abs(tasks["mean"].iloc[0]) < 1
    )
    say(
        when(
            holds,
            f"Under this protocol the gap between the tasks passes the stricter test ({p_text(p)}), and so "
            "does the multiclass loss. The binary gain that the thesis reports is too small to tell from "
            "zero.",
            f"The tasks {'differ' if p < alpha else 'are not shown to differ'} ({p_text(p)}).",
        ),
        caveat,
        "The two groups of datasets differ in other ways too, so this cannot show that the number of "
        "classes is the cause.",
    )
    answer = when(
        holds and (np.diff(multiclass) > 0).all(),
        "Selection seldom made a classifier more accurate. With two classes it made no clear difference. "
        f"With more, it cost {-tasks['mean'].iloc[1]:.1f} points of {label(scores.metric)} on average, and "
        "more the deeper the cut.",
        answer,
    )
    if scores.datasets["stand_in"].any():
        _, p_without = between_tasks(scores.without_stand_ins(), alpha)
        say(
            "Without the stand-in datasets, the verdict on the gap "
            f"{'is the same' if (p_without < alpha) == (p < alpha) else 'changes'} ({p_text(p_without)})."
        )

# %% [markdown]
# ## Take-away
#
# Count datasets, not results. And do not read "not different" as "harmless": that takes another kind of test.
# [The audit](audit.ipynb) makes it, and asks how much of this chapter survives when the flaws in the thesis's
# setup are mended.

# %%
say(
    answer,
    caveat,
    method_verdict,
    f"These figures are from the protocol “{scores.run.protocol.name}”.",
    which_to_believe(scores),
    export="question-3",
)

# %% [markdown]
# ## Quiz and exercises
#
# 1. If you copied every value ten times, what would happen to $Z$? And to the evidence?
# 2. How can a method's interval exclude zero while its verdict is "not different"?

# %% [markdown] tags=["solution"]
# 1. $Z$ would grow by about $\sqrt{10}$, and the evidence not at all.
# 2. The interval is for the mean, which a few large losses can move, and it is not corrected. The test uses
#    ranks, and is corrected for the number of methods.

# %% [markdown] tags=["exercise"]
# **By hand.** Another study finds mean changes of +1% and −4%, with standard deviations of 6% and 15%, from
# 100 and 120 values. What is its $Z$, to two decimals?

# %% tags=["solution"]
z_by_hand = (1 + 4) / (6**2 / 100 + 15**2 / 120) ** 0.5
print(f"{z_by_hand:.2f}")

# %% tags=["check"]
mark("statistics 1", z_by_hand)

# %% [markdown] tags=["exercise"]
# **In code.** Apply Holm's correction to the p-values 0.010, 0.015, 0.030 and 0.040. Multiply the smallest by
# four, the next by three, and so on, and never let the results fall. How many stay under 0.05?

# %% tags=["solution"]
adjusted = np.maximum.accumulate(np.array([0.010, 0.015, 0.030, 0.040]) * [4, 3, 2, 1])
rejected = int((adjusted < 0.05).sum())
print(adjusted, rejected)

# %% tags=["check"]
mark("statistics 2", rejected)

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Set `alpha` to 0.001. Which methods still differ from no selection?

# %% tags=["solution"]
strict = fslib.paired_tests(gains, alpha=0.001)
print(list(strict.index[strict["verdict"] != "not different"]))
