# %% [markdown]
# # Choosing datasets, designing the experiment
#
# **How do you pick a few datasets that stand for thousands?**
#
# <!-- export: datasets-answer -->
#
# *Aims:* filter a catalogue, turn it into a factorial design, and see what binning does.
# *Prerequisites:* entropy, from [the theory chapter](theory.ipynb). *Time:* 45 minutes.

# %% tags=["parameters"]
from fslib.chapter.options import Cell, Dataset, FactorBins, RunName, Seed, Several, Strategy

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
import numpy as np
import pandas as pd
from scipy.stats import spearmanr

import fslib
from fslib.analysis.figures import ACCENT, INK, flow_chart, heatmap, look, panels
from fslib.analysis.names import count, literal, series
from fslib.chapter.display import check, say, show, table
from fslib.chapter.runs import dataset_names, describe, of_classes, open_scores
from fslib.data.catalogue import summary_for
from fslib.data.known import known
from fslib.data.meta import class_balance, design_cell
from fslib.data.published import published
from fslib.errors import unknown
from fslib.evaluation.encoding import encode

limits = {"max_features": max_features, "max_instances": max_instances, "max_classes": max_classes}
summary = summary_for(catalogue, {**limits, "bins": bins, "seed": seed})
scheme = next(each for each in summary["schemes"] if (each["strategy"], each["log"]) == (strategy, log))
if cell not in scheme["cells"]:
    raise unknown("cell", cell, scheme["cells"])
scores = of_classes(open_scores(run))

# %% [markdown]
# ## Which datasets are eligible
#
# [The thesis](bibliography.md) starts from OpenML's catalogue. It keeps classification tables that are
# complete, numeric, and small enough for its slowest methods. OpenML counts the target as a column.

# %%
funnel = pd.Series(summary["funnel"])
figure, [ax] = panels(height=2.5)
ax.bar_label(ax.barh(funnel.index, funnel, color=INK), fmt="{:,.0f}", padding=3)
ax.set(xlabel="datasets left", ylim=(len(funnel) - 0.5, -0.5))
show(figure, "Each bar applies one more rule.", "A funnel of dataset counts after each eligibility rule.")
source = "the catalogue you gave" if catalogue else "a recorded summary of OpenML's listing of December 2020"
say(
    f"From {source} (hash {summary['sha256'][:8]}), {funnel.iloc[-1]} of {funnel.iloc[0]:,} datasets pass. "
    "The thesis,",
    "on its own copy of the catalogue, reports "
    f"{published('discretization').iloc[0][['low_bin', 'high_bin']].sum()}.",
)

# %% [markdown]
# Four factors describe a dataset: its classes, features, instances, and **class balance**. The balance is
# the entropy of the class over its largest possible value, so it is 1 for classes of equal size. With $c$
# classes of sizes $n_i$:
#
# $$\text{balance} = -\frac{1}{\log c} \sum_{i=1}^{c} \frac{n_i}{n} \log \frac{n_i}{n}$$

# %%
figure, axes = panels(2, 2, 2.1)
for ax, (name, histogram) in zip(axes, summary["histograms"].items(), strict=True):
    ax.stairs(histogram["counts"], histogram["edges"], fill=True, color=INK)
    ax.set(xlabel=name, ylabel="datasets", xscale="log" if name in ("instances", "features") else "linear")
show(
    figure,
    "The four factors among eligible datasets (thesis Figure 4.3). Two of them need a log axis.",
    "Histograms of instances, features, classes and class balance.",
)
if summary["estimated_balance"]:
    say(
        "The listing lacks the class entropy of "
        f"{count(summary['estimated_balance'], 'multiclass dataset')}.",
        "Their balance is estimated from the largest and smallest class, with the others taken to be equal.",
    )

# %% [markdown]
# ## Cutting the factors into bins
#
# Classes are cut into binary and multiclass. For the other three factors there is a choice. **Quantile** bins
# hold equally many datasets, **uniform** bins are equally wide, and **k-means** bins follow the clumps. Sizes
# can also be cut on a log scale.

