# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Searching for a subset
#
# **If we let a classifier judge subsets itself, how should we search, and can we trust the score we find?**
#
# <!-- export: search-answer -->
#
# *Aims:* follow five search strategies, compare wrappers with filters, and measure a wrapper's optimism.
# *Prerequisites:* [the theory chapter](theory.ipynb), and {term}`cross-validation`. *Time:* 60 minutes.

# %% tags=["parameters"]
from fslib.book import Classifier, Count, Dataset, SearchWidth, Seed, Several

dataset: Dataset = "breast-cancer"  # The dataset to search
estimator: Classifier = "nb"  # The classifier that judges subsets
size: Count = 4  # How many columns to keep
width: SearchWidth = 12  # How many of the dataset's columns to search among
repeats: Several = 8  # Random splits for the held-out comparison
seed: Seed = 0  # Seeds the splits and the generated data

# %%
from math import comb

import fslib
from fslib.book import (
    InputError,
    build_model,
    download_table,
    examples,
    label,
    mark,
    plots,
    say,
    series,
    show,
    table,
    when,
)

plots.use_style()

# %% [markdown]
# A {term}`filter` guesses which columns a model will like. A {term}`wrapper` asks the model: it trains it on
# a subset, and takes the cross-validated score. That sounds safer, but each new column doubles the number of
# subsets, so a wrapper has to search. Everything here is computed afresh on one small table.

# %%
X, y = examples.search_table(fslib.load_table(dataset), width, seed)
if size >= X.shape[1]:
    raise InputError(f"size must be under the {X.shape[1]} columns that are searched.")
model = build_model(estimator, "classification", seed)
say(
    f"X holds {X.shape[1]} columns of {dataset}, with {len(X)} rows, y holds their classes, and model is the "
    f"classifier {label(estimator)}. We want the {size} columns on which it is most accurate. There are "
    f"{comb(X.shape[1], size):,} ways to choose them.",
)

# %% [markdown]
# ## Five ways to walk
#
# {cite:t}`vandana` describe five strategies that change one column at a time.
#
# - **Forward** starts with nothing, and adds the column that helps most.
# - **Backward** starts with everything, and removes the column that is missed least.
# - **Bidirectional** grows one subset from nothing and shrinks another from everything, in turn. Neither may
#   undo the other, so they close in on one answer.
# - **Floating forward** {cite:p}`pudil1994` follows each addition with removals, for as long as they raise
#   the score and beat the best subset yet seen at that size.
# - **Floating backward** is its mirror image.

# %% tags=["lesson"]
from sklearn.model_selection import StratifiedKFold

import fslib

folds = StratifiedKFold(4, shuffle=True, random_state=seed)
searches = {}
for name in "forward", "backward", "bidirectional", "floating-forward", "floating-backward":
    search = fslib.SequentialSearch(model, size, strategy=name, cv=folds).fit(X, y)
    print(f"{name:18}{search.score_:.2%} after {len(search.evaluated_)} subsets")
    searches[name] = search

# %% [markdown]
# {numref}`fig-paths` shows how each got there. A floating search has stepped back wherever a column comes and
# then goes, or goes and then returns. On an easy table that is rare.

# %%
show(
    plots.paths(searches, X.columns),
    "The columns held after each step (blue), and their score. Bidirectional search alternates between its "
    "small and its large subset.",
    "For five strategies, a grid of columns by steps, above a line of scores.",
    name="paths",
)

# %% [markdown]
# ## Against the optimum
#
# How much do such shortcuts miss? With this few columns we can afford to try every subset, on the same folds.

# %% tags=["lesson"]
from itertools import combinations

import pandas as pd
from sklearn.model_selection import cross_val_score

values = X.to_numpy()
subsets = combinations(range(X.shape[1]), size)
every = pd.Series([cross_val_score(model, values[:, s], y, cv=folds).mean() for s in subsets])
print(f"of {len(every)} subsets, the best scores {every.max():.2%} and the median {every.median():.2%}")

# %% [markdown]
# {numref}`table-optimum` measures each strategy against that.

