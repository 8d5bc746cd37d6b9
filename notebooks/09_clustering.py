# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Selection by feature clustering
#
# **Does the clustering method of Vandana and Chikkamannur work, and is it better than what we had?**
#
# <!-- export: clustering-answer -->
#
# *Aims:* follow the method step by step, read a confusion matrix, and compare methods at equal size.
# *Prerequisites:* {term}`mutual information` and mRMR, from [the theory chapter](theory.ipynb). *Time:* 45
# minutes.

# %% tags=["parameters"]
from fslib.book import Classifier, Dataset, Datasets, Probability, RunName

run: RunName = "clustering"  # The run to analyse
datasets: Datasets = []  # Only these datasets; any that the run lacks are run now
classifiers: list[Classifier] = []  # Only these classifiers; any that the run lacks are run now
exponents: list[Probability] = []  # Other sizes, as powers of the columns; these repeat the experiment
example: Dataset = "wine"  # The dataset on which the method is shown
alpha: Probability = 0.05  # The significance level

# %%
import fslib
from fslib.book import (
    against_zero,
    attempt,
    count,
    dataset_names,
    describe,
    download_scores,
    download_table,
    examples,
    label,
    mark,
    measures,
    of_classes,
    plots,
    say,
    series,
    show,
    table,
    under,
    when,
)

# %% [markdown]
# This book's second paper, by {cite:t}`vandana`, proposes a new method and reports good scores for it. We
# build the method, compare our scores with the printed ones, and then add what the paper lacks: something to
# compare it with.
#
# ## The method
#
# The idea is to grow one cluster $S$ of columns that are close to the class $C$, and far from each other. Two
# numbers measure that. A candidate $f$'s **relevance** is its mutual information with the class, $I(f;C)$.
# Its **redundancy** with a member $s$ is the share of that member's information that it has too,
# $I(s;f) / H(s)$, where $H$ is {term}`entropy`.

# %%
X, y = examples.search_table(fslib.load_table(example), 14, seed=0)
say(f"Here X holds {X.shape[1]} columns of {example}, and y their classes.")

# %% tags=["lesson"]
import pandas as pd

import fslib

codes = pd.DataFrame(fslib.discretize(X), columns=X.columns)
relevance = codes.apply(fslib.mutual_information, y=y)
relevance.nlargest(3).round(2).to_frame("bits about the class")

# %% [markdown]
# Taking the most relevant columns may take the same information several times. In {numref}`fig-redundancy`,
# the stronger a square off the diagonal, the more that pair overlaps.

# %% tags=["lesson"]
shares = {}
for member in codes:
    shared = codes.apply(fslib.mutual_information, y=codes[member])
    shares[member] = shared / fslib.entropy(codes[member])
redundancy = pd.DataFrame(shares).T.fillna(0)  # a row for each member

# %%
show(
    plots.relevance_and_redundancy(relevance, redundancy),
    f"For {example}: each column's relevance in bits (left), and the redundancy of each candidate with each "
    "member (right, a row for each member).",
    "A column of relevance values beside a square heat map of redundancy.",
    name="redundancy",
)

# %% [markdown]
# The paper adds, or *merges*, one column at a time, and defines three sums. $S_b$ is the members' total
# relevance. $S(f)$ is a candidate's total redundancy with the members. $S_w$ is the redundancy already inside
# the cluster: the sum of each member's $S(f)$ when it was added. It does not print the rule that combines
# them, so **what follows is our reading**. Start from the most relevant column, and then add the $f$ with the
# most relevance for its redundancy, where $|S|$ is the number of members:
#
# $$J(f) = \frac{S_b + I(f;C)}{|S| + S_w + S(f)}$$
#
# The paper gives no stopping rule either. Ours stops before $J$ falls to half of its value at the second
# pick. mRMR weighs the same two things by subtracting, so compare their picks:

# %% tags=["lesson"]
clustered = fslib.FeatureClustering().fit(X, y).order_
print("clustering:", *X.columns[clustered], sep="\n  ")
print("mRMR:", *X.columns[fslib.MRMR(len(clustered)).fit(X, y).order_], sep="\n  ")

# %%
fitted = fslib.FeatureClustering(X.shape[1]).fit(X, y)
order = list(X.columns[fitted.order_])
say(
    when(
        set(order[: len(clustered)]) == set(relevance.nlargest(len(clustered)).index),
        "Here the method ends up with simply the most relevant columns. Dividing by redundancy is a mild "
        "penalty, where mRMR's subtraction reaches further down for columns that overlap less.",
    )
)
merges = pd.DataFrame(
    {"I(f; C)": relevance[order], "S(f)": [redundancy.loc[order[:at], f].sum() for at, f in enumerate(order)]}
)
merges[["Sb before", "Sw before"]] = merges.cumsum().shift(fill_value=0).to_numpy()
download_table(
    merges.assign(
        J=fitted.scores_[fitted.order_], kept=[at < len(clustered) for at in range(len(order))]
    ).rename_axis("merged"),
    "every merge, in order. From the second row on, you can check J against the formula.",
    name="merges",
)