# %%
printed = published("discretization").set_index(["strategy", "log", "factor"])
rows = []
for each in summary["schemes"]:
    for factor, ranges in each["bins"].items():
        theirs = printed.loc[each["strategy"], each["log"], factor]
        rows.append(
            {
                "strategy": each["strategy"],
                "log": each["log"],
                "factor": factor,
                "our bins": " | ".join(f"{part['min']:.4g} to {part['max']:.4g}" for part in ranges),
                "our counts": " | ".join(str(part["size"]) for part in ranges),
                "published counts": f"{theirs['low_bin']} | {theirs['high_bin']} (Table {theirs['table']})",
            }
        )
table(
    pd.DataFrame(rows), "Each scheme's bins and the datasets in them, beside the thesis's Tables 4.2 to 4.6."
)

# %% [markdown]
# A **design cell** is one combination of bins. Its four digits stand for multiclass, features, instances and
# balance, so `0011` is binary, narrow, long and balanced. A scheme is only usable if every cell has datasets.

# %%
counts = pd.DataFrame(
    {
        each["strategy"] + ", log" * each["log"]: {name: c["count"] for name, c in each["cells"].items()}
        for each in summary["schemes"]
    }
).T
figure, [ax] = panels(height=2.8)
heatmap(ax, counts.where(counts > 0), "datasets", 0 if bins == 2 else None)
ax.set_xlabel("design cell")
show(
    figure,
    "Datasets in each cell under each scheme. A blank is an empty cell.",
    "A heat map of dataset counts by scheme and cell.",
)
empty = (counts == 0).sum(axis=1)
say(
    "Schemes that leave cells empty: "
    f"{'; '.join(f'{name} ({number})' for name, number in empty[empty > 0].items()) or 'none'}.",
    "The thesis chose k-means on logs, which follows the data's own gaps.",
)

# %% [markdown]
# ## Two datasets from each cell
#
# To keep a cell's two datasets unlike each other, the thesis plots its members by features and instances, and
# draws one from each side of the diagonal. We do the same with a seed.

# %%
chosen = scheme["cells"][cell]
if chosen["count"]:
    low, high = np.array(chosen["low"]), np.array(chosen["high"])
    figure, [ax] = panels(height=3.4)
    mesh = ax.pcolormesh(
        *np.logspace(low, high, 9).T, np.ma.masked_equal(chosen["grid"], 0).T, cmap="Blues", vmin=0
    )
    figure.colorbar(mesh, label="datasets")
    ax.plot(*10 ** np.array([low, high]).T, color="black", linewidth=1)
    for pick, shape in zip(chosen["picks"], "^v", strict=False):
        place = 10 ** (low + (high - low) * (np.array(pick["square"]) + 0.5) / 8)
        ax.plot(
            *place, shape, color=ACCENT, markeredgecolor="white", markersize=11, label=literal(pick["name"])
        )
    ax.set(xscale="log", yscale="log", xlabel="features", ylabel="instances")
    figure.legend(loc="outside upper center", ncols=2)
    show(
        figure,
        f"Cell {cell}, with {count(chosen['count'], 'dataset')}, and the squares that our draws came from "
        "(thesis Figure 4.4).",
        "A grid of dataset counts by features and instances, a diagonal, and a marker on each side.",
    )
else:
    say(f"Cell {cell} is empty under this scheme, so there is nothing to draw.")
draws = [
    {
        "cell": name,
        "datasets": c["count"],
        **{pick["side"]: f"{pick['name']} ({pick['id']})" for pick in c["picks"]},
    }
    for name, c in scheme["cells"].items()
]
table(pd.DataFrame(draws), "Our draw from above and below each diagonal, with OpenML ids.")

# %% [markdown]
# ## The datasets of the study
#
# A fresh draw gives other datasets than the author's, so the recorded study uses the author's list, and the
# author's bin edges for its cells. Where we had no copy of a dataset, a stand-in from the same cell, marked
# †, takes its place. **Dimensionality** is features over instances. **Correlation** is the mean absolute
# correlation of two features within a class.

