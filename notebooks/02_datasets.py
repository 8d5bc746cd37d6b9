# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Choosing datasets, designing the experiment
#
# **To learn what feature selection does in general, which few datasets should you test it on?**
#
# <!-- export: datasets-answer -->
#
# *Aims:* narrow a catalogue down to a varied sample, and run one step of the experiment by hand.
# *Prerequisites:* entropy, from [the theory chapter](theory.ipynb). *Time:* 45 minutes.

# %% tags=["parameters"]
from fslib.book import Cell, Dataset, FactorBins, RunName, Seed, Several, Strategy

catalogue: str = ""  # A CSV of OpenML's listing, or openml for today's; empty uses the recorded summary
max_features: Several = 1000  # The most columns that an eligible dataset has
max_instances: Several = 10000  # The most rows
max_classes: Several = 19  # The most classes
strategy: Strategy = "kmeans"  # How each factor is cut into bins
log: bool = True  # Whether rows and columns are cut on a log scale
bins: FactorBins = 2  # Bins for each factor
seed: Seed = 0  # Seeds the draw from each cell
cell: Cell = "0011"  # The cell to draw
run: RunName = "thesis"  # The run whose datasets are listed
example: Dataset = "wine"  # The dataset on which feature bins are varied

# %%
import pandas as pd

import fslib
from fslib.book import (
    count,
    dataset_names,
    describe,
    design,
    download_scores,
    download_table,
    examples,
    mark,
    of_classes,
    plots,
    say,
    series,
    show,
    when,
)

limits = {"max_features": max_features, "max_instances": max_instances, "max_classes": max_classes}
summary = design.catalogue_summary(catalogue, **limits, bins=bins, seed=seed)
scheme = summary["schemes"][design.scheme_name(strategy, log)]
chosen = design.cell_of(scheme, cell)
counts = design.cell_counts(summary["schemes"])

# %% [markdown]
# A method that shines on three favourite datasets proves little. Njoku's thesis {cite:p}`njoku2021`, which
# this book repeats, takes more care. It sorts a public catalogue into kinds of dataset, and tests on a few of
# every kind. This chapter follows those steps, because every later result rests on them.
#
# ## Which datasets are eligible
#
# The catalogue is OpenML's. The thesis keeps the classification tables that have no missing values, hold only
# numbers, and are small enough for its slowest methods. {numref}`fig-funnel` applies those rules in turn. It
# calls a row an *instance*, and a column a {term}`feature`.

# %%
funnel = pd.Series(summary["funnel"])
show(
    plots.funnel(funnel),
    "Each bar applies one more rule.",
    "A funnel of dataset counts after each eligibility rule.",
    name="funnel",
)
source = "the catalogue you gave" if catalogue else "OpenML's listing of December 2020"
published_bins = fslib.load_published("discretization").iloc[0]
say(
    f"Of the {funnel.iloc[0]:,} datasets in {source}, {funnel.iloc[-1]} pass. The thesis, with its own copy "
    f"of the catalogue, reports {published_bins['low_bin'] + published_bins['high_bin']}.",
)

# %% [markdown]
# Four *factors* describe each of them: the numbers of classes, features and instances, and the
# {term}`class balance`. The balance is the entropy of the class over its largest possible value. It is 1 when
# the classes are equally common, and nears 0 as one takes over:

# %% tags=["lesson"]
import fslib

for sick, healthy in (50, 50), (20, 80), (1, 99):
    balance = fslib.class_balance(["sick"] * sick + ["healthy"] * healthy)
    print(f"{sick} to {healthy}: {balance:.2f}")

# %% [markdown]
# {numref}`fig-factors` shows how the four factors are spread. A plain random sample would mostly hit the tall
# bars, and miss the rare kinds of table.

# %%
caption = "The four factors among the eligible datasets (the thesis's Figure 4.3)."
if summary["estimated_balance"]:
    estimated = count(summary["estimated_balance"], "dataset")
    caption += f" For {estimated} the balance is estimated from the largest and smallest class."
show(
    plots.factors(summary["histograms"]),
    caption,
    "Histograms of instances, features, classes and class balance.",
    name="factors",
)

# %% [markdown]
# ## Cutting the factors into bins
#
# So the thesis cuts each factor into "low" and "high". One combination is a {term}`design cell`, written as
# four digits for classes, features, instances and balance. The cell `0011` holds tables with two classes, few
# features, many instances and a good balance.
#
# Classes are cut into two (*binary*) and more (*multiclass*). For the other factors the cut is a choice.
# *Quantile* bins hold equally many datasets, *uniform* bins are equally wide, and *k-means* bins put the cut
# in the space between two clumps of datasets. Each can work on a plain or a log scale. A scheme is usable
# only if it leaves no cell empty, so look for a row without blanks in {numref}`fig-cells`.

# %%
show(
    plots.cells(counts),
    "Datasets in each cell under each scheme. A blank is an empty cell.",
    "A heat map of dataset counts by scheme and cell.",
    name="cells",
)

