# %% [markdown]
# # What selection does to accuracy
#
# **Does selection make a classifier more accurate, and does that depend on the task?** This is the thesis's
# question 3.
#
# <!-- export: question-3 -->
#
# *Aims:* repeat the thesis's tests, check their assumptions, and test again with the dataset as the unit.
# *Prerequisites:* [the experiment's design](datasets.ipynb), and p-values. *Time:* 60 minutes.

# %% tags=["parameters"]
from fslib.chapter.options import Classifier, Datasets, Method, Metric, Probability, RunName, Settings

run: RunName = "thesis"  # The run to analyse
datasets: Datasets = []  # Only these datasets; any that the run lacks are run now
methods: list[Method] = []  # Only these methods; any that the run lacks are run now
classifiers: list[Classifier] = []  # Only these classifiers; any that the run lacks are run now
settings: Settings = []  # Changes to the protocol, such as bins or folds; these repeat the experiment
metric: Metric = "protocol"  # The score; by default the protocol's own
alpha: Probability = 0.05  # The significance level

# %%
import numpy as np
import seaborn as sns

from fslib.analysis import paired, thesis_tests
from fslib.analysis.figures import by_size, intervals, panels
from fslib.analysis.names import colour, count, label, literal, p_text, series
from fslib.chapter.display import attempt, check, download, say, show, table
from fslib.chapter.runs import describe, open_scores
from fslib.data.published import published
from fslib.spreadsheet import to_csv

scores = open_scores(run, datasets, methods, classifiers, settings, metric)
studied = scores.without_random()
unit = f"change in {label(scores.metric)} (%)"
say(describe(scores))
download("Download every result as CSV.", "results.csv", to_csv(scores.table))

# %% [markdown]
# ## The change by size, method, classifier and task
#
# Following [the thesis](bibliography.md), *change* is relative: going from 80% to 76% is a change of −5%.
# Zero means as good as with all features.

# %%
show(
    by_size(scores, "change", unit),
    "The mean change over datasets (thesis Figures 5.4, D.1 and D.2). Each row of panels has its own scale.",
    "Change in score against subset size, with a line for each method and a panel for each classifier and "
    "task.",
)
task_means = studied.table.groupby("task")["change"].mean()
size_means = studied.table.groupby("size")["change"].mean()
say(
    f"The mean change is {series(f'{value:+.2f}% on {task} tasks' for task, value in task_means.items())}.",
    f"By size it is best at {size_means.idxmax()} ({size_means.max():+.2f}%) and worst at "
    f"{size_means.idxmin()} ({size_means.min():+.2f}%).",
)

# %% [markdown]
# Means hide a lot. Here is the spread behind them, with one value for each dataset and classifier.

# %%
spread = scores.table.groupby(["task", "dataset", "classifier", "method"], as_index=False)["change"].mean()
figure, axes = panels(1, len(scores.tasks), 3.3, sharex=True, sharey=True)
for ax, (task, rows) in zip(axes, spread.groupby("task"), strict=True):
    palette = {method: colour(method) for method in scores.methods}
    sns.boxplot(
        rows,
        x="change",
        y="method",
        hue="method",
        order=scores.methods,
        palette=palette,
        saturation=1,
        fliersize=2,
        ax=ax,
    )
    ax.set_yticks(range(len(scores.methods)), [literal(label(method)) for method in scores.methods])
    ax.axvline(0, color="black", linewidth=0.8)
    ax.set(title=task, xlabel=unit, ylabel="")
show(
    figure,
    "The change, averaged over sizes (thesis Figure 5.5). Boxes hold the middle half; compare them with "
    "the tails.",
    "Box plots of the change for each method and task.",
)
medians = thesis_tests.points(scores).groupby("task")["change"].median()
say(f"The median change is {series(f'{value:+.2%} on {task} tasks' for task, value in medians.items())}.")

# %% [markdown]
# ## The thesis's tests
#
# The thesis takes one point for each dataset, method and classifier. It does not say how five sizes become
# one point, so we take their mean. A **Z-test** then compares the two tasks:
#
# $$Z = \frac{\bar x_1 - \bar x_2}{\sqrt{s_1^2 / n_1 + s_2^2 / n_2}}$$

# %%
printed = published("z-test").set_index("task")
with attempt("The Z-test"):
    groups, z, p = thesis_tests.z_test(scores)
    table(
        groups.join(printed.drop(columns="z").add_prefix("published ")),
        "The change, as a fraction, in each task.",
        ".4f",
    )
    effect = (groups["mean"].iloc[0] - groups["mean"].iloc[1]) / np.sqrt((groups["deviation"] ** 2).mean())
    say(
        f"We get Z = {z:.2f} ({p_text(p)}), which is {'' if p < alpha else 'not '}significant at {alpha}. "
        f"Cohen's d is {effect:.2f}.",
        f"The published Z is {printed['z'].iloc[0]}.",
    )

