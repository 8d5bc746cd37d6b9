from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

from fslib.analysis import figures
from fslib.analysis.figures import ACCENT, INK, UNIT, panels, shared_legend
from fslib.analysis.leaderboard import Board
from fslib.analysis.names import count, label, literal, look
from fslib.analysis.paired import bootstrap_interval
from fslib.analysis.scores import Scores
from fslib.book.causes import CAUSES
from fslib.book.plots.diagrams import heatmap
from fslib.study.sizes import OWN

_LINES = [(INK, "o"), ("#997700", "s"), (ACCENT, "^"), ("#117733", "D"), ("#888888", "v")]


def leaderboards(boards: Mapping[str, Board], order: list[str]) -> Figure:
    """A panel for each board: every method's mean gain, with its interval."""
    figure, axes = panels(1, len(boards), 1.1 + 0.21 * len(order), sharey=True)
    for ax, (title, board) in zip(axes, boards.items(), strict=True):
        for row, method in enumerate(order):
            test = board.standings.loc[method]
            ax.plot([test["low"], test["high"]], [row, row], color="black", linewidth=1)
            ax.plot(test["mean"], row, **look(method, markersize=6, markeredgewidth=1.2))
        ax.axvline(0, color="black", linewidth=0.8)
        ax.set_title(f"{title} ({len(board.gains)})")
        ax.locator_params(axis="x", nbins=4)
    axes[0].set_yticks(range(len(order)), [literal(label(method)) for method in order])
    axes[0].set_ylim(len(order) - 0.5, -0.5)
    figure.supxlabel(UNIT, fontsize="medium")
    return figure


def _curves(ax: Axes, curves: pd.DataFrame) -> None:
    for at, (name, curve) in enumerate(curves.iterrows()):
        colour, marker = _LINES[at % len(_LINES)]
        style: dict[str, Any] = {"color": colour, "marker": marker}
        ax.plot(range(len(curve)), curve.where(curve.index != OWN), label=literal(label(name)), **style)
        ax.plot(range(len(curve)), curve.where(curve.index == OWN), **style)
    ax.axhline(0, color="black", linewidth=0.8)
    ax.set_xticks(range(curves.shape[1]), curves.columns)


def by_model(kinds: Mapping[str, Scores]) -> Figure:
    """A panel for each kind of table, with each model's median gain at each size."""
    figure, axes = panels(1, len(kinds), 3, sharey=True)
    for ax, (kind, scores) in zip(axes, kinds.items(), strict=True):
        medians = scores.table.pivot_table("difference", "classifier", "size", aggfunc="median")
        _curves(ax, medians.loc[scores.classifiers, scores.sizes])
        ax.set_title(kind)
    axes[0].set_ylabel(UNIT)
    figure.supxlabel("columns kept", fontsize="medium")
    shared_legend(figure)
    return figure


def for_each_model(gains: pd.DataFrame, alpha: float) -> Figure:
    """One method's gains with each model, for a reader who knows no method."""
    figure, [ax] = panels(height=1 + 0.5 * gains.shape[1])
    for row, (_, values) in enumerate(gains.items()):
        ax.plot(values, row + np.linspace(-0.25, 0.25, len(values)), ".", color=INK, alpha=0.5)
        ax.plot(bootstrap_interval(values, alpha), [row, row], color="black", linewidth=1.6)
        ax.plot(values.mean(), row, "D", color=ACCENT, markeredgecolor="black", markersize=7)
    ax.axvline(0, color="black", linewidth=0.8)
    ax.set_yticks(range(gains.shape[1]), [literal(label(model)) for model in gains])
    ax.set(xlabel=UNIT, ylim=(gains.shape[1] - 0.5, -0.5))
    figures.squeeze_far_gains(ax, gains)
    return figure


def causes_found(found: pd.DataFrame) -> Figure:
    """A heat map of methods by generated tables."""
    figure, [ax] = panels(height=0.9 + 0.27 * len(found))
    heatmap(ax, found, "causes found", 1, vmin=0, vmax=CAUSES)
    return figure


def size_and_classes(scores: Scores, enough: pd.Series) -> Figure:
    """The mean gain by size for few and many classes, and each table's smallest sufficient size."""
    classes = scores.datasets["n_classes"]
    groups = pd.cut(classes, [1, 2, 6, np.inf], labels=["2 classes", "3 to 6", "7 or more"])
    titles = {name: f"{name} ({count(number, 'table')})" for name, number in groups.value_counts().items()}
    named = groups.astype(str).map(titles)
    rows = scores.table.assign(group=scores.table["dataset"].map(named))
    curves = rows.pivot_table("difference", "group", "size")
    figure, (left, right) = panels(1, 2, 3.2)
    _curves(left, curves[scores.sizes])
    left.set(xlabel="columns kept", ylabel=UNIT)
    left.legend()
    sizes = sorted(set(enough))
    crowd = pd.DataFrame({"classes": classes, "place": enough.map(sizes.index)}).value_counts()
    right.scatter(*zip(*crowd.index, strict=True), s=25 * crowd, color=INK, alpha=0.7)
    right.set_yticks(range(len(sizes)), [f"{size:.0f}" if size < np.inf else "more" for size in sizes])
    right.set(xscale="log", xlabel="classes", ylabel="columns needed")
    right.set_xticks([2, 5, 10, 20, 40])
    right.xaxis.set_major_formatter(ScalarFormatter())
    right.minorticks_off()
    return figure