# %% [markdown]
# ## Four measures, worked through
#
# The paper scores a classifier by four measures, and three come from its **confusion matrix**, which counts
# the test rows by true and predicted class. For one class, **precision** is the share of rows predicted to be
# in it that are. **Recall** is the share of its rows that were found. The **F-measure** is their harmonic
# mean. The fourth, **ROC area**, is the chance that a row of the class is scored above a row outside it. We
# average each over the classes.
#
# We ran the method on the paper's datasets, with its two classifiers: naive Bayes (NB) and a decision tree.
# It gives neither its subset sizes nor how it tested, so those are our own. In place of the stopping rule we
# use fixed {term}`sizes <size exponent>`, by default from the square root of the columns up.
# {numref}`fig-confusions` has the matrices.

# %% tags=["lesson"]
sizes = {"exponents": exponents} if exponents else {}
scores = fslib.load_scores(run, datasets, classifiers=classifiers, settings=sizes)
method = "clustering" if "clustering" in scores.methods else scores.methods[0]
deepest = scores.table["exponent"].min()  # the smallest size

# %%
scores = of_classes(scores)
download_scores("clustering-scores", scores)
say(describe(scores))
names = dataset_names(scores)
if method != "clustering":
    say(f"This run does not include feature clustering, so what follows is about {label(method)}.")
folds = scores.run.results.query("method == @method and exponent == @deepest")
show(
    plots.confusions(scores, folds),
    f"Confusion matrices for {label(method)} at the smallest size. Shade is the share of the true class; a "
    f"good matrix is shaded only on its diagonal. {under(scores)}",
    "A grid of confusion matrices by dataset and classifier.",
    name="confusions",
)

# %% [markdown]
# Here are the first three measures for one of those matrices. A run stores a matrix for each fold, so we add
# them up.

# %% tags=["lesson"]
import numpy as np

key = scores.datasets["n_classes"].idxmin()
chosen = scores.run.results.query("dataset == @key and method == @method and exponent == @deepest")
chosen = chosen[chosen["classifier"] == scores.classifiers[0]]
n_classes = int(scores.datasets.loc[key, "n_classes"])
counts = np.sum(chosen["confusion"].to_list(), axis=0).reshape(n_classes, n_classes)
print(scores.datasets.loc[key, "name"], "with", scores.classifiers[0], "- true classes by predicted:")
print(counts)

hits = counts[0, 0]
predicted = counts[:, 0].sum()
actual = counts[0].sum()
f_measure = 2 * hits / (predicted + actual)
print(f"class 0: precision {hits}/{predicted}, recall {hits}/{actual}, F {f_measure:.2f}")

# %% [markdown]
# ## Beside the paper's Table 2
#
# {numref}`table-beside-the-paper` sets those four measures beside the printed ones.

# %%
keys = ["dataset", "classifier"]
printed = measures.with_f_ceiling(fslib.load_published("clustering")).set_index(keys)
ours = (
    measures.by_cell(scores)
    .query("method == @method and exponent == @deepest")
    .set_index(keys)[measures.MEASURES]
)
theirs = (printed if method == "clustering" else printed.iloc[:0]).reindex(ours.index)
beside = ours.join(theirs[[*measures.MEASURES, "impossible"]].add_prefix("published "))
cells = ours.map("{:.2f}".format) + theirs[measures.MEASURES].map(
    lambda value: f" ({value:.2f})" if value >= 0 else ""
)
table(
    cells.set_axis(["precision", "recall", "F-measure", "ROC area"], axis=1).rename(
        index=names, level="dataset"
    ),
    f"Ours at the smallest size, with the published value in brackets. {under(scores)}",
    name="beside-the-paper",
    data=beside.rename(index=names, level="dataset"),
)
distances = (ours - theirs[measures.MEASURES]).abs().stack().dropna()
nearness = (
    f"Of our {len(distances)} scores, {(distances <= 0.05).sum()} are within 0.05 of the paper's."
    if len(distances)
    else ""
)
nearness = when((distances > 0.05).mean() > 0.5, f"We could not repeat its figures. {nearness}", nearness)
say(nearness or "Nothing in this run has a published counterpart.")

# %% [markdown]
# With the rule, the sizes and the testing all our own, a difference here need not be an error of the paper's.
# But some of its rows contradict themselves, as [the scorecard](scorecard.ipynb#the-second-papers-claims)
# shows.
#
# ## The missing comparison
#
# A score alone says how easy the dataset is. To learn whether the method is any good, we need rivals at the
# same size, random subsets, and no selection. The rivals are CMIM, mRMR, and the Laplacian score, which does
# not look at the labels. These are the {term}`points` that each gains over all columns, as a mean over sizes
# and classifiers:

