# %% [markdown]
# # Searching for a subset
#
# **If we let a classifier judge subsets itself, how should we search, and can we trust the score we find?**
#
# <!-- export: search-answer -->
#
# *Aims:* compare filters, wrappers and embedded methods, follow five search strategies, and measure a
# wrapper's optimism. *Prerequisites:* [the theory chapter](theory.ipynb), and cross-validation. *Time:* 60
# minutes.

# %% tags=["parameters"]
from fslib.chapter.options import Classifier, Count, Dataset, SearchWidth, Seed, Several

dataset: Dataset = "breast-cancer"  # The dataset to search
estimator: Classifier = "nb"  # The classifier that judges subsets
size: Count = 4  # How many columns to keep
width: SearchWidth = 12  # How many of the dataset's columns to search among
repeats: Several = 8  # Random splits for the held-out comparison
seed: Seed = 0  # Seeds the splits and the generated data

# %%
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectFromModel
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import fslib
from fslib.analysis.figures import ACCENT, INK, panels
from fslib.analysis.names import label, literal, series
from fslib.chapter import examples
from fslib.chapter.display import check, say, show, table
from fslib.errors import InputError
from fslib.evaluation.choices import build_classifier
from fslib.selectors.strategies import STRATEGIES

X, y = examples.search_table(fslib.load_table(dataset), width, seed)
if size >= X.shape[1]:
    raise InputError(f"size must be under the {X.shape[1]} columns that are searched.")
model, folds = build_classifier(estimator, seed), StratifiedKFold(4, shuffle=True, random_state=seed)
say(
    f"We search {X.shape[1]} columns of {dataset}, on {len(X)} rows, for the {size} on which "
    f"{label(estimator)} is most accurate.",
    f"There are {2 ** X.shape[1] - 1:,} subsets, {comb(X.shape[1], size):,} of them of that size.",
)

# %% [markdown]
# ## Five ways to walk
#
# A **wrapper** scores a subset by cross-validating a model on it. Each new column doubles the number of
# subsets, so it has to search. [Vandana and Chikkamannur](bibliography.md) describe five sequential
# strategies.
#
# - **Forward** starts with nothing, and adds the column that helps most.
# - **Backward** starts with everything, and removes the column that is missed least.
# - **Bidirectional** does both in turn. Neither side may undo the other, so they close in on one answer.
# - **Floating forward** ([Pudil, Novovičová and Kittler](bibliography.md)) follows each addition with
#   removals, for as long as they raise the score and beat the best subset yet seen at that size.
# - **Floating backward** is its mirror image.

# %% tags=["lesson"]
searches = {
    name: fslib.SequentialSearch(model, size, strategy=name, cv=folds).fit(X, y) for name in STRATEGIES
}


# %%
def draw_paths(searches, columns):
    steps = [len(search.history_) for search in searches.values()]
    figure, axes = panels(
        2, len(searches), 2.2, sharey="row", sharex="col", width_ratios=np.add(steps, 4), height_ratios=[2, 1]
    )
    for top, bottom, (name, search) in zip(*axes.reshape(2, -1), searches.items(), strict=True):
        held = [[at in step["subset"] for step in search.history_] for at in range(len(columns))]
        numbers = np.arange(1, len(search.history_) + 1)
        top.pcolormesh(
            numbers,
            range(len(columns)),
            held,
            cmap=ListedColormap(["#eeeeee", INK]),
            vmin=0,
            vmax=1,
            edgecolor="white",
        )
        top.set_yticks(range(len(columns)), map(literal, columns))
        top.set(title=name.replace("-", "\n"), ylim=(len(columns) - 0.5, -0.5))
        bottom.plot(numbers, [step["score"] for step in search.history_], ".-", color=ACCENT)
        bottom.set_xlabel("step")
        bottom.xaxis.get_major_locator().set_params(integer=True)
    axes[len(searches)].set_ylabel("cross-validated\naccuracy")
    return figure


show(
    draw_paths(searches, X.columns),
    "The columns held after each step (dark), and their score. Bidirectional search alternates between "
    "its small and its large subset.",
    "For five strategies, a grid of columns by steps, above a line of scores.",
)

# %% [markdown]
# ## A trap
#
# Forward search never gives a column back. Let two columns be a signal plus and minus a large disturbance.
# Each is poor alone, and their sum is nearly perfect. A decoy that is fair on its own gets picked first.

