# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Which findings are real?
#
# **How much of the thesis's result comes from feature selection, and how much from accidents of its setup?**
#
# <!-- export: audit-answer -->
#
# *Aims:* recognise leakage and two faults of a library, measure what each did, and compare methods with
# chance and with doing nothing. *Prerequisites:* [the statistics chapter](statistics.ipynb). *Time:* 75
# minutes.

# %% tags=["parameters"]
from fslib.book import (
    SEED_RUNS,
    STEP_RUNS,
    Classifier,
    Datasets,
    Method,
    Metric,
    Positive,
    Probability,
    RunName,
    Settings,
    Steps,
)

run: RunName = "corrected"  # The run to analyse
datasets: Datasets = []  # Only these datasets; any that the run lacks are run now
methods: list[Method] = []  # Only these methods; any that the run lacks are run now
classifiers: list[Classifier] = []  # Only these classifiers; any that the run lacks are run now
settings: Settings = []  # Changes to the protocol, such as bins or folds; these repeat the experiment
metric: Metric = "protocol"  # The score; by default the protocol's own
alpha: Probability = 0.05  # The significance level
margin: Positive = 1.0  # The largest loss, in points, that counts as harmless
steps: Steps = STEP_RUNS  # The runs of the waterfall, in order
seeds: list[RunName] = SEED_RUNS  # Runs that differ only in their seed

# %%
import pandas as pd

from fslib.book import (
    about_engines,
    against_random,
    at_powers,
    attempt,
    between_tasks,
    corrections,
    count,
    describe,
    download_scores,
    download_table,
    equivalence,
    explorer,
    friedman,
    label,
    likeness,
    mark,
    markup,
    mean_ranks,
    need,
    p_text,
    pairwise,
    plots,
    reruns,
    say,
    series,
    show,
    stability,
    table,
    under,
    when,
)

# %% [markdown]
# The thesis that this book repeats {cite:p}`njoku2021` tested eight {term}`methods <filter>` for choosing
# columns, Gini and SPEC among them. We can repeat it closely, which is to its author's credit: the data, the
# code and the {term}`protocol` are all public. But a faithful repetition repeats an experiment's accidents
# too. We found five, mostly in a library or in the data, where nobody would look. This chapter shows each
# one, mends them all, and sees which findings are left.
#
# ## Five artefacts, in miniature
#
# Two of the five are faults in {term}`skfeature`, the library that the thesis used. This book's library,
# fslib, can imitate them with `variant="skfeature"`.
#
# **Gini has a ceiling.** A column's Gini score is the *impurity* left after its best split: how mixed the
# classes still are. Smaller is better. skfeature never reports more than 0.5. Take four classes, a column of
# noise, and a perfect copy of the class:

# %% tags=["lesson"]
import numpy as np

import fslib

rng = np.random.default_rng(0)
y = np.arange(200) % 4
X = np.column_stack([rng.random(200), y])
for variant in "default", "skfeature":
    noise, copy = fslib.Gini(variant=variant).fit(X, y).scores_
    print(f"{variant:10} noise {noise:.3f}, copy {copy:.3f}")

# %% [markdown]
# The copy scores 0.5 in both, and rightly: one split can at best leave two classes on each side, which is an
# impurity of a half. Noise should score much worse. But the ceiling pulls it down to the same 0.5, so the two
# tie. With four or more balanced classes *all* columns tie, and Gini simply keeps the first ones in the file.
#
# **SPEC ranks backwards.** A small SPEC score is good, and skfeature puts the largest first. Add a column of
# noise to the iris flowers, and ask for the best column:

# %% tags=["lesson"]
from sklearn.datasets import load_iris

iris = load_iris(as_frame=True).data.assign(noise=rng.random(150))
for variant in "default", "skfeature":
    print(f"{variant:10}", fslib.SPEC(1, variant=variant).fit(iris).get_feature_names_out())

# %% [markdown]
# ## Leakage
#
# The other three artefacts are forms of {term}`leakage`: the training gets to see something that it would not
# have in real use. The score then measures that, and not the method. The best-known form is to select columns
# on all the rows before cross-validating {cite:p}`ambroise2002`, which
# [the theory chapter's exercises](theory.ipynb#quiz-and-exercises) let you try. These three are quieter.
#
# **The bins see the test rows.** The thesis cuts columns into bins before it splits the rows. So one extreme
# test row can change how every training row is coded.