# %% [markdown]
# `counts` holds that figure's numbers, with a row for each scheme. Here is how many cells each leaves empty:

# %% tags=["lesson"]
empty = (counts == 0).sum(axis=1)
empty.to_frame("empty cells").T

# %%
full = list(empty.index[empty == 0])
say(
    when(
        full == ["kmeans, log"],
        "Only k-means on a log scale fills every cell, and that is the scheme that the thesis chose.",
        f"Schemes that fill every cell: {'; '.join(full) or 'none'}. The thesis chose k-means on a log "
        "scale.",
    )
)
say(
    f"With {bins} bins for each factor, even the best of the {len(counts)} ways to cut them leaves some "
    f"combination with {count(counts.min(axis=1).max(), 'dataset')}.",
    when(counts.min(axis=1).max() < 2, "So finer bins would need a larger catalogue."),
    export="bins-answer",
)
download_table(
    design.factor_bins(summary["schemes"]),
    "each scheme's bins, beside the counts in the thesis's Tables 4.2 to 4.6.",
    name="factor-bins",
)

# %% [markdown]
# ## Two datasets from each cell
#
# Two datasets are drawn from each cell, if it has two. To keep them unlike each other, the thesis plots the
# cell's members by features and instances, and takes one from each side of the diagonal, as in
# {numref}`fig-draw`.

# %%
if chosen["count"]:
    show(
        plots.cell_draw(chosen),
        f"Cell {cell}, with {count(chosen['count'], 'dataset')}, and the squares that our two draws came "
        "from (the thesis's Figure 4.4).",
        "A grid of dataset counts by features and instances, a diagonal, and a marker on each side.",
        name="draw",
    )
else:
    say(f"Cell {cell} is empty under this scheme, so there is nothing to draw.")
download_table(design.draws(scheme), "our own draw from every cell.", name="drawn-datasets")

# %% [markdown]
# ## The datasets of the study
#
# A fresh draw gives other datasets than the author's. To compare like with like, the rest of the book uses
# the author's list. It also uses the author's cuts between low and high, which differ a little from ours
# above. `load_scores` opens the stored results of that experiment, which we call a {term}`run`. Here is the
# range of its datasets.

# %% tags=["lesson"]
scores = fslib.load_scores(run)
shapes = scores.datasets[["n_instances", "n_features", "n_classes"]]
shapes.agg(["min", "median", "max"]).convert_dtypes()

# %%
scores = of_classes(scores)
download_scores("datasets-scores", scores, "these datasets with their scores")
cuts = design.cut_offs()
say(
    describe(scores),
    f"By the thesis's cuts, many features are {cuts['many columns']}, and many instances are "
    f"{cuts['many rows']}. A balanced table has {cuts['balanced']}.",
)
headers = {
    "cell": "cell", "n_classes": "classes", "n_features": "features", "n_instances": "instances",
    "class_balance": "balance", "class_entropy": "entropy", "dimensionality": "features / instances",
    "feature_correlation": "correlation",
}  # fmt: skip
listing = scores.datasets[list(headers)].rename(columns=headers)
listing.insert(
    5, "published balance", fslib.load_published("datasets").set_index("openml_id")["class_balance"]
)
download_table(
    listing.sort_values("cell").rename(index=dataset_names(scores)),
    "the datasets (the thesis's Table 4.7). † marks a stand-in. Correlation is the mean absolute "
    "correlation of two features within a class.",
    name="study-datasets",
)

# %% [markdown]
# ## The experiment
#
# Every dataset gets the same treatment, drawn in {numref}`fig-experiment`. A classifier is trained twice, on
# all the columns and on a selected few, and both are scored on rows that they did not see. The first is the
# {term}`baseline`.

# %%
show(
    plots.experiment(),
    "The thesis's design (its Figures 4.2 and 5.1). Each column's values are put in bins first, as the next "
    "section explains.",
    "Two flow charts: a dataset goes to a classifier with and without selection; features are binned, "
    "split, selected, fitted and scored.",
    name="experiment",
)

# %% [markdown]
# How many are "a few"? A table with $m$ columns is cut to $m^e$, where $e$ is the {term}`size exponent`. Of
# 100 columns, 0.5 keeps 10 and 0.9 keeps 63. Here is one such comparison by {term}`cross-validation`, on a
# table of wines. The study repeats it for every dataset, method, size and classifier.

# %% tags=["lesson"]
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

X, y = load_wine(return_X_y=True)
k = round(X.shape[1] ** 0.5)
selecting = make_pipeline(fslib.JMI(k), GaussianNB())

before = cross_val_score(GaussianNB(), X, y, cv=10).mean()
after = cross_val_score(selecting, X, y, cv=10).mean()
print(f"all {X.shape[1]} columns: {before:.3%}, and {k} of them: {after:.3%}")
print(f"a difference of {100 * (after - before):+.2f} points")
print(f"a change of {after / before - 1:+.2%}")