# %% [markdown]
# Within each task, a **two-way analysis of variance** asks whether the change depends on the method, on the
# classifier, or on their combination. The effect size $\eta_p^2$ is the share of variance that an effect
# explains, among what the other effects leave.

# %%
for task, theirs in published("anova").set_index("effect").groupby("task"):
    with attempt(f"The ANOVA of {task} tasks"):
        ours = thesis_tests.anova(scores, task)
        beside = ours.rename(columns={"eta2": "partial η²", "residual_df": "residual df"}).assign(
            **{
                "published F": [f"F({row.df}, {row.residual_df}) = {row.F}" for row in theirs.itertuples()],
                "published p": theirs["p"],
            }
        )
        table(
            beside.rename_axis("effect"),
            f"ANOVA of the change on {task} tasks.",
            formats={"partial η²": ".3f"},
        )
        checks = thesis_tests.assumptions(scores, task)
        variances = checks["equal_variance_p"]
        say(
            f"Significant at {alpha}: {series(ours.index[ours['p'] < alpha], 'nothing')}.",
            f"Shapiro–Wilk's test {'rejects' if checks['normal_p'] < alpha else 'does not reject'} normal "
            f"residuals ({p_text(checks['normal_p'])}).",
            "Equal variances cannot be tested with two datasets."
            if np.isnan(variances)
            else f"Levene's {'rejects' if variances < alpha else 'does not reject'} equal variances "
            f"({p_text(variances)}).",
            f"Which dataset a point came from explains {checks['dataset_share']:.0%} of the residual "
            "variance.",
        )

# %% [markdown]
# The last of those checks matters most. Both tests assume independent points, but all the points of one
# dataset share its rows and its baseline. That makes the Z-test too sure of itself, since it counts each
# dataset many times. It can make the ANOVA too *unsure*, since differences between datasets are left in its
# error term.
#
# The thesis names four classifiers, but its degrees of freedom are those of three. Could a missing one
# explain a difference from our result? We leave out each in turn.

# %%
for task, theirs in published("anova").set_index("effect").groupby("task"):
    with attempt(f"That check of {task} tasks"):
        refits = thesis_tests.anova_without_each(scores, task)
        table(
            refits.rename(index=label).rename_axis("left out"),
            f"F on {task} tasks, without one classifier. Published: "
            f"{series(f'{value:.2f} for the {effect}' for effect, value in theirs['F'].items())}.",
        )

# %% [markdown]
# ## With the dataset as the unit
#
# So we reduce each dataset to one number for each method: its difference from the baseline in percentage
# points, averaged over sizes and classifiers. Rank tests then need no normal distribution. First, the two
# tasks again, by **Mann–Whitney's test** on each dataset's mean over methods.

# %%
HEADERS = {"mean": "mean (points)", "low": "from", "high": "to"}
task_verdict = ""
with attempt("The comparison of tasks"):
    tasks, p = paired.between_tasks(scores, alpha)
    table(
        tasks.rename(columns=HEADERS).rename_axis("task"),
        f"Each task against no selection, with {1 - alpha:.0%} intervals.",
    )
    task_verdict = (
        f"With datasets as units, the tasks {'differ' if p < alpha else 'do not differ'} significantly "
        f"({p_text(p)})."
    )
    say(
        task_verdict,
        "The two groups of datasets differ in many other ways, so this cannot show that the number of "
        "classes is a cause.",
    )
    if scores.datasets["stand_in"].any():
        _, p_without = paired.between_tasks(scores.without_stand_ins(), alpha)
        say(
            "Without the stand-ins the verdict "
            f"{'is the same' if (p_without < alpha) == (p < alpha) else 'changes'} ({p_text(p_without)})."
        )

# %% [markdown]
# Next, the methods. **Friedman's test** asks whether their ranks differ at all, and Kendall's $W$ says how
# far the datasets agree, from 0 to 1. **Wilcoxon's test** then compares each method with no selection, and
# each pair. **Holm's correction** keeps the chance of any false alarm in each of those families at $\alpha$.
# Datasets that are the same rows under two labellings count once from here on. Wilcoxon's and
# Mann–Whitney's p-values are exact, with ties too. On few datasets, Friedman's comes from permuting ranks.
# Intervals come from resampling the datasets or, where there are few, from Student's $t$.