# %% tags=["lesson"]
training = np.arange(30.0)[:, None]
with_test_row = np.vstack([training, [300]])
for seen in training, with_test_row:
    print("bins used by the training rows:", len(np.unique(fslib.discretize(seen)[:30])))

# %% [markdown]
# **Some columns give the class away.** In the dataset clean2, a molecule's name tells its class. In
# cardiotocography, ten columns encode a finer diagnosis. A selector finds such a column at once, and looks
# brilliant. Here the leak is just the row number, in a file that is sorted by class:

# %% tags=["lesson"]
from sklearn.model_selection import GroupKFold, KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

knn = KNeighborsClassifier()
shuffled = KFold(5, shuffle=True, random_state=0)
y = np.arange(300) // 150
X = np.column_stack([rng.normal(size=(300, 30)), np.arange(300)])
score = cross_val_score(make_pipeline(fslib.JMI(1), knn), X, y, cv=shuffled).mean()
print(f"{score:.0%} accurate, on noise and a row number")

# %% [markdown]
# **Related rows straddle the folds.** clean2 has many shapes of each molecule, and JapaneseVowels many frames
# of each recording. If a test row has a near twin among the training rows, a classifier can succeed by
# recall. Here are five near copies of each of 60 rows, with labels from a coin:

# %% tags=["lesson"]
source = np.arange(300) // 5
X = rng.normal(size=(60, 5))[source] + 0.05 * rng.normal(size=(300, 5))
y = rng.permutation(60)[source] % 2
mixed = cross_val_score(knn, X, y, cv=shuffled).mean()
apart = cross_val_score(knn, X, y, cv=GroupKFold(5), groups=source).mean()
print(f"shuffled folds: {mixed:.0%}; copies kept together: {apart:.0%}")

# %% [markdown]
# ## What each one did
#
# A miniature shows that a flaw *can* matter. To see whether it did, we ran the whole experiment again and
# again, changing one thing each time. That leads from the protocol `thesis` to the protocol `corrected`.
#
# The steps marked with a star mend the five artefacts. The one for the folds also *stratifies* them, giving
# each the same mix of classes. The others are choices of ours: to run every method as its own paper defines
# it, to pass on real values in place of bin numbers, and to score by {term}`balanced accuracy`, which does
# not reward ignoring a small class. Read {numref}`fig-waterfall` from the top. Each bar starts where the last
# one ended.

# %%
path = [fslib.load_scores(name) for name in steps]
shared = [name for name in path[0].classifiers if all(name in stage.classifiers for stage in path)]
journey = ""
with attempt("The waterfall"):
    falls = corrections.waterfall(path, alpha)
    show(
        plots.waterfall(
            falls.replace({step: f"{step} *" for step in corrections.REPAIRS}),
            "mean change from selection (%)",
        ),
        f"From “{path[0].run.protocol.name}” to “{path[-1].run.protocol.name}”, with {series(shared)}. Grey "
        "bars are the mean change at the two ends. Blue steps favour selection, and red ones count against "
        f"it. Lines are {1 - alpha:.0%} intervals over datasets.",
        "A waterfall chart of the mean change through each correction, for each task.",
        name="waterfall",
    )
    ends = falls.groupby("task")["level"].agg(["first", "last"])
    mended = falls[falls["step"].isin(corrections.REPAIRS)].groupby("task")["shift"].sum()
    moves = series(
        f"from {row.first:+.1f}% to {row.last:+.1f}% on {row.Index} tasks" for row in ends.itertuples()
    )
    share = -mended.get("multiclass", 0) / ends["first"].get("multiclass", np.nan)
    journey = when(
        0 < share < 0.5
        and ends["last"]["multiclass"] < -3
        and ends["first"].get("binary", 0) > 0 > ends["last"].get("binary", 0),
        "The thesis's main finding is real: with more than two classes, selection costs accuracy, and the "
        f"five flaws that we found explain only {share:.0%} of that loss. Its small gain with two classes "
        "does not survive.",
    )
    in_all = f"In all, the mean change moves {moves}."
    if len(mended):
        starred = series(f"{shift:+.1f} on {task} tasks" for task, shift in mended.items())
        in_all += f" The starred steps alone add up to {starred}."
    say(in_all, journey, about_engines(*path))
    large = falls.query("step != 'start'").sort_values("shift").iloc[[-1, 0]]
    say(
        when(
            list(large["step"]) == ["classifiers see values", "balanced accuracy"]
            and large["task"].nunique() == 1,
            f"The two longest bars, on {large['task'].iloc[0]} tasks, are choices of ours. Giving "
            f"classifiers real values moves the mean change to {large['level'].iloc[0]:+.1f}%, and balanced "
            "accuracy moves it back. So the verdict does depend on how one scores. But the bars overstate "
            "it: a relative change can be huge where the baseline is poor. Counted in points, the two steps "
            f"are {large['points'].iloc[0]:+.1f} and {large['points'].iloc[1]:+.1f}. That is why our tests "
            "use points and ranks.",
        )
    )
    download_table(
        falls[["task", "step", "shift", "low", "high", "median shift", "level", "points"]].sort_values(
            "task", kind="stable"
        ),
        "the same steps: each shift, its interval, and the level after it, in percent of the baseline. The "
        "last column is the shift in points.",
        name="steps",
    )