# %%
X_trap, y_trap = examples.trap(seed)
trapped = {
    name: fslib.SequentialSearch(
        LinearDiscriminantAnalysis(), 4, strategy=name, cv=folds, scoring="neg_log_loss"
    ).fit(X_trap, y_trap)
    for name in ("forward", "floating-forward")
}
figure = draw_paths(trapped, X_trap.columns)
figure.axes[2].set_ylabel("negative\nlog loss")
show(
    figure,
    "Look for a column that floating search takes, and later drops.",
    "The paths of forward and floating search on the trap.",
)
pair = {name: search.best_by_size_[2] for name, search in trapped.items()}
say(
    *(
        f"The best pair that {name} search finds is {series(X_trap.columns[list(step['subset'])])}, with a "
        f"log loss of {-step['score']:.3f}."
        for name, step in pair.items()
    ),
    "Floating search escaped."
    if pair["floating-forward"]["score"] > pair["forward"]["score"]
    else "On this draw floating did not help.",
)

# %% [markdown]
# ## Against the optimum
#
# With this few columns we can afford to try every subset of the size we want, on the same folds.

# %%
values = X.to_numpy()
every = pd.Series(
    {
        subset: cross_val_score(model, values[:, subset], y, cv=folds).mean()
        for subset in combinations(range(X.shape[1]), size)
    }
)
found = pd.DataFrame(
    {
        "accuracy": {name: search.score_ for name, search in searches.items()} | {"exhaustive": every.max()},
        "subsets tried": {name: len(search.evaluated_) for name, search in searches.items()}
        | {"exhaustive": len(every)},
    }
)
found["better subsets"] = [int((every > score + 1e-12).sum()) for score in found["accuracy"]]
table(
    found.rename_axis("strategy"),
    "What each strategy found, what it cost, and how many subsets of that size score higher.",
    ".4f",
)
optimal = found.index[:-1][found["better subsets"][:-1] == 0]
say(f"Reaching the optimum: {series(optimal, 'no strategy')}. The median subset scores {every.median():.3f}.")

# %% [markdown]
# Three other searches fit around these. **Hill climbing** starts anywhere, and makes any single change that
# helps; forward and backward search are hill climbing in one direction. **Branch and bound** finds the
# exact optimum without trying everything, but only if removing a column can never raise the score, which is
# not true of cross-validated accuracy. **Genetic search** breeds a population of subsets, and can jump
# where single steps cannot, at the price of many more fits.
#
# ## Filter, wrapper, embedded
#
# An **embedded** method gets its selection from a model's own training: an L1 penalty sets weights to zero,
# and a forest reports which columns its splits used. To compare all three kinds, we select and train on a
# small sample, and test on the other rows.

# %%
selectors = {
    "filter: JMI": fslib.JMI(size),
    "filter: ReliefF": fslib.ReliefF(size),
    "filter: Laplacian score": fslib.LaplacianScore(size),
    "wrapper: forward": fslib.SequentialSearch(model, size, cv=folds),
    "embedded: L1": SelectFromModel(
        LinearSVC(penalty="l1", C=0.3, max_iter=20_000, random_state=seed),
        max_features=size,
        threshold=-np.inf,
    ),
    "embedded: forest": SelectFromModel(
        RandomForestClassifier(60, random_state=seed), max_features=size, threshold=-np.inf
    ),
    "all columns": "passthrough",
}
held_out, claimed = [], []
for train, test in examples.small_samples(y, repeats, seed):
    fits = {
        name: make_pipeline(selector, model).fit(values[train], y[train]).score(values[test], y[test])
        for name, selector in selectors.items()
    }
    held_out.append(fits)
    claimed.append(selectors["wrapper: forward"].score_)
held_out = pd.DataFrame(held_out)
figure, [ax] = panels(height=2.8)
for row, name in enumerate(held_out):
    ax.plot(held_out[name], row + np.linspace(-0.15, 0.15, repeats), ".", color=INK, alpha=0.5)
    ax.plot(held_out[name].mean(), row, "D", color="black")
ax.set_yticks(range(len(selectors)), selectors)
ax.set(xlabel="accuracy on held-out rows", ylim=(len(selectors) - 0.5, -0.5))
show(
    figure,
    f"Each of {repeats} samples of {len(train)} rows (dots), and their mean. Compare the gaps between rows "
    "with the spread within one.",
    "Held-out accuracy for seven ways to choose columns.",
)
means = held_out.mean()
say(
    f"The best mean is {means.max():.3f} ({means.idxmax()}), and the worst {means.min():.3f} "
    f"({means.idxmin()})."
)