# %%
say(describe(scores))
ours, theirs = scores.datasets, published("datasets").set_index("openml_id")
headers = {
    "cell": "cell", "n_classes": "classes", "n_features": "m", "n_instances": "n",
    "class_balance": "balance", "class_entropy": "entropy", "dimensionality": "m / n",
    "feature_correlation": "corr.",
}  # fmt: skip
listing = ours[list(headers)].rename(columns=headers)
listing.insert(5, "published", theirs["class_balance"])
table(
    listing.sort_values("cell").rename(index=dataset_names(scores)),
    "The datasets and their meta-features (thesis Table 4.7), with m features and n instances. The "
    "published column is the balance; entropy is in bits.",
    ".3f",
)
replaced = known()["stands_in_for"][ours.index[ours["stand_in"]]]
say(
    *(
        f"{ours.loc[key, 'name']} stands in for {known().loc[original, 'name']}."
        for key, original in replaced.items()
    )
)

# %% [markdown]
# ## Binning the features
#
# The thesis also cuts every *feature* into $\max(\min(\lfloor n/3 \rfloor, 10), 2)$ bins of equal width
# (its section 5.2). Too few bins blur a column. Too many leave so few rows in each that noise looks
# informative. We rank the example's columns at several bin counts, and compare with the ranking at ten.

# %%
data = fslib.load_table(example)
X = encode(data, np.ones(len(data.y), bool), max_levels=10).X[:, :200]
bin_counts = [2, 3, 5, 10, 20, 40, 80]
figure, (left, right) = panels(1, 2, 2.9)
agreement = {}
for name, kind in {
    "gini": fslib.Gini,
    "cfs": fslib.CFS,
    "cmim": fslib.CMIM,
    "jmi": fslib.JMI,
    "mrmr": fslib.MRMR,
}.items():
    places = {
        n_bins: kind(X.shape[1], n_bins=n_bins).fit(X, data.y).order_.argsort() for n_bins in bin_counts
    }
    agreement[name] = [spearmanr(each, places[10]).statistic for each in places.values()]
    left.plot(bin_counts, agreement[name], **look(name))
left.set(xscale="log", xlabel="bins", ylabel="rank correlation with ten bins")
left.legend(ncols=2)
noise = np.random.default_rng(seed).random((len(X), 20))
for name, columns, colour in ("real columns", X, INK), ("pure noise", noise, ACCENT):
    bits = [
        np.mean([fslib.mutual_information(f, data.y) for f in fslib.discretize(columns[:, :30], n_bins).T])
        for n_bins in bin_counts
    ]
    right.plot(bin_counts, bits, "o-", color=colour, label=name)
right.set(xscale="log", xlabel="bins", ylabel="mean I(X; Y), bits")
right.legend()
for ax in left, right:
    ax.set_xticks(bin_counts, bin_counts)
    ax.minorticks_off()
show(
    figure,
    f"On {data.name}, with {X.shape[1]} columns. Left: how far rankings drift from those at ten "
    "bins. Right: the information that noise seems to hold.",
    "Rank correlation, and mutual information, against the number of bins.",
)
worst = pd.DataFrame(agreement, bin_counts).min()
say(
    f"At worst, a ranking correlates {worst.min():.2f} with its ten-bin version. The number of bins is "
    "part of the method."
)

# %% [markdown]
# ## The experiment
#
# The thesis follows Jain's ten steps for evaluating a system's performance.
#
# | Step | In this study |
# | --- | --- |
# | 1. Goals and system | Compare a classifier on selected features with the same one on all |
# | 2. Services and outcomes | A ranking or subset from the method; a model from the classifier |
# | 3. Metrics | Selection time, change in training time, change in accuracy |
# | 4. Parameters | Properties of the data, the algorithms and the machine |
# | 5. Factors | Classes, features, instances, class balance, subset size |
# | 6. Technique | Measurement, with scikit-feature and scikit-learn |
# | 7. Workload | Two datasets from each cell |
# | 8. Design | Full factorial, with ten-fold cross-validation |
# | 9. Analysis | A Z-test and analysis of variance |
# | 10. Presentation | Charts, trees and guideline tables |