# %% [markdown]
# Those are means over all methods, which dilutes a repair to one of them. {numref}`table-repairs` has the two
# repaired methods on their own.

# %%
with attempt("That table"):
    repairs = corrections.method_repairs(path, shared)
    table(
        repairs,
        "The mean change with a method, in percent, before and after its own repair.",
        ".1f",
        name="repairs",
    )
    before, after = repairs.reindex([("gini", "multiclass")]).iloc[0]
    say(
        when(
            before < after < 0,
            f"So the ceiling caused {1 - after / before:.0%} of Gini's loss on multiclass tasks. That part "
            "was the library's, and not the method's.",
        )
    )

# %% [markdown]
# ## Do binary tasks gain, and multiclass tasks lose?
#
# From here on we use the mended experiment, and count each {term}`family` of related datasets once.
# These are the {term}`points` that selection gains on each task, as a mean over the methods.

# %% tags=["lesson"]
scores = fslib.load_scores(run, datasets, methods, classifiers, settings, metric)
by_dataset = scores.without_random().by_dataset(pooled=False).mean(axis=1)
for task, values in by_dataset.groupby(scores.datasets["task"]):
    families = scores.by_family(values)
    print(f"{task:11} mean {families.mean():+.1f}, median {families.median():+.1f}")

# %% [markdown]
# {numref}`table-tasks-corrected` tests them, as the statistics chapter did.

# %%
scores = at_powers(scores)
say(describe(scores))
download_scores("audit-scores", scores, "these scores")
does_it_help = "This run cannot compare tasks with two classes and with more."
with attempt("The comparison of tasks"):
    tasks, p = between_tasks(scores, alpha)
    table(
        tasks.rename_axis("task"),
        "Each task against no selection, in points, as a mean over methods, sizes and classifiers. "
        f"{under(scores)}",
        name="tasks-corrected",
    )
    does_it_help = when(
        list(tasks["verdict"]) == ["not different", "worse"] and tasks["mean"].max() < 0 and p >= alpha,
        "Dropping columns seldom made a model better. With two classes it made no clear difference. With "
        f"three or more it cost a mean of {-tasks.loc['multiclass', 'mean']:.1f} points over methods "
        f"and sizes, and a median of {-tasks.loc['multiclass', 'median']:.1f}, though {len(scores.datasets)} "
        "datasets are too few to be sure that the number of classes is what matters.",
        "Selection gains "
        f"{series(f'{mean:+.1f} points on {task} tasks' for task, mean in tasks['mean'].items())}, on "
        "average.",
    )
    earlier = between_tasks(path[0], alpha)[1]
    say(
        when(
            earlier < alpha <= p,
            "One verdict has changed. It is not in the table, which tests each task alone. Comparing the "
            f"two tasks with each other, under “{path[0].run.protocol.name}” the gap was significant "
            f"({p_text(earlier)}). Here it is not ({p_text(p)}).",
            f"For the gap between the tasks, {p_text(p)}.",
        )
    )
    if scores.datasets["stand_in"].any():
        without, p_without = between_tasks(scores.without_stand_ins(), alpha)
        same = list(without["verdict"]) == list(tasks["verdict"]) and (p_without < alpha) == (p < alpha)
        say(
            "Without the stand-in datasets, "
            f"{'these verdicts stand' if same else 'at least one of these verdicts changes'}."
        )