# %% [markdown]
# The last two lines are the book's two ways to report a result. A difference in {term}`points` is a
# subtraction. A {term}`change`, which the thesis uses, is relative to the baseline. The two part ways when
# that is low: from 50% to 45% is −5 points, but a change of −10%.

# %%
factors = {
    "dataset": scores.datasets,
    "method": scores.methods,
    "size": scores.sizes,
    "classifier": scores.classifiers,
}
say(
    f"This run holds {len(scores.table):,} such comparisons: "
    f"{' × '.join(count(len(levels), name) for name, levels in factors.items())}. Its size exponents are "
    f"{series(scores.exponents)}.",
)

# %% [markdown]
# ## Binning the features
#
# One more choice hides in the design. Most of the methods count values, so the thesis first cuts every column
# into ten bins of equal width, or fewer on a tiny table. Too few bins blur a column. Too many leave so few
# rows in each that even pure noise seems to tell the class:

# %% tags=["lesson"]
import numpy as np

noise = np.random.default_rng(seed).random((len(y), 1))
for n_bins in 2, 10, 80:
    bits = fslib.mutual_information(fslib.discretize(noise, n_bins), y)
    print(f"{n_bins} bins: {bits:.2f} of the class's {fslib.entropy(y):.2f} bits")

# %% [markdown]
# So the number of bins can change which columns win. {numref}`fig-binning` shows how much.

# %%
data = fslib.load_table(example)
agreement = examples.bin_agreement(data)
show(
    plots.binning(agreement),
    f"How alike each method's ranking of the columns of {data.name} stays to its ranking at ten bins. 1 is "
    "the same order, and 0 is an unrelated one.",
    "Rank correlation against the number of bins, with a line for each method.",
    name="binning",
)
worst = agreement.min()
say(
    when(
        worst.min() < 0.5 < 0.7 < agreement.loc[5:20].min(axis=None),
        "From 5 to 20 bins the rankings stay much alike. Further out they need not: with "
        f"{agreement[worst.idxmin()].idxmin()} bins, the correlation for {series([worst.idxmin()])} falls to "
        f"{worst.min():.2f}. So the number of bins is part of a method, and our results hold for ten.",
        f"The lowest correlation is {worst.min():.2f}.",
    )
)

# %% [markdown]
# ## Take-away
#
# Drawing from every cell buys variety with few datasets. It does not give a random sample: a rare kind of
# table weighs as much as a common one. So read the book's averages as "over varied tables", and not as "on
# the typical table". The design follows Jain's steps for evaluating a system {cite:p}`jain1991`.

# %%
sizes = counts.loc[design.scheme_name(strategy, log)]
say(
    f"Sort the candidates into kinds, and take a few of each. Of {funnel.iloc[0]:,} public datasets, "
    f"{funnel.iloc[-1]} are usable, and their size, width, classes and balance sort them into {len(sizes)} "
    "kinds.",
    when(
        sizes.max() > 10 * sizes.min() > 0,
        f"Those are very unequal, with from {sizes.min()} to {sizes.max()} datasets each. Taking two of each "
        "kind, as the thesis does, therefore gives a sample that is varied, but not typical.",
        f"They hold from {sizes.min()} to {sizes.max()} datasets each.",
    ),
    export="datasets-answer",
)

# %% [markdown]
# ## Quiz and exercises
#
# 1. Why do quantile bins come out the same with and without logs?
# 2. Why is it a leak to fit the feature bins before splitting?

# %% [markdown] tags=["solution"]
# 1. Quantiles depend only on order, and a logarithm keeps the order.
# 2. The edges then depend on the test rows' smallest and largest values. No labels are involved, so it is a
#    mild leak; [the audit](audit.ipynb#leakage) measures it.

# %% [markdown] tags=["exercise"]
# **By hand.** A dataset has classes of 75, 20 and 5 rows. What is its class balance, to two decimals?

# %% tags=["solution"]
shares = np.array([0.75, 0.2, 0.05])
balance = -(shares * np.log2(shares)).sum() / np.log2(3)
print(f"{balance:.3f}")

# %% tags=["check"]
mark("datasets 1", balance)

# %% [markdown] tags=["exercise"]
# **In code.** Which of the thesis's cells does `fslib.load_table("digits")` belong to? `fslib.design_cell`
# takes the classes, features, instances and balance.

# %% tags=["solution"]
digits = fslib.load_table("digits")
n, m = digits.X.shape
digits_cell = fslib.design_cell(len(digits.classes), m, n, fslib.class_balance(digits.y))
print(digits_cell)

# %% tags=["check"]
mark("datasets 2", digits_cell)

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Set `strategy` to `uniform` and `log` to false. How many cells could still give two
# datasets, and why?

# %% tags=["solution"]
print((counts.loc["uniform"] >= 2).sum(), "of", counts.shape[1])
print("Sizes are skewed, so the upper half of their range holds few datasets.")
