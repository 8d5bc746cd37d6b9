# %% [markdown]
# # Selection by feature clustering
#
# **Does the clustering method of Vandana and Chikkamannur work, and is it better than what we had?**
#
# <!-- export: clustering-answer -->
#
# *Aims:* follow the method step by step, read a confusion matrix, and compare methods at equal size.
# *Prerequisites:* mutual information and mRMR, from [the theory chapter](theory.ipynb). *Time:* 45 minutes.

# %% tags=["parameters"]
from fslib.chapter.options import Classifier, Dataset, Datasets, Probability, RunName

run: RunName = "clustering"  # The run to analyse
datasets: Datasets = []  # Only these datasets; any that the run lacks are run now
classifiers: list[Classifier] = []  # Only these classifiers; any that the run lacks are run now
exponents: list[Probability] = []  # Other sizes, as powers of the columns; these repeat the experiment
example: Dataset = "wine"  # The dataset on which the method is shown
alpha: Probability = 0.05  # The significance level

# %%
import numpy as np
import pandas as pd

import fslib
from fslib.analysis import metrics, paired
from fslib.analysis.figures import heatmap, look, panels, shared_legend
from fslib.analysis.names import count, label, literal, series
from fslib.analysis.scores import pooled_confusion
from fslib.chapter import examples
from fslib.chapter.display import attempt, check, say, show, table
from fslib.chapter.runs import dataset_names, describe, of_classes, open_scores
from fslib.data.published import published

changes = {"exponents": exponents} if exponents else {}
scores = of_classes(open_scores(run, datasets, classifiers=classifiers, settings=changes))

# %% [markdown]
# ## The method
#
# [The paper](bibliography.md) treats each feature as a cluster of one, and merges them one at a time into a
# selected cluster $S$. A good cluster is close to the class $C$, and its members are far from each other.
# Two quantities measure that. **Relevance** is $I(f;C)$. **Redundancy** is the share of a member $s$'s
# information that a candidate $f$ also has, $I(s;f) / H(s)$.

# %%
X, y = examples.search_table(fslib.load_table(example), 14, seed=0)
codes = pd.DataFrame(fslib.discretize(X), columns=X.columns)
relevance = codes.apply(fslib.mutual_information, y=y)
redundancy = pd.DataFrame(
    {s: codes.apply(fslib.mutual_information, y=codes[s]) / (fslib.entropy(codes[s]) or 1) for s in codes}
).T
figure, (left, right) = panels(1, 2, 4.6, width_ratios=[1, 9])
heatmap(left, relevance.to_frame("I(f; C)"), "bits", cbar=False, cmap="Greens", vmin=0)
heatmap(right, redundancy, "I(s; f) / H(s)", None, vmin=0, vmax=1, yticklabels=False)
right.set_xlabel("candidate f")
show(
    figure,
    f"For {example}: each feature's relevance in bits (left), and the redundancy of each candidate with "
    "each member (right, a row for each member).",
    "A column of relevance values beside a square heat map of redundancy.",
)

# %% [markdown]
# The paper defines the sums $S_b = \sum_{s \in S} I(s;C)$ and $S(f)$, the total redundancy of $f$ with $S$.
# A third, $S_w$, accumulates the $S(f)$ of each merge. It does not print the rule that combines them.
# **What follows is our reading.** Start from the most relevant feature, and then merge the $f$ that
# maximises
#
# $$J(f) = \frac{S_b + I(f;C)}{|S| + S_w + S(f)}$$
#
# The paper gives no stopping rule either. Asked for no particular size, fslib stops before $J$ falls to
# half of its value at the second pick.

# %%
fitted = fslib.FeatureClustering(X.shape[1]).fit(X, y)
order, kept = list(X.columns[fitted.order_]), len(fslib.FeatureClustering().fit(X, y).order_)
merges = pd.DataFrame(
    {"I(f; C)": relevance[order], "S(f)": [redundancy.loc[order[:at], f].sum() for at, f in enumerate(order)]}
)
merges = merges.assign(
    **{
        "Sb before": merges["I(f; C)"].cumsum().shift(fill_value=0),
        "Sw before": merges["S(f)"].cumsum().shift(fill_value=0),
    }
)
merges = merges.assign(J=fitted.scores_[fitted.order_], kept=np.arange(len(order)) < kept)
table(
    merges.rename_axis("merged"),
    "Every merge, in order. From the second row on, you can check J against the formula.",
    ".3f",
)
say(
    f"The rule keeps {kept} of {X.shape[1]} features. mRMR's first {kept} share "
    f"{len(set(order[:kept]) & set(X.columns[fslib.MRMR(kept).fit(X, y).order_]))} of them."
)