say(does_it_help, export="does-it-help")

# %% [markdown]
# ## Better than chance?
#
# A loss may mean that a method chooses badly, or just that too few columns are left. The thesis cannot tell
# which, because it has no random baseline. We added one: subsets of the same sizes, drawn blindly. Subtract
# their gain from each method's, and test what remains.

# %% tags=["lesson"]
gains = scores.by_dataset()  # datasets by methods
if "random" in gains:
    leads = gains.drop(columns="random").sub(gains["random"], axis=0)
    print(fslib.paired_tests(leads, alpha)[["mean", "wins", "losses", "verdict"]].round(1))

# %% [markdown]
# {numref}`fig-against-random` shows the datasets behind those means.

# %%
against_chance = "This run cannot compare the methods with a random choice."
with attempt("The comparison with random subsets"):
    tests = against_random(gains, alpha)
    show(
        plots.gains(tests, leads, "points gained over random subsets"),
        f"Each dataset or family (dots), and the mean with its {1 - alpha:.0%} interval. {under(scores)}",
        "Each method's differences from random subsets.",
        name="against-random",
    )
    download_table(
        tests, f"each method against random subsets, in points. {under(scores)}", name="against-random"
    )
    better = tests["verdict"] == "better"
    against_chance = when(
        list(tests.index[~better]) == ["spec"] and better.any(),
        "Choosing with care pays. Every method that looks at the class labels beat a random choice of as "
        f"many columns, by {tests['mean'][better].min():.1f} to {tests['mean'][better].max():.1f} points. "
        "The one method that does not look at them, SPEC, failed to.",
        f"Shown to beat a random choice: {series(tests.index[better], 'no method')}.",
    )
say(against_chance, export="against-chance")

# %% [markdown]
# {numref}`fig-ranks`, a **critical-difference diagram** {cite:p}`demsar2006`, compares all the pairs at once.
# Methods sit at their mean rank, and a thick bar joins those that the tests cannot tell apart. It corrects
# for many more tests than we made above, so it may join a pair that they separate.

# %%
with attempt("The diagram"):
    contenders = gains.assign(none=0.0)
    _, p = friedman(contenders)
    show(
        plots.critical_difference(mean_ranks(contenders), pairwise(contenders, alpha)),
        f"Mean ranks over {count(len(gains), 'unrelated dataset')}; further left is better. Friedman's test, "
        f"of whether the ranks differ at all, gives {p_text(p)}. {under(scores)}",
        "Methods along an axis of mean rank, with bars joining those that do not differ.",
        name="ranks",
    )
    ranks = mean_ranks(contenders)
    say(
        when(
            ranks.index[0] == "none",
            "Keeping all the columns has the best mean rank of all. Choosing with care limits the damage of "
            "a cut; on these tables it seldom turns it into a gain.",
        )
    )

# %% [markdown]
# ## Harmless?
#
# Failing to find a loss does not show that there is none. An **equivalence test** turns the burden around. It
# assumes a loss as large as some margin, and asks the data to refute that. If they do, we call the method
# *harmless*. Being a rank test, it speaks of the typical dataset, and not of the worst.
# {numref}`table-harmless` has the verdicts.

