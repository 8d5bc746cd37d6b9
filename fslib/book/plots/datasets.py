from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from fslib.analysis.figures import ACCENT, INK, panels
from fslib.analysis.names import literal, look
from fslib.book.plots.diagrams import flow_chart, heatmap


def funnel(left: pd.Series) -> Figure:
    """How many datasets are left after each rule."""
    figure, [ax] = panels(height=2.5)
    ax.bar_label(ax.barh(left.index, left, color=INK), fmt="{:,.0f}", padding=3)
    ax.set(xlabel="datasets left", ylim=(len(left) - 0.5, -0.5))
    return figure


def factors(histograms: dict[str, Any]) -> Figure:
    """A histogram of each factor."""
    figure, axes = panels(2, 2, 2.1)
    for ax, (name, histogram) in zip(axes, histograms.items(), strict=True):
        ax.stairs(histogram["counts"], histogram["edges"], fill=True, color=INK)
        ax.set(
            xlabel=name, ylabel="datasets", xscale="log" if name in ("instances", "features") else "linear"
        )
    return figure


def cells(counts: pd.DataFrame) -> Figure:
    """A heat map of schemes by design cells."""
    figure, [ax] = panels(height=2.8)
    heatmap(ax, counts.where(counts > 0), "datasets", 0 if counts.shape[1] <= 16 else None)
    ax.set_xlabel("design cell")
    return figure


def cell_draw(cell: dict[str, Any]) -> Figure:
    """One cell's datasets by features and instances, and the two that were drawn."""
    low = np.array(cell["low"])
    high = np.array(cell["high"])
    figure, [ax] = panels(height=3.4)
    mesh = ax.pcolormesh(
        *np.logspace(low, high, 9).T, np.ma.masked_equal(cell["grid"], 0).T, cmap="Blues", vmin=0
    )
    figure.colorbar(mesh, label="datasets")
    ax.plot(*10 ** np.array([low, high]).T, color="black", linewidth=1)
    for pick, shape in zip(cell["picks"], "^v", strict=False):
        place = 10 ** (low + (high - low) * (np.array(pick["square"]) + 0.5) / 8)
        ax.plot(
            *place, shape, color=ACCENT, markeredgecolor="white", markersize=11, label=literal(pick["name"])
        )
    ax.set(xscale="log", yscale="log", xlabel="features", ylabel="instances")
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def binning(agreement: pd.DataFrame) -> Figure:
    """Each method's agreement with its ranking at ten bins."""
    figure, [ax] = panels(height=2.9)
    for method in agreement:
        ax.plot(agreement[method], **look(method))
    ax.set(xscale="log", xlabel="bins", ylabel="rank correlation with ten bins")
    ax.set_xticks(agreement.index, agreement.index)
    ax.minorticks_off()
    ax.legend(ncols=3)
    return figure


def experiment() -> Figure:
    """Flow charts of the thesis's experiment."""
    system: dict[str, tuple[float, float]] = {
        "dataset": (0, 0.5),
        "selection\nmethod": (1, 0),
        "fewer\ncolumns": (2, 0),
        "classifier": (3, 0),
        "same\nclassifier": (3, 1),
        "compare": (4, 0.5),
    }
    flow: dict[str, tuple[float, float]] = {
        "bin the\nfeatures": (0, 0.5),
        "split into\nfolds": (1, 0.5),
        "training rows:\nselect, then fit": (2, 0),
        "test rows:\npredict": (2, 1),
        "time and\naccuracy": (3, 0.5),
        "median time,\nmean accuracy": (4, 0.5),
    }
    figure, (top, bottom) = panels(2, 1, 1.7)
    flow_chart(top, system, [(0, 1), (1, 2), (2, 3), (0, 4), (3, 5), (4, 5)], "The system")
    flow_chart(
        bottom, flow, [(0, 1), (1, 2), (1, 3), (2, 3), (2, 4), (3, 4), (4, 5)], "The flow, for each fold"
    )
    return figure
