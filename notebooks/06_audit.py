# %% [markdown]
# # Which findings are real?
#
# **How much of the thesis's result comes from feature selection, and how much from accidents of its setup?**
#
# <!-- export: audit-answer -->
#
# *Aims:* recognise five artefacts, measure what each did, and compare methods with chance and with doing
# nothing. *Prerequisites:* [the statistics chapter](statistics.ipynb). *Time:* 75 minutes.

# %% tags=["parameters"]
from fslib.chapter.options import (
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
import numpy as np
import pandas as pd
from sklearn.datasets import load_digits, load_iris
from sklearn.model_selection import GroupKFold, KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import KBinsDiscretizer

import fslib
from fslib.analysis import figures, paired, stability
from fslib.analysis.figures import look, panels
from fslib.analysis.names import count, label, p_text, series
from fslib.analysis.scores import need, scores_of
from fslib.analysis.steps import REPAIRS, waterfall
from fslib.chapter.display import attempt, check, embed_page, say, show, table
from fslib.chapter.explorer import explorer_page
from fslib.chapter.runs import about_engines, at_powers, dataset_names, describe, open_scores
from fslib.evaluation.methods import CHANCE

scores = at_powers(open_scores(run, datasets, methods, classifiers, settings, metric))
rng = np.random.default_rng(0)

# %% [markdown]
# [The scorecard](scorecard.ipynb) shows how closely we reproduce [the thesis](bibliography.md). That we can
# is to its author's credit: the data, the code and the protocol are all public. But a reproduction repeats
# an experiment's accidents too. Most of those below lie in a library or in the data, where nobody would
# look.
#
# ## Five artefacts, in miniature
#
# **Gini has a ceiling.** skfeature starts each column's impurity at 0.5 and only ever lowers it. With two
# classes no split is worse than that. With four or more balanced classes no split is better, so all columns
# tie.

# %%
label_copy = np.arange(200) % 4
X = pd.DataFrame({"noise": rng.random(200), "a copy of the class": label_copy})
variants = {"as run": "skfeature", "corrected": "default"}
gini = {name: fslib.Gini(variant=variant).fit(X, label_copy).scores_ for name, variant in variants.items()}
table(
    pd.DataFrame(gini, X.columns).rename_axis("column"),
    "Gini impurity with four classes. Smaller is better.",
    ".3f",
)

# %% [markdown]
# **SPEC ranks backwards, or not at all.** A small SPEC score is good, and skfeature puts the largest first.
# Its kernel also has a fixed width, so on a wide table no row resembles any other, and every score is zero.

# %%
iris = load_iris(as_frame=True).data.assign(noise=rng.random(150))
places = {
    name: fslib.SPEC(5, variant=variant).fit(iris).order_.argsort() + 1 for name, variant in variants.items()
}
table(
    pd.DataFrame(places, iris.columns).rename_axis("column"),
    "Each column's place in SPEC's ranking, for iris with a column of noise.",
)
pixels = fslib.discretize(load_digits().data[:200]).astype(float)
pixels = pixels[:, pixels.std(axis=0) > 0]
say(
    f"On {pixels.shape[1]} binned pixels of 200 digits, the largest score as run is "
    f"{fslib.SPEC(variant='skfeature').fit(pixels).scores_.max():.12f}."
)

# %% [markdown]
# **The bins see the test rows.** They are fitted before the split, so one extreme test row can change how
# every training row is coded.

# %%
training, outlier = np.arange(30.0)[:, None], [[300.0]]
binner = KBinsDiscretizer(10, encode="ordinal", strategy="uniform")
used = [
    len(np.unique(binner.fit(seen).transform(training)))
    for seen in (training, np.vstack([training, outlier]))
]
say(
    f"The training values 0 to 29 fill {count(used[0], 'bin')}. If the bins also see a test value of 300, "
    f"they fill {used[1]}."
)

# %% [markdown]
# **Some columns give the class away.** In clean2, a molecule's name tells its class. In cardiotocography, ten
# columns encode a finer diagnosis. A selector finds such a column at once, and then looks brilliant.

# %%
y = np.arange(300) // 150
X = np.column_stack(
    [rng.normal(size=(300, 30)), np.arange(300) / 100]
)  # noise, and the row number of a sorted file
chosen = fslib.JMI(1).fit(X, y).order_
shuffled = KFold(5, shuffle=True, random_state=0)
everything, selected = (
    cross_val_score(KNeighborsClassifier(), each, y, cv=shuffled).mean() for each in (X, X[:, chosen])
)
say(
    "Take 30 columns of noise and the row number of a file sorted by class. Selecting one column lifts "
    f"accuracy from {everything:.0%} to {selected:.0%}."
)

# %% [markdown]
# **Related rows straddle the folds.** clean2 has many shapes of each molecule, and JapaneseVowels many
# frames of each recording. If a test row has a near twin in the training rows, a classifier can succeed by
# recall.

# %%
source = np.arange(300) // 5
X, y = rng.normal(size=(60, 5))[source] + 0.05 * rng.normal(size=(300, 5)), rng.permutation(60)[source] % 2
mixed = cross_val_score(KNeighborsClassifier(), X, y, cv=shuffled).mean()
apart = cross_val_score(KNeighborsClassifier(), X, y, cv=GroupKFold(5), groups=source).mean()
say(
    f"With five near copies of each of 60 randomly labelled rows, shuffled folds report {mixed:.0%}. Folds "
    f"that keep copies together report {apart:.0%}."
)

# %% [markdown]
# ## What each one did
#
# The `corrected` protocol mends all five. It also runs every method as its own paper defines it, gives the
# classifiers real values in place of bin numbers, and scores by balanced accuracy, so that ignoring a small
# class is not rewarded. Those last changes are choices, not repairs. We walk from one protocol to the other,
# through recorded runs, and each step names what it changes. A step's size depends on the steps before it.

# %%
path = [scores_of(fslib.load_run(name)) for name in steps]
shared = [name for name in path[0].classifiers if all(name in stage.classifiers for stage in path)]
journey = ""
with attempt("The waterfall"):
    falls = waterfall(path, alpha)
    show(
        figures.waterfall(falls, "mean relative change (%)"),
        f"From “{path[0].run.protocol.name}” to “{path[-1].run.protocol.name}”, with {series(shared)}. "
        f"Blue steps favour selection, and red ones count against it. Lines are {1 - alpha:.0%} "
        "intervals over datasets.",
        "A waterfall chart of the mean change through each correction, for each task.",
    )
    table(
        falls[["task", "step", "shift", "low", "high", "median shift", "level", "points"]].sort_values(
            "task", kind="stable"
        ),
        "The same steps: each shift, its interval, and the level after it, in percent of the baseline. The "
        "last column is the shift in percentage points.",
    )
    parts = []
    for task, rows in falls.groupby("task"):
        moves = rows.iloc[1:].set_index("step")
        clear = moves[moves["low"] * moves["high"] > 0]
        parts.append(f"from {rows['level'].iloc[0]:+.1f}% to {rows['level'].iloc[-1]:+.1f}% on {task} tasks")
        mended = moves["shift"][moves.index.isin(REPAIRS)].sum()
        say(
            f"On {task} tasks, the steps that each mend one artefact add up to {mended:+.2f}, and the others "
            f"to {moves['shift'].sum() - mended:+.2f}. The steps whose interval excludes zero are: "
            f"{'; '.join(f'{step} ({shift:+.2f})' for step, shift in clear['shift'].items()) or 'none'}."
        )
    journey = f"With {series(shared)}, correction moves the mean change {series(parts)}."
    say(about_engines(*path))
    skewed = falls.loc[falls.query("step != 'start'").eval("abs(shift - `median shift`)").idxmax()]
    say(
        "A relative change can be huge when the baseline is poor, so a few datasets can drive a mean. Mean",
        f"and median are furthest apart at “{skewed['step']}” on {skewed['task']} tasks",
        f"({skewed['shift']:+.1f} and {skewed['median shift']:+.1f}), where",
        f"{dataset_names(path[0])[skewed['moved most']]} alone shifts by {skewed['largest shift']:+.0f}.",
        "That is why our own tests use ranks of differences in points.",
    )

# %% [markdown]
# The means are over all methods, so a repair to one method is diluted in them. Here are the two repaired
# methods on their own.

# %%
rows = []
for before, after in zip(path, path[1:], strict=False):
    for method in "gini", "spec":
        changed = list(after.run.protocol.differences(before.run.protocol))
        if changed == [f"{method}_variant"] and method in set(before.methods) & set(after.methods):
            both = [
                stage.only(method=method)
                .table.query("classifier in @shared")
                .groupby("task")["change"]
                .mean()
                for stage in (before, after)
            ]
            rows += [
                {"method": method, "task": task, "before (%)": both[0][task], "after (%)": value}
                for task, value in both[1].items()
                if task in both[0]
            ]
with attempt("That table"):
    need(rows, "no step repairs Gini or SPEC")
    table(pd.DataFrame(rows), "The mean change of a method, before and after its own repair.")

# %% [markdown]
# ## Do binary tasks gain, and multiclass tasks lose?

# %%
say(describe(scores))
HEADERS = {"mean": "mean (points)", "low": "from", "high": "to"}
WORDS = {"better": "gain", "worse": "lose", "not different": "show no significant change"}
headline = ""
with attempt("The comparison of tasks"):
    tasks, p = paired.between_tasks(scores, alpha)
    table(
        tasks.rename(columns=HEADERS).rename_axis("task"),
        "Each task against no selection, as a mean over methods, sizes and classifiers.",
    )
    headline = (
        f"Under “{scores.run.protocol.name}”, with {series(scores.classifiers)}, binary tasks "
        f"{WORDS[tasks.loc['binary', 'verdict']]}, and multiclass tasks "
        f"{WORDS[tasks.loc['multiclass', 'verdict']]}. The gap between them is "
        f"{'' if p < alpha else 'not '}significant ({p_text(p)})."
    )
    say(headline)
    if scores.datasets["stand_in"].any():
        without, p_without = paired.between_tasks(scores.without_stand_ins(), alpha)
        same = list(without["verdict"]) == list(tasks["verdict"]) and (p_without < alpha) == (p < alpha)
        say(
            "Without the stand-ins, "
            f"{'all three verdicts stand' if same else 'at least one of those verdicts changes'} "
            f"({p_text(p_without)} for the gap)."
        )

# %% [markdown]
# ## Better than chance?
#
# The thesis has no random baseline, so it cannot tell a method that fails from a size that is too small.
# Random subsets of the same size can.

# %%
wide = scores.by_dataset()
against_chance = ""
with attempt("The comparison with random subsets"):
    tests = paired.against_random(wide, alpha)
    figure, [ax] = panels()
    figures.intervals(ax, tests, wide.sub(wide[CHANCE], axis=0), "points gained over random subsets")
    show(
        figure,
        f"Each dataset (dots), and the mean with its {1 - alpha:.0%} interval.",
        "Each method's differences from random subsets.",
    )
    table(
        tests.rename(columns=HEADERS),
        "Each method against random subsets, by Wilcoxon's test with Holm's correction.",
    )
    better = tests["verdict"] == "better"
    against_chance = (
        f"Shown to beat random subsets: {series(tests.index[better], 'no method')}. Not shown to: "
        f"{series(tests.index[~better], 'none')}."
    )
    say(against_chance)
    if scores.datasets["stand_in"].any():
        without = paired.against_random(scores.without_stand_ins().by_dataset(), alpha)
        say(
            "Without the stand-ins, the verdict changes for "
            f"{series(tests.index[tests['verdict'] != without['verdict']], 'no method')}."
        )

# %% [markdown]
# A **critical-difference diagram** shows all the pairs at once. Methods sit at their mean rank, and a black
# bar joins those that Wilcoxon's test, with Holm's correction, cannot tell apart. It corrects for many more
# tests than the table above, so it may join a pair that the table separates.

# %%
with attempt("The diagram"):
    contenders = wide.assign(none=0.0)
    w, p = paired.friedman(contenders)
    ranks = paired.mean_ranks(contenders)
    show(
        figures.critical_difference(ranks, paired.pairwise(contenders, alpha)),
        f"Mean ranks over {count(len(wide), 'dataset')}; further left is better. Friedman's test gives W = "
        f"{w:.2f}, {p_text(p)}.",
        "Methods along an axis of mean rank, with bars joining those that do not differ.",
    )

# %% [markdown]
# ## Harmless?
#
# Failing to find a loss does not show that there is none. An **equivalence test** turns the burden around:
# it assumes a loss as large as the margin, and asks the data to refute that. We call a method *harmless* if
# they do, and *equivalent* if they also rule out a gain of that size. Being a rank test, it speaks of the
# typical dataset, and not of the worst.

# %%
with attempt("The equivalence test"):
    overall = paired.equivalence(wide, margin, alpha)
    by_size = {
        f"e = {e}": paired.equivalence(scores.only(exponent=e).by_dataset(), margin, alpha)["harmless"]
        for e in scores.exponents
    }
    listing = pd.concat(
        [overall[["harmless", "p_harmless", "equivalent"]], pd.DataFrame(by_size)], axis=1
    ).rename(columns={"p_harmless": "p"})
    table(
        listing,
        f"Is the loss shown to be under {margin:g}, in points? Over all sizes, and then at each. Each column "
        "is one family of tests.",
    )
    last = list(by_size.values())[-1]
    say(
        f"Over all sizes, harmless: {series(overall.index[overall['harmless']], 'no method')}.",
        f"At exponent {scores.exponents[-1]}: {series(last.index[last], 'no method')}.",
    )

# %% [markdown]
# ## Are the picks stable?
#
# If you mean to interpret the chosen columns, they should not change with a few rows. **Nogueira's index**
# ([Nogueira, Sechidis and Brown](bibliography.md)) is 1 when all $M$ folds pick the same, and 0 for random
# picks. Let $p_j$ be the share of folds that pick column $j$, and $k$ the mean size:
#
# $$\Phi = 1 - \frac{\frac1m \sum_j \frac{M}{M-1}\, p_j (1 - p_j)}{\frac km \left(1 - \frac km\right)}$$
#
# Any two training sets here share most of their rows, which flatters every method. Compare the methods with
# each other, and not with 1.

# %%
exponent = scores.exponents[0]
stable, gains = stability.stability(scores, exponent), scores.only(exponent=exponent).by_dataset(pooled=False)
figure, [ax] = panels(height=3.4)
for method in scores.methods:
    x, y = stable[method].dropna(), gains[method]
    if len(x):
        ax.plot(
            paired.bootstrap_interval(x, alpha), [y.mean()] * 2, color=look(method)["color"], linewidth=0.8
        )
        ax.plot(
            [x.mean()] * 2, paired.bootstrap_interval(y, alpha), color=look(method)["color"], linewidth=0.8
        )
        ax.plot(x.mean(), y.mean(), linestyle="", **look(method, markersize=8))
ax.set(xlabel="stability (Nogueira's index)", ylabel="points gained over all features")
figures.shared_legend(figure)
show(
    figure,
    f"Stability against score at exponent {exponent}: means over datasets, with intervals. Up and to the "
    "right is better.",
    "A point with error bars for each method.",
)

alike = stability.likeness(scores, exponent)
figure, [ax] = panels(height=3.6)
figures.heatmap(ax, alike, "overlap beyond chance", vmin=0, vmax=1)
show(
    figure,
    "Which methods pick alike on the same fold. 0 is the overlap of random subsets, and 1 is the same "
    "columns.",
    "A heat map of overlap between methods.",
)
overlaps, steadiness = (
    alike.where(np.triu(np.ones(alike.shape, bool), 1)).stack().dropna(),
    stable.mean().drop(CHANCE, errors="ignore").dropna(),
)
with attempt("A comparison"):
    need(len(overlaps) and len(steadiness) > 1, "it needs two or more methods that leave some column out")
    say(
        f"The steadiest method is {label(steadiness.idxmax())} ({steadiness.max():.2f}), and the least "
        f"steady {label(steadiness.idxmin())}",
        f"({steadiness.min():.2f}). The most alike are {series(overlaps.idxmax())} ({overlaps.max():.2f}).",
    )

# %% [markdown]
# ## How much of winning is luck?
#
# The thesis's guidelines are built from the winner on each dataset. We repeat the experiment with nothing
# changed but the seed that deals the rows into folds.

# %%
luck = ""
with attempt("The comparison of seeds"):
    stored = [fslib.load_run(name) for name in seeds]
    records = [record for each in stored for record in each.manifest.datasets.values()]
    need(all(scores.metric in each.metrics for each in records), f"those runs have no {label(scores.metric)}")
    repeats = [scores_of(each, scores.metric) for each in stored]
    changed = stability.winner_changes(repeats)
    compared = [name for name in repeats[0].classifiers if name in changed.index.unique("classifier")]
    table(
        (100 * changed.groupby("classifier").mean()[compared]).to_frame("winner changes (%)"),
        f"How often two of the {len(seeds)} seeds have no winner in common.",
        ".0f",
    )
    luck = (
        f"With {series(compared)}, changing only the seed changes the winning "
        f"method in {changed.mean():.0%} of cases."
    )
    say(luck, about_engines(*repeats))

# %% [markdown]
# ## The two engines
#
# The thesis trained its MLPs with scikit-learn, which takes hours. `fslib.MLP` follows the same steps from
# the same first weights, in compiled code. Only the rounding differs, but training can magnify that. To see
# whether it matters, we recorded the thesis's experiment on both engines, and once more with another seed.
# This section always shows those three recordings.

# %%
slow, quick, reseeded = (
    scores_of(fslib.load_run(name)).only(classifier="mlp")
    for name in ("thesis", "engines/compiled", "engines/seed-2")
)
engine, seed = stability.rerun_gap(slow, quick), stability.rerun_gap(quick, reseeded)
table(
    pd.DataFrame({"another engine": engine, "another seed": seed}).rename_axis("measure"),
    f"What one change does to the MLP's {len(quick.table):,} cross-validated accuracies, one for each "
    "dataset, method and size. Shifts and distances are in points. A seed deals the folds as well as the "
    "first weights.",
)
say(
    f"Changing the engine moves a score by {engine['mean distance']:.2f} points on average, and changing the",
    f"seed by {seed['mean distance']:.2f}.",
    "So the engine matters less than the seed, which is arbitrary anyway, and this book compares scores "
    "across engines. It never compares their times."
    if engine["mean distance"] < seed["mean distance"]
    else "",
)

# %% [markdown]
# ## Explore the results
#
# <!-- export: explorer -->
#
# ## Take-away
#
# Reproducing a number shows that it was computed as described. To learn what it means, change one thing at a
# time, and always run the simplest baseline.

# %%
say(journey, headline, against_chance, luck, export="audit-answer")
embed_page(explorer_page([scores, *path[:1]]), "Results explorer", 600, export="explorer")

# %% [markdown]
# ## Quiz and exercises
#
# 1. Why does Gini's ceiling matter only for multiclass tasks?
# 2. A method is "not different" from no selection, and also not "harmless". What do we know about it?

# %% [markdown] tags=["solution"]
# 1. With two classes, impurity cannot exceed 0.5 in the first place.
# 2. Little. The data fit both no loss and a loss beyond the margin.

# %% [markdown] tags=["exercise"]
# **By hand.** Of four columns, three folds pick {a, b}, {a, b} and {a, c}. What is Nogueira's index, to two
# decimals?

# %% tags=["solution"]
# b and c each have a variance of 3/2 * 2/3 * 1/3, which is 1/3; a and d have none.
index = 1 - (2 / 3 / 4) / (1 / 2 * 1 / 2)
print(f"{index:.3f}")

# %% tags=["check"]
check(index, stability.nogueira(["ab", "ab", "ac"], 4))

# %% [markdown] tags=["exercise"]
# **In code.** Fit `fslib.Gini(variant="skfeature")` to `load_digits(return_X_y=True)`. How many different
# scores do its 64 columns get?

# %% tags=["solution"]
distinct = len(set(fslib.Gini(variant="skfeature").fit(*load_digits(return_X_y=True)).scores_))
print(distinct, "so the ranking is just the order of the columns" if distinct == 1 else "")

# %% tags=["check"]
check(distinct, np.unique(np.minimum(fslib.Gini().fit(*load_digits(return_X_y=True)).scores_, 0.5)).size)

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Raise `margin` a point at a time. Which methods become harmless first? Why must a
# margin be chosen before looking?

# %% tags=["solution"]
with attempt("That test"):
    for wider in range(1, 101):
        harmless = paired.equivalence(wide, wider, alpha).query("harmless").index
        if len(harmless):
            break
    say(
        f"Harmless at a margin of {wider}: {series(harmless, 'no method')}. A margin chosen afterwards can",
        "be stretched until a favourite passes.",
    )