# %% [markdown]
# ## Four measures, worked through
#
# A **confusion matrix** counts the test rows by true and predicted class. For one class, **precision** is
# the share of rows predicted to be in it that are, and **recall** is the share of its rows that were found.
# The **F-measure** is their harmonic mean. **ROC area** uses the classifier's confidence: it is the chance
# that a row of the class is scored above a row outside it. We average each over the classes.
#
# The paper gives neither its subset sizes nor its validation scheme, so we use our own.

# %%
say(describe(scores))
names, exponent = dataset_names(scores), scores.exponents[0]
method = "clustering" if "clustering" in scores.methods else scores.methods[0]
if method != "clustering":
    say(f"This run does not include feature clustering, so what follows is about {label(method)}.")
folds = scores.run.results.query("method == @method and exponent == @exponent")
shown = scores.datasets.index[:6]
figure, axes = panels(len(scores.classifiers), len(shown), 1.9)
for row, classifier in zip(axes.reshape(-1, len(shown)), scores.classifiers, strict=True):
    for ax, key in zip(row, shown, strict=True):
        counts = pooled_confusion(folds.query("dataset == @key and classifier == @classifier"))
        numbers = {"annot": counts, "fmt": "d"} if len(counts) <= 4 else {"annot": False}
        heatmap(
            ax,
            pd.DataFrame(counts / counts.sum(axis=1, keepdims=True)),
            "",
            cbar=False,
            vmin=0,
            vmax=1,
            square=True,
            **numbers,
        )
        ax.set_title(literal(f"{names[key][:18]}\n{label(classifier)}"), size=8)
figure.supxlabel("predicted class", fontsize="medium")
figure.supylabel("true class", fontsize="medium")
show(
    figure,
    f"Confusion matrices for {label(method)} at exponent {exponent}, pooled over folds. Shade is the share "
    "of the true class; a good matrix is dark only on its diagonal.",
    "A grid of confusion matrices by dataset and classifier.",
)
counts = pooled_confusion(
    folds[(folds["dataset"] == shown[0]) & (folds["classifier"] == scores.classifiers[0])]
)
hits, predicted, actual = counts[0, 0], counts[:, 0].sum(), counts[0].sum()
say(
    f"Take class 0 of the first matrix. It has {actual} rows, {predicted} were predicted to be in it, and "
    f"{hits} are both.",
    f"Precision is {hits}/{predicted} = {hits / max(predicted, 1):.2f}, recall is {hits}/{actual} = "
    f"{hits / actual:.2f},",
    f"and F is 2 × {hits}/({predicted} + {actual}) = {2 * hits / (predicted + actual):.2f}.",
)

# %% [markdown]
# ## Beside the paper's Table 2

# %%
everything = metrics.measures(scores)
printed = metrics.with_f_ceiling(published("clustering")).set_index(["dataset", "classifier"])
ours = everything.query("method == @method and exponent == @exponent").set_index(["dataset", "classifier"])
theirs = (printed if method == "clustering" else printed.iloc[:0]).reindex(ours.index)
beside = pd.DataFrame({"kept": ours["n_selected"].round().astype(int)})
for name, title in zip(metrics.MEASURES, ["precision", "recall", "F-measure", "ROC area"], strict=True):
    beside[title] = [
        f"{a:.3f}" + ("" if np.isnan(b) else f" ({b:.3f})")
        for a, b in zip(ours[name], theirs[name], strict=True)
    ]
beside["published row"] = theirs["impossible"].map({True: "impossible", False: "consistent"})
table(
    beside.rename(index=names, level="dataset"),
    "Ours, with the published value in brackets. An impossible row has an F above the mean of its "
    "precision and recall.",
)
gaps = (ours[metrics.MEASURES] - theirs[metrics.MEASURES]).abs().stack().dropna()
nearness = (
    f"Our values are {gaps.mean():.2f} from the published ones on average, and {(gaps <= 0.05).sum()} of "
    f"{len(gaps)} are within 0.05."
    if len(gaps)
    else ""
)
say(nearness or "Nothing in this run has a published counterpart.")