# %%
with attempt("The equivalence test"):
    sized = {f"e = {e}": scores.only(exponent=e).by_dataset() for e in scores.exponents}
    sized["all sizes"] = gains
    harmless = pd.DataFrame(
        {name: equivalence(gained, margin, alpha)["harmless"] for name, gained in sized.items()}
    )
    table(
        harmless,
        f"Is the loss shown to be under a margin of {margin:g}, in points, at each size exponent e? "
        f"{under(scores)}",
        name="harmless",
    )
    gentlest = harmless.pop(f"e = {scores.exponents[-1]}")
    say(
        when(
            gentlest.any() and not harmless.any(axis=None),
            "Only the gentlest cut is ever shown to be harmless, and only with "
            f"{series(gentlest.index[gentlest])}. A “no” does not prove harm; it means that harm is not "
            "ruled out.",
        )
    )

# %% [markdown]
# ## Are the picks stable?
#
# If you mean to interpret the chosen columns, they should not change when a few rows do. The index of
# {cite:t}`nogueira2018` is 1 when all $M$ folds pick the same $k$ of $m$ columns, and 0 for random picks.
# With $p_j$ the share of folds that pick column $j$:
#
# $$\Phi = 1 - \frac{\frac1m \sum_j \frac{M}{M-1}\, p_j (1 - p_j)}{\frac km \left(1 - \frac km\right)}$$
#
# Any two training sets here share most of their rows, which flatters every method. So in
# {numref}`fig-stability`, compare the methods with each other, and not with 1.

# %%
deepest = scores.exponents[0]
stable = scores.by_family(stability(scores, deepest))
gained = scores.only(exponent=deepest).by_dataset()
show(
    plots.steadiness(stable, gained, alpha),
    "Stability against score at the deepest cut: means over datasets, with intervals. Up and to the right "
    f"is better. {under(scores)}",
    "A point with error bars for each method.",
    name="stability",
)
steady = stable.mean().drop("random", errors="ignore").dropna().sort_values()
with attempt("A comparison"):
    need(len(steady) > 1, "it needs two or more methods that leave some column out")
    say(
        f"The steadiest method is {label(steady.index[-1])} ({steady.iloc[-1]:.2f}), and the least steady "
        f"{label(steady.index[0])} ({steady.iloc[0]:.2f}).",
        when(
            gained[steady.index].mean().idxmin() == steady.index[-1],
            "The steadiest also scores worst. A method can pick the same poor columns every time, so "
            "stability is no evidence of quality.",
        ),
    )
download_table(
    likeness(scores, deepest).rename_axis("method"),
    "which methods pick alike on the same fold: 0 is the overlap of random subsets, and 1 is the same "
    f"columns. {under(scores)}",
    name="overlap",
)

# %% [markdown]
# ## How much of winning is luck?
#
# The thesis's guidelines are built from the winner on each dataset. Would the same method win again? We
# repeated the experiment with nothing changed but the {term}`seed`, which splits the rows into folds.
# Here are two seeds side by side, with naive Bayes:

# %% tags=["lesson"]
winners = {}
for name in "corrected", "seeds/2":
    rows = fslib.load_scores(name, classifiers=["nb"]).without_random().table
    winners[name] = rows.pivot_table("difference", "dataset", "method").idxmax(axis=1)

upsets = winners["corrected"] != winners["seeds/2"]
print(f"another winner on {upsets.sum()} of {len(upsets)} datasets")

# %% [markdown]
# {numref}`table-luck` counts such upsets over every pair of seeds, and allows for ties.

# %%
luck = ""
with attempt("The comparison of seeds"):
    repeats = reruns.by_metric(seeds, scores.metric)
    changed = reruns.winner_changes(repeats)
    compared = [name for name in repeats[0].classifiers if name in changed.index.unique("classifier")]
    table(
        changed.groupby("classifier").mean()[compared].to_frame("winner changes"),
        f"How often two of the {len(seeds)} seeds have no winner in common on a dataset. {under(repeats[0])}",
        ".0%",
        name="luck",
    )
    luck = f"Splitting the rows into folds another way changes the winner in {changed.mean():.0%} of cases."
    luck = when(changed.mean() > 0.25, f"Which method wins on a dataset is partly luck. {luck}", luck)
    say(luck, about_engines(*repeats))

# %% [markdown]
# ## The two engines
#
# One last check is on ourselves. The thesis trained its neural networks, the MLPs, with scikit-learn, which
# takes hours. Most of our runs use `fslib.MLP`, a quicker *engine* that follows the same steps. Only its
# rounding differs, but training can magnify that. So we recorded the thesis's experiment on both engines, and
# once more with another seed.