# %% [markdown]
# All but one of those are **supervised**. The Laplacian score ([He and others](bibliography.md)) is
# **unsupervised**: it is [SPEC's second score](theory.ipynb) on a graph of nearest neighbours, and never
# sees a label. That helps when labels are dear, if the data's main structure is the class.
# **Semi-supervised** methods sit between: they build such a graph from all the rows, and let the few
# labelled ones correct it.
#
# ## A wrapper flatters itself
#
# A wrapper tries many subsets, and reports the score of the luckiest. So that score overstates what new
# rows will give. The clearest case is labels that are pure noise.

# %%
rng = np.random.default_rng(seed)
noise = []
for _ in range(repeats):
    X_noise, y_noise = rng.normal(size=(1060, 20)), np.arange(1060) % 2
    pipeline = make_pipeline(fslib.SequentialSearch(model, size, cv=folds), model).fit(
        X_noise[:60], y_noise[:60]
    )
    noise.append((pipeline[0].score_, pipeline.score(X_noise[60:], y_noise[60:])))
optimism = {
    dataset: np.column_stack([claimed, held_out["wrapper: forward"]]),
    "pure noise, 60 rows by 20": np.array(noise),
}
figure, axes = panels(1, 2, 2.8)
for ax, (title, pairs) in zip(axes, optimism.items(), strict=True):
    ax.plot(pairs.T, "o-", color=INK, alpha=0.5)
    ax.set_xticks([0, 1], ["its own score", "held-out rows"])
    ax.set(title=literal(title), ylabel="accuracy", xlim=(-0.3, 1.3))
show(
    figure,
    "One line for each sample. A falling line is an overstatement.",
    "Lines from a wrapper's own score to its held-out score.",
)
real, pure = (100 * pairs.mean(axis=0) for pairs in optimism.values())
flattery = (
    f"Forward search's own score is {real[0] - real[1]:+.1f} points off its held-out score on {dataset}. "
    f"On pure noise it claims {pure[0]:.0f}%, and gets {pure[1]:.0f}%."
)
say(flattery)

# %% [markdown]
# ## Take-away
#
# Search is part of training. Put it inside the cross-validation, as a step of a `Pipeline`, and never
# report the score that guided it.

# %%
sequential = found.iloc[:-1]
say(
    f"Here the five strategies try {sequential['subsets tried'].min()} to "
    f"{sequential['subsets tried'].max()} subsets, where exhaustive search tries",
    f"{len(every):,}, and end at most {100 * (every.max() - sequential['accuracy'].min()):.1f} points "
    "under its optimum.",
    flattery,
    export="search-answer",
)

# %% [markdown]
# ## Quiz and exercises
#
# 1. Which plain strategy would find two columns that are useful only together?
# 2. Why must floating search end, although it can both add and remove?

# %% [markdown] tags=["solution"]
# 1. Backward. It starts with both, and removing either costs a lot.
# 2. Each step back must set a new record for its size, and there are only so many subsets.

# %% [markdown] tags=["exercise"]
# **By hand.** How many subsets does forward search score when it picks 3 columns of 10?

# %% tags=["solution"]
tried = 10 + 9 + 8
print(tried, "where exhaustive search scores", comb(10, 3))

# %% tags=["check"]
check(tried, len(fslib.SequentialSearch(model, 3, cv=2).fit(X_noise[:40, :10], y_noise[:40]).evaluated_))

# %% [markdown] tags=["exercise"]
# **In code.** Suppose the first column is measured anyway. Search forward for `size` columns of `X` with
# `forced=[0]` and `cv=folds`. What is the search's `score_`?

# %% tags=["solution"]
forced_score = fslib.SequentialSearch(model, size, cv=folds, forced=[0]).fit(X, y).score_
print(f"{forced_score:.4f}, against {searches['forward'].score_:.4f} without the constraint")

# %% tags=["check"]
check(
    forced_score, fslib.SequentialSearch(model, size, cv=folds, forced=[X.columns[0]]).fit(X, y).score_, 1e-4
)

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Set `size` to 1. Which strategies are then sure to reach the optimum?

# %% tags=["solution"]
for name in "forward", "backward":
    print(f"{name}: {fslib.SequentialSearch(model, 1, strategy=name, cv=folds).fit(X, y).score_:.4f}")
print("Any that starts forward, since its first step tries every single column. Backward search is not.")