# %% tags=["lesson"]
gains = scores.by_dataset().rename(index=scores.datasets["name"])
gains.round(1)

# %% [markdown]
# So this is how far feature clustering is ahead of each rival, and on how many datasets:

# %% tags=["lesson"]
if "clustering" in gains:
    ahead = gains.rsub(gains["clustering"], axis=0).drop(columns="clustering")
    summary = {"mean": ahead.mean(), "median": ahead.median(), "datasets won": (ahead > 0).sum()}
    print(pd.DataFrame(summary).round(1))

# %% [markdown]
# {numref}`fig-rivals` shows the same results size by size.

# %%
show(
    plots.rivals(scores),
    f"Every method at equal size. Each dataset has its own scale. {under(scores)}",
    "Score against subset size for each method, dataset and classifier.",
    name="rivals",
)
means = gains.mean()
over_random = gains[method] - gains.get("random", 0)
lead = {name: means[method] - means.get(name, float("nan")) for name in ("random", "mrmr", "cmim")}
standing = when(
    method == "clustering" and lead["random"] > 3 and -1.5 < lead["mrmr"] <= 0 and -1.5 < lead["cmim"] <= 0,
    "In our reading, the method works, but it is no advance. It beats a random choice of columns on "
    f"{(over_random > 0).sum()} of {count(len(gains), 'dataset')}, by a median of {over_random.median():.1f} "
    "points, and on average does a little worse than the older methods mRMR and CMIM.",
    f"Over {count(len(gains), 'dataset')}, the order by mean gain is "
    f"{series(means.sort_values(ascending=False).index)}.",
)
if 2 / 2 ** len(gains) >= alpha:
    standing += " So few datasets cannot prove any of that: even winning on all of them could be luck."
say(standing)
with attempt("A test"):
    rivals = scores.by_dataset().assign(none=0.0)
    tests = against_zero(rivals.drop(columns=method).rsub(rivals[method], axis=0), alpha)
    download_table(
        tests,
        f"the lead of {label(method)} over each rival, in points. {under(scores)}",
        name="clustering-lead",
    )

# %% [markdown]
# ## Getting the data
#
# To run this experiment yourself, `fslib fetch --datasets clustering --data-dir DIR` gets four of the
# datasets from OpenML. It has no copy of colon that we know to be the same. That is the gene expression data
# of {cite:t}`alon1999`, which the R package `datamicroarray` carries as `alon`. Save it in that folder as
# `colon.csv.gz`, with a header and the class last.
#
# ## Take-away
#
# When a paper reports a new method alone, ask what a random subset and the nearest older method would have
# scored.

# %%
say(standing, nearness, export="clustering-answer")

# %% [markdown]
# ## Quiz and exercises
#
# 1. Why is the redundancy matrix not symmetric?
# 2. Which of the four measures can change while the confusion matrix stays the same?

# %% [markdown] tags=["solution"]
# 1. It divides by the entropy of the member, and not of the candidate.
# 2. ROC area, which depends on the confidence of predictions and not only on their class.

# %% [markdown] tags=["exercise"]
# **By hand.** Of 20 sick patients a test finds 10, and it also flags 15 of 80 healthy ones. What is the
# F-measure, averaged over the two classes?

# %% tags=["solution"]
sick, healthy = 2 * 10 / (25 + 20), 2 * 65 / (75 + 80)
mean_f = (sick + healthy) / 2
print(f"{mean_f:.3f}")

# %% tags=["check"]
mark("clustering 1", mean_f)

# %% [markdown] tags=["exercise"]
# **In code.** Bin the columns of `fslib.load_table("iris")`, take the most relevant, and compute $J$ for
# every other. What is the largest?

# %% tags=["solution"]
iris = fslib.load_table("iris")
binned = pd.DataFrame(fslib.discretize(iris.X))
about_class = binned.apply(fslib.mutual_information, y=iris.y)
first = about_class.idxmax()
shared = binned.apply(fslib.mutual_information, y=binned[first]) / fslib.entropy(binned[first])
largest = ((about_class[first] + about_class) / (1 + shared)).drop(first).max()
print(f"{largest:.3f}")

# %% tags=["check"]
mark("clustering 2", largest)

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Set `example` to `breast-cancer`, where radius, perimeter and area measure nearly
# the same thing. What happens to the heat map, and how soon does the method take a second of them?

# %% tags=["solution"]
X_cancer, y_cancer = examples.search_table(fslib.load_table("breast-cancer"), 14, seed=0)
print("They form strong squares off the diagonal. The order is:")
print(*X_cancer.columns[fslib.FeatureClustering(6).fit(X_cancer, y_cancer).order_], sep=", ")