# %% [markdown]
# With the rule, the sizes and the validation all our own, a gap here need not be an error of the paper's.
# [The scorecard](scorecard.ipynb) shows the arithmetic behind "impossible".
#
# ## The missing comparison
#
# The paper reports its method alone. To learn whether it is any good, we need rivals at the same size, random
# subsets, and no selection.

# %%
figure, axes = panels(len(scores.classifiers), len(shown), 2.3, sharex=True, sharey="col")
for row, classifier in zip(axes.reshape(-1, len(shown)), scores.classifiers, strict=True):
    for ax, key in zip(row, shown, strict=True):
        rows = scores.only(dataset=key, classifier=classifier).table
        for name in scores.methods:
            ax.plot(100 * rows[rows["method"] == name].set_index("exponent")["score"], **look(name))
        ax.axhline(
            100 * rows["baseline"].iloc[0], color="black", linestyle="--", linewidth=1, label=label("none")
        )
        ax.set_title(literal(f"{names[key][:18]}\n{label(classifier)}"), size=8)
figure.supxlabel("size exponent e, for $m^e$ of $m$ features", fontsize="medium")
figure.supylabel(f"{label(scores.metric)} (%)", fontsize="medium")
shared_legend(figure)
show(
    figure,
    "Every method at equal size. Each dataset has its own scale.",
    "Score against subset size for each method, dataset and classifier.",
)
wide = scores.by_dataset().assign(none=0.0)
ranks = paired.mean_ranks(wide)
table(
    wide.drop(columns="none").rename(index=names),
    "Points gained over all features, as a mean over sizes and classifiers.",
    "+.1f",
)
standing = f"Over {count(len(wide), 'dataset')}, the order by mean rank is {series(ranks.index)}."
with attempt("A test"):
    tests = paired.against_zero(wide.drop(columns=method).rsub(wide[method], axis=0), alpha)
    table(
        tests.rename(columns={"mean": "mean (points)", "low": "from", "high": "to"}),
        f"The lead of {label(method)} over each rival.",
    )
    standing += (
        f" By a paired test, {label(method)} differs from "
        f"{series(tests.index[tests['verdict'] != 'not different'], 'none of the others')}."
    )
    if 2 / 2 ** len(wide) >= alpha:
        standing += f" With so few datasets, even a clean sweep could not reach significance at {alpha}."
say(standing)

# %% [markdown]
# ## Getting the data
#
# `fslib fetch --datasets clustering --data-dir DIR` gets ionosphere, optdigits and sonar from OpenML, and
# joins OpenML's six `mfeat` tables into multiple-features. OpenML has no copy of colon that we know to be
# the same. It is the gene expression data of [Alon and others](bibliography.md), which the R package
# `datamicroarray` carries as `alon`. Save it in that folder as `colon.csv.gz`, with a header and the class
# last.
#
# ## Take-away
#
# A score without a baseline says how easy the dataset is, and nothing about the method.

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
# **By hand.** Of 40 sick patients a test finds 30, and it also flags 20 of 60 healthy ones. What is the
# F-measure, averaged over the two classes?

# %% tags=["solution"]
sick, healthy = 2 * 30 / (50 + 40), 2 * 40 / (50 + 60)
mean_f = (sick + healthy) / 2
print(f"{mean_f:.3f}")

# %% tags=["check"]
check(mean_f, metrics.from_confusion(np.array([[30, 10], [20, 40]]))["f_measure"])

# %% [markdown] tags=["exercise"]
# **In code.** Use `relevance` and `redundancy` to compute $J$ for every candidate after the first pick.
# What is the largest?

# %% tags=["solution"]
first = order[0]
largest = ((relevance[first] + relevance) / (1 + redundancy.loc[first])).drop(first).max()
print(f"{largest:.3f}")

# %% tags=["check"]
check(largest, fitted.scores_[fitted.order_[1]])

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Set `example` to `breast-cancer`, where radius, perimeter and area measure nearly
# the same thing. What happens to the heat map, and how soon does the method take a second of them?

# %% tags=["solution"]
X_cancer, y_cancer = examples.search_table(fslib.load_table("breast-cancer"), 14, seed=0)
say(
    "They form dark squares off the diagonal. The order is "
    f"{series(X_cancer.columns[fslib.FeatureClustering(6).fit(X_cancer, y_cancer).order_])}."
)