# %%
system = {
    "dataset": (0, 0.5),
    "selection\nmethod": (1, 0),
    "fewer\ncolumns": (2, 0),
    "classifier": (3, 0),
    "same\nclassifier": (3, 1),
    "compare": (4, 0.5),
}
flow = {
    "bin the\nfeatures": (0, 0.5),
    "split into\nfolds": (1, 0.5),
    "training rows:\nselect, then fit": (2, 0),
    "test rows:\npredict": (2, 1),
    "time and\naccuracy": (3, 0.5),
    "median time,\nmean accuracy": (4, 0.5),
}
figure, (top, bottom) = panels(2, 1, 1.7)
flow_chart(top, system, [(0, 1), (1, 2), (2, 3), (0, 4), (3, 5), (4, 5)], "The system")
flow_chart(bottom, flow, [(0, 1), (1, 2), (1, 3), (2, 3), (2, 4), (3, 4), (4, 5)], "The flow, for each fold")
show(
    figure,
    "The thesis's design (its Figures 4.2 and 5.1). Note that binning comes before the split.",
    "Two flow charts: a dataset goes to a classifier with and without selection; features are binned, "
    "split, selected, fitted and scored.",
)

# %% [markdown]
# Both metrics are relative, and positive is good. With $a$ for accuracy, $t$ for training time, and 0 for the
# baseline on all features:
#
# $$\text{accuracy change} = \frac{a - a_0}{a_0} \qquad \text{time saving} = \frac{t_0 - t}{t_0}$$
#
# A dataset with $m$ features is cut to $m^e$, rounded, for $e$ from 0.5 to 0.9. Five methods rank all columns
# in one run, and JMI, mRMR and CMIM run once for each size (Table 4.1).

# %%
selections = 5 * 1 + 3 * 5
say(
    f"That is {selections} selections, and the thesis counts {len(theirs)} × {selections} × 4 = "
    f"{len(theirs) * selections * 4:,}",
    "experiments. Counting every size of every method, and every fold, this run holds",
    f"{len(scores.table):,} combinations and {len(scores.run.results):,} results, baselines included.",
)

# %% [markdown]
# ## Take-away
#
# A factorial design buys variety with few datasets. It does not give a random sample of anything: a rare kind
# of table weighs as much as a common one, and averages over the design should be read that way.

# %%
sizes = pd.Series({name: c["count"] for name, c in scheme["cells"].items()})
say(
    f"Filter, stratify, and sample. Of {funnel.iloc[0]:,} listed datasets, {funnel.iloc[-1]} are eligible. "
    "Four factors cut them",
    f"into {len(sizes)} cells that hold from {sizes.min()} to {sizes.max()} each, and up to two are drawn "
    "from a cell.",
    f"Empty cells: {series(sizes.index[sizes == 0]) if (sizes == 0).sum() < 9 else (sizes == 0).sum()}.",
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
#    mild leak; [the audit](audit.ipynb) measures it.

# %% [markdown] tags=["exercise"]
# **By hand.** A dataset has classes of 60 and 12 rows. What is its class balance, to two decimals?

# %% tags=["solution"]
balance = 5 / 6 * np.log2(6 / 5) + 1 / 6 * np.log2(6)  # and log2 of two classes is 1
print(f"{balance:.3f}")

# %% tags=["check"]
check(balance, class_balance([0] * 60 + [1] * 12))

# %% [markdown] tags=["exercise"]
# **In code.** Which of the thesis's cells does `fslib.load_table("digits")` belong to? Use `design_cell`,
# which takes the classes, features, instances and balance.

# %% tags=["solution"]
digits = fslib.load_table("digits")
digits_cell = design_cell(len(digits.classes), *digits.X.shape[::-1], class_balance(digits.y))
print(digits_cell)

# %% tags=["check"]
check(digits_cell, design_cell(10, 64, 1797, 1.0))

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Set `strategy` to `uniform` and `log` to false. How many cells could still give two
# datasets, and why?

# %% tags=["solution"]
print((counts.loc["uniform"] >= 2).sum(), "of", counts.shape[1])
print("Sizes are skewed, so the upper half of their range holds few datasets.")
