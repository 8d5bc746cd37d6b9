from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fslib.analysis.figures import panels, shared_legend
from fslib.analysis.names import label, literal, look
from fslib.analysis.scores import Scores, pooled_confusion
from fslib.book.plots.diagrams import heatmap
from fslib.book.runs import dataset_names
from fslib.evaluation.methods import BASELINE

_MOST_DATASETS = 6


def relevance_and_redundancy(relevance: pd.Series, redundancy: pd.DataFrame) -> Figure:
    """Heat maps of what each column tells of the class, and of every other column."""
    figure, (left, right) = panels(1, 2, 4.6, width_ratios=[1, 9])
    heatmap(left, relevance.to_frame("I(f; C)"), "bits", cbar=False, cmap="Greens", vmin=0)
    heatmap(right, redundancy, "I(s; f) / H(s)", None, vmin=0, vmax=1, yticklabels=False)
    right.set_xlabel("candidate f")
    return figure


def _cases(scores: Scores) -> Iterator[tuple[str, str]]:
    return ((key, name) for name in scores.classifiers for key in scores.datasets.index[:_MOST_DATASETS])


def _curves(ax: Axes, rows: Any) -> None:
    for method, curve in rows.groupby("method", sort=False):
        ax.plot(curve["exponent"], 100 * curve["score"], **look(method))
    ax.axhline(
        100 * rows["baseline"].iloc[0], color="black", linestyle="--", linewidth=1, label=label(BASELINE)
    )


def rivals(scores: Scores) -> Figure:
    """Each method's score against the size, for each dataset and classifier."""
    names = dataset_names(scores)
    figure, axes = panels(
        len(scores.classifiers), min(len(names), _MOST_DATASETS), 2.3, sharex=True, sharey="col"
    )
    for ax, (key, classifier) in zip(axes, _cases(scores), strict=True):
        _curves(ax, scores.only(dataset=key, classifier=classifier).table)
        ax.set_title(literal(f"{names[key][:18]}\n{label(classifier)}"), size=8)
    figure.supxlabel("size exponent e, for $m^e$ of $m$ columns", fontsize="medium")
    figure.supylabel(f"{label(scores.metric)} (%)", fontsize="medium")
    shared_legend(figure)
    return figure


def confusions(scores: Scores, folds: pd.DataFrame) -> Figure:
    """These folds' confusion matrices, for each dataset and classifier."""
    names = dataset_names(scores)
    figure, axes = panels(len(scores.classifiers), min(len(names), _MOST_DATASETS), 1.9)
    for ax, (key, classifier) in zip(axes, _cases(scores), strict=True):
        counts = pooled_confusion(folds[(folds["dataset"] == key) & (folds["classifier"] == classifier)])
        numbers: Any = {"annot": counts, "fmt": "d"} if len(counts) <= 4 else {"annot": False}
        shares = pd.DataFrame(counts / counts.sum(axis=1, keepdims=True))
        heatmap(ax, shares, "", cbar=False, vmin=0, vmax=1, square=True, **numbers)
        ax.set_title(literal(f"{names[key][:18]}\n{label(classifier)}"), size=8)
    figure.supxlabel("predicted class", fontsize="medium")
    figure.supylabel("true class", fontsize="medium")
    return figure