# %%
found = pd.DataFrame(
    {
        "accuracy": {name: search.score_ for name, search in searches.items()},
        "subsets tried": {name: len(search.evaluated_) for name, search in searches.items()},
    }
)
# Folds differ in size by a row, so the same number of errors can score a hair apart.
found["better subsets"] = [int((every > score + 0.25 / len(y)).sum()) for score in found["accuracy"]]
table(
    found.rename_axis("strategy"),
    "What each strategy found, what it cost, and how many subsets of that size make fewer errors.",
    ".2%",
    name="optimum",
)
shortfall = 100 * (every.max() - found["accuracy"].min())
effort = found["subsets tried"].max() / len(every)
nearness = (
    f"The five strategies end at most {shortfall:.1f} points under the best of all {len(every):,} subsets, "
    f"after trying {found['subsets tried'].min()} to {found['subsets tried'].max()}."
)
nearness = when(
    shortfall < 1 and effort < 0.5, f"On our example, any simple search will do. {nearness}", nearness
)
say(
    f"The optimum is matched by {series(found.index[found['better subsets'] == 0], 'no strategy')}.", nearness
)

# %% [markdown]
# ## A trap
#
# That was an easy table. Here is a hard one. Two columns, *plus* and *minus*, are a signal with a large
# disturbance added and subtracted. Each is poor alone, and their sum is nearly perfect. A *decoy* is
# moderately useful on its own, so it gets picked first, and forward search never gives a column back.
#
# Can a search find out that two columns are enough? {numref}`fig-escape` follows forward and floating search,
# each allowed three. The score is the log loss, which is small when the model is both right and sure.

# %% tags=["lesson"]
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from fslib.book import examples

X_trap, y_trap = examples.trap(seed)
lda = LinearDiscriminantAnalysis()
trapped = {}
for name in "forward", "floating-forward":
    search = fslib.SequentialSearch(lda, 3, strategy=name, cv=folds, scoring="neg_log_loss")
    trapped[name] = search.fit(X_trap, y_trap)
    best_pair = search.best_by_size_[2]["subset"]
    print(f"{name:18}", *X_trap.columns[list(best_pair)])

# %%
show(
    plots.escape(trapped, X_trap.columns),
    "Each arrow is a step, and a red one drops a column. The ring marks the best pair that the search met.",
    "Log loss against the number of columns held, along the paths of forward and floating search.",
    name="escape",
)
plain, floating = (search.best_by_size_[2] for search in trapped.values())
losses = (
    f"Forward search's best pair has a log loss of {-plain['score']:.2f}, and floating search's "
    f"{-floating['score']:.2f}."
)
say(
    when(
        2 in plain["subset"] and set(floating["subset"]) == {0, 1},
        "Both take the decoy first. Once it holds all three, floating search sees that it does slightly "
        "better without the decoy, drops it, and so finds the true pair. Forward search reaches as good a "
        "score, but needs all three.",
        "On this draw, the trap did not tell the two apart.",
    ),
    losses,
)

# %% [markdown]
# Other searches trade cost for reach in other ways. **Branch and bound** finds the exact optimum without
# trying everything, but only if removing a column can never raise the score, which is not true of
# cross-validated accuracy. **Genetic search** breeds a population of subsets, and can jump where single steps
# cannot, at the price of many more fits.
#
# ## A wrapper flatters itself
#
# A wrapper tries many subsets, and reports the score of the luckiest. So that score overstates what new rows
# will give. The clearest case is pure noise, where no subset can truly beat a coin:

# %% tags=["lesson"]
import numpy as np
from sklearn.pipeline import make_pipeline

rng = np.random.default_rng(seed)
coin = np.arange(1060) % 2
on_noise = []
for _ in range(repeats):
    noise = rng.normal(size=(1060, 20))
    search = fslib.SequentialSearch(model, size, cv=folds)
    pipeline = make_pipeline(search, model).fit(noise[:60], coin[:60])
    on_noise.append([search.score_, pipeline.score(noise[60:], coin[60:])])
claimed, got = np.mean(on_noise, axis=0)
print(f"it claims {claimed:.0%}, and gets {got:.0%} on new rows")

# %% [markdown]
# Does that happen on the real table too? We search on small samples of its rows, and test on the others.
# Six other ways to choose columns get the same samples, and the next section comes back to them.

# %% tags=["lesson"]
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectFromModel
from sklearn.svm import LinearSVC

lasso = LinearSVC(penalty="l1", C=0.3, max_iter=20_000, random_state=seed)
heaviest = {"max_features": size, "threshold": -np.inf}
selectors = {
    "filter: JMI": fslib.JMI(size),
    "filter: ReliefF": fslib.ReliefF(size),
    "filter: Laplacian score": fslib.LaplacianScore(size),
    "wrapper: forward": fslib.SequentialSearch(model, size, cv=folds),
    "embedded: L1": SelectFromModel(lasso, **heaviest),
    "embedded: forest": SelectFromModel(RandomForestClassifier(60, random_state=seed), **heaviest),
    "all columns": "passthrough",
}