# %%
slow, quick, reseeded = (
    fslib.load_scores(name).only(classifier="mlp")
    for name in ("thesis", "engines/compiled", "engines/seed-2")
)
engine = reruns.rerun_gap(slow, quick)
seed = reruns.rerun_gap(quick, reseeded)
say(
    f"Changing the engine moves a score by {engine['mean distance']:.2f} points on average, and changing the "
    f"seed by {seed['mean distance']:.2f}.",
    when(
        engine["mean distance"] < seed["mean distance"],
        "So the engine matters less than the seed, which is arbitrary anyway. This book compares scores "
        "across engines, but never their times.",
    ),
)
download_table(
    pd.DataFrame({"another engine": engine, "another seed": seed}).rename_axis("measure"),
    f"what one change does to the MLP's {len(quick.table):,} cross-validated accuracies, in points. A seed "
    f"sets the folds as well as the first weights. {under(slow)}",
    name="engines",
)

# %% [markdown] tags=["site"]
# ## Explore the results
#
# [The explorer](explorer.md) has every run behind this chapter, down to the single dataset, and as CSV.

# %% tags=["site", "unseen"]
runs = explorer.every_run()
if run not in runs or datasets or methods or classifiers or settings or metric != "protocol":
    runs = {"audit": scores} | runs
markup(explorer.explorer(runs), export="explorer")
markup(explorer.downloads(runs), export="downloads")
say(
    f"The findings under “What holds” rest on {count(len(scores.datasets), 'dataset')} and "
    f"{count(len(scores.classifiers), 'classifier')}, scored by {label(scores.metric)} under the protocol "
    f"“{scores.run.protocol.name}”.",
    export="basis",
)

# %% [markdown]
# ## Take-away
#
# Reproducing a number shows that it was computed as described. To learn what it means, change one thing at a
# time, and always run the simplest baseline.

# %%
say(journey, against_chance, luck, export="audit-answer")

# %% [markdown]
# ## Quiz and exercises
#
# 1. Why does Gini's ceiling matter only for multiclass tasks?
# 2. A method is "not different" from no selection, and also not "harmless". What do we know about it?

# %% [markdown] tags=["solution"]
# 1. With two classes, impurity cannot exceed 0.5 in the first place.
# 2. Little. The data fit both no loss and a loss beyond the margin.

# %% [markdown] tags=["exercise"]
# **By hand.** Of four columns, three folds pick {a, b}, {a, b} and {a, c}. What is the stability index
# $\Phi$, to two decimals?

# %% tags=["solution"]
# b and c each have a variance of 3/2 * 2/3 * 1/3, which is 1/3; a and d have none.
index = 1 - (2 / 3 / 4) / (1 / 2 * 1 / 2)
print(f"{index:.3f}")

# %% tags=["check"]
mark("audit 1", index)

# %% [markdown] tags=["exercise"]
# **In code.** Take the `X` and `y` of `fslib.load_table("digits")`. What mean accuracy does `cross_val_score`
# give a pipeline of `fslib.Gini(10, variant="skfeature")` and a `KNeighborsClassifier`? Which columns did it
# use?

# %% tags=["solution"]
digits = fslib.load_table("digits")
capped = make_pipeline(fslib.Gini(10, variant="skfeature"), KNeighborsClassifier())
capped_score = cross_val_score(capped, digits.X, digits.y).mean()
print(f"{capped_score:.3f}, with the columns", capped.fit(digits.X, digits.y)[0].order_)

# %% tags=["check"]
mark("audit 2", capped_score)

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Raise `margin` a point at a time. Which methods become harmless first? Why must a
# margin be chosen before looking?

# %% tags=["solution"]
with attempt("That test"):
    for wider in range(1, 101):
        passed = equivalence(gains, wider, alpha).query("harmless").index
        if len(passed):
            break
    print(f"Harmless over all sizes at a margin of {wider}: {series(passed, 'no method')}.")
print("A margin chosen afterwards can be stretched until a favourite passes.")