# %%
wide = scores.by_dataset()
method_verdict = ""
with attempt("Friedman's test"):
    w, p = paired.friedman(wide)
    say(
        f"Over {count(len(wide), 'dataset')} the methods {'differ' if p < alpha else 'do not differ'} "
        f"significantly (W = {w:.2f}, {p_text(p)})."
    )
with attempt("The comparison with no selection"):
    tests = paired.against_zero(wide, alpha)
    figure, [ax] = panels()
    intervals(ax, tests, wide, f"points of {label(scores.metric)} gained over all features")
    show(
        figure,
        f"Each dataset (dots), and the mean with its {1 - alpha:.0%} interval.",
        "Differences from the baseline for each method.",
    )
    table(
        tests.rename(columns=HEADERS),
        "Each method against no selection. Wins, ties and losses count datasets; p is adjusted.",
    )
    method_verdict = (
        "Significantly better than keeping all features: "
        f"{series(tests.index[tests['verdict'] == 'better'], 'no method')}. "
        f"Significantly worse: {series(tests.index[tests['verdict'] == 'worse'], 'no method')}."
    )
    say(
        method_verdict,
        "With this few datasets the test can hardly reject anything." if len(wide) < 10 else "",
    )
    if scores.datasets["stand_in"].any():
        without = paired.against_zero(scores.without_stand_ins().by_dataset(), alpha)
        say(
            "Without the stand-ins, the verdict changes for "
            f"{series(tests.index[tests['verdict'] != without['verdict']], 'no method')}."
        )
with attempt("The comparison of pairs"):
    pairs = paired.pairwise(wide, alpha)
    beats = {method: [] for method in wide}
    for (first, second), verdict in pairs["verdict"][pairs["verdict"] != "not different"].items():
        beats[first if verdict == "better" else second].append(second if verdict == "better" else first)
    ranks = paired.mean_ranks(wide).rename("mean rank").to_frame()
    table(
        ranks.assign(**{"significantly better than": [series(beats[method], "–") for method in ranks.index]}),
        "The methods against each other.",
    )

# %% [markdown]
# ## Take-away
#
# Count datasets, not results. And "not different" means only that a test could not tell: to show that
# selection is harmless takes another kind of test, which [the audit](audit.ipynb) makes.

# %%
say(
    f"Under the protocol “{scores.run.protocol.name}”, selection changes {label(scores.metric)} by",
    f"{series(f'{value:+.1f}% on {task} tasks' for task, value in task_means.items())}, on average.",
    task_verdict,
    method_verdict,
    export="question-3",
)

# %% [markdown]
# ## Quiz and exercises
#
# 1. If you copied every point ten times, what would happen to $Z$? And to the evidence?
# 2. How can a method's interval exclude zero while its verdict is "not different"?

# %% [markdown] tags=["solution"]
# 1. $Z$ would grow by about $\sqrt{10}$, and the evidence not at all.
# 2. The interval is for the mean, which a few large losses can move, and it is not adjusted. The test uses
#    ranks, and is adjusted for the number of methods.

# %% [markdown] tags=["exercise"]
# **By hand.** The thesis prints means of 0.0058 and −0.0627, deviations of 0.0506 and 0.1483, and counts of
# 508 and 512. What $Z$ do they give, to two decimals?

# %% tags=["solution"]
z_by_hand = (0.0058 + 0.0627) / np.sqrt(0.0506**2 / 508 + 0.1483**2 / 512)
print(f"{z_by_hand:.2f}, where {printed['z'].iloc[0]} is printed")

# %% tags=["check"]
check(z_by_hand, thesis_tests.z_of(printed), 0.01)

# %% [markdown] tags=["exercise"]
# **In code.** Apply Holm's correction to the p-values 0.010, 0.015, 0.030 and 0.040. Multiply the smallest by
# four, the next by three, and so on, and never let the results fall. How many stay under 0.05?

# %% tags=["solution"]
adjusted = np.maximum.accumulate(np.array([0.010, 0.015, 0.030, 0.040]) * [4, 3, 2, 1])
rejected = int((adjusted < 0.05).sum())
print(adjusted, rejected)

# %% tags=["check"]
import pingouin

check(rejected, pingouin.multicomp([0.010, 0.015, 0.030, 0.040], method="holm")[0].sum())

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Set `alpha` to 0.001. Which methods still differ from no selection?

# %% tags=["solution"]
with attempt("That comparison"):
    strict = paired.against_zero(wide, 0.001)
    say(f"Still different: {series(strict.index[strict['verdict'] != 'not different'], 'no method')}.")