# %% tags=["lesson"]
samples = []
own = []  # the score that the search claims
for train, test in examples.small_samples(y, repeats, seed):
    accuracy = {}
    for name, selector in selectors.items():
        pipeline = make_pipeline(selector, model).fit(values[train], y[train])
        accuracy[name] = pipeline.score(values[test], y[test])
    samples.append(accuracy)
    own.append(selectors["wrapper: forward"].score_)

held_out = pd.DataFrame(samples)
print(f"it claims {np.mean(own):.1%}, and gets {held_out['wrapper: forward'].mean():.1%}")

# %% [markdown]
# {numref}`fig-optimism` has every sample of both tables.

# %%
show(
    plots.optimism(
        {
            dataset: np.column_stack([own, held_out["wrapper: forward"]]),
            "pure noise, 60 rows by 20": np.array(on_noise),
        }
    ),
    "Forward search, with a line for each sample. A falling line is an overstatement.",
    "Lines from a wrapper's own score to its held-out score.",
    name="optimism",
)
excess = 100 * (np.mean(own) - held_out["wrapper: forward"].mean())
flattery = when(
    excess > 0 and claimed > got + 0.05,
    f"Never trust the score that guided a search. On small samples of {dataset} it was {excess:.1f} points "
    f"too high, and on pure noise it claimed {claimed:.0%} where the truth was {got:.0%}.",
    f"The search's own score is {excess:+.1f} points off its score on new rows.",
)
say(flattery)

# %% [markdown]
# ## Filter, wrapper, embedded
#
# Is a wrapper worth its cost, then? We compare it on those small samples with filters, and with two
# {term}`embedded methods <embedded method>`, which get their selection from a model's own training. A linear
# model with an *L1 penalty*, a charge on the size of its weights, sets some of them to zero. A *forest* of
# decision trees reports which columns its splits used. One of the filters, the Laplacian score
# {cite:p}`he2005`, never sees a label. {numref}`fig-three-kinds` scores them all on held-out rows.

# %% tags=["lesson"]
import seaborn as sns

dots = sns.catplot(held_out, orient="h", color="#004488", alpha=0.5, jitter=False, height=2.8, aspect=2.7)
sns.pointplot(held_out, orient="h", errorbar=None, linestyle="", marker="D", color="black", ax=dots.ax)
dots = dots.set_axis_labels("accuracy on held-out rows", "").tight_layout()

# %% tags=["site"]
show(
    dots.figure,
    f"Each of {repeats} samples of {len(train)} rows (dots), and their mean. Compare the differences between "
    "methods with the spread within one.",
    "Held-out accuracy for seven ways to choose columns.",
    name="three-kinds",
)

# %%
download_table(
    held_out.assign(**{"forward search's own score": own}), "each sample's scores.", name="search-scores"
)
means = held_out.mean()
say(
    f"The means run from {means.min():.1%} ({means.idxmin()}) to {means.max():.1%}, and keeping all columns "
    f"gives {means['all columns']:.1%}.",
    when(
        means["wrapper: forward"] <= means["filter: JMI"],
        "The wrapper, for all its work, does no better than the filter JMI. With few rows, its freedom to "
        "fit the sample is no advantage. One table cannot settle which kind is best, but it shows that "
        "asking the model is no guarantee.",
    ),
)

# %% [markdown]
# ## Take-away
#
# Search is part of training. Put it inside the cross-validation, as a step of a `Pipeline`, and never report
# the score that guided it.

# %%
say(nearness, flattery, export="search-answer")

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
mark("search 1", tried)

# %% [markdown] tags=["exercise"]
# **In code.** In `fslib.load_table("wine")`, suppose that magnesium, column 4, is measured anyway. Search
# forward for 3 columns with a `GaussianNB` and `forced=[4]`. What is the search's `score_`?

# %% tags=["solution"]
from sklearn.naive_bayes import GaussianNB

wine = fslib.load_table("wine")
forced_score = fslib.SequentialSearch(GaussianNB(), 3, forced=[4]).fit(wine.X, wine.y).score_
print(f"{forced_score:.3f}")

# %% tags=["check"]
mark("search 2", forced_score)

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Set `size` to 1. Which strategies are then sure to reach the optimum?

# %% tags=["solution"]
for name in "forward", "backward":
    print(f"{name}: {fslib.SequentialSearch(model, 1, strategy=name, cv=folds).fit(X, y).score_:.4f}")
print("Any that starts forward, since its first step tries every single column. Backward search is not.")
