from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fslib.analysis.figures import ACCENT, INK, panels, shared_legend
from fslib.analysis.names import label

_TWO_CLASSES = (INK, "o"), (ACCENT, "x")


def _band(ax: Axes, trials: pd.DataFrame, x: str, y: str, **style: Any) -> None:
    """The mean over repeats, and the range of their middle half."""
    repeats = trials.groupby(x)[y]
    means = repeats.mean()
    ax.plot(means, **style)
    ax.fill_between(
        means.index,
        repeats.quantile(0.25),
        repeats.quantile(0.75),
        color=style["color"],
        alpha=0.2,
        linewidth=0,
    )


def _scatter(ax: Axes, points: np.ndarray, y: np.ndarray, size: float) -> None:
    for value, (colour, shape) in enumerate(_TWO_CLASSES):
        ax.plot(*points[y == value].T, shape, color=colour, markersize=size, label=f"class {value}")


def useless(
    useful: np.ndarray, others: Mapping[str, np.ndarray], y: np.ndarray, trials: pd.DataFrame
) -> Figure:
    """A useful column against one of each useless kind, and the accuracy as more of those are added."""
    figure, (*scatters, curves) = panels(1, 3, 2.8)
    for ax, (kind, other), colour in zip(scatters, others.items(), ("#EE7733", "#117733"), strict=True):
        _scatter(ax, np.column_stack([useful, other]), y, 3)
        ax.set(xlabel="a useful column", ylabel=f"{kind} column")
        _band(curves, trials[trials["kind"] == kind], "added", "accuracy", color=colour, label=kind)
    scatters[-1].legend()
    curves.set(xlabel="columns added", ylabel="KNN accuracy on new rows")
    curves.legend()
    return figure


def peaking(contrast: pd.DataFrame, trials: pd.DataFrame) -> Figure:
    """The spread of distances against the dimension, and the accuracy against the columns used."""
    figure, (left, right) = panels(1, 2, 2.9)
    _band(left, contrast, "dimensions", "spread", color=INK)
    left.set(xscale="log", xlabel="dimensions", ylabel="deviation of distances / their mean", ylim=0)
    for (rows, of_size), colour in zip(trials.groupby("rows"), cycle([ACCENT, INK]), strict=False):
        _band(right, of_size, "columns", "accuracy", color=colour, label=f"{rows} training rows")
    right.set(xlabel="columns used, best first", ylabel="LDA accuracy on new rows")
    right.legend()
    return figure


def extraction(
    reduced: Mapping[str, pd.DataFrame], cultivar: pd.Series, accuracy: Mapping[str, float]
) -> Figure:
    """The wines on the first two columns that each reducer gives."""
    figure, axes = panels(1, len(reduced), 3)
    for ax, (name, flat) in zip(axes, reduced.items(), strict=True):
        flat = flat.iloc[:, :2].rename(columns={"pca0": "component 1", "pca1": "component 2"})
        for value, shape in enumerate("ox^"):
            ax.plot(*flat[cultivar == value].to_numpy().T, shape, markersize=3.5, label=f"cultivar {value}")
        ax.set(
            title=f"{name}: LDA accuracy {accuracy[name]:.0%}",
            xlabel=flat.columns[0],
            ylabel=flat.columns[-1],
        )
    shared_legend(figure)
    return figure


def boundaries(models: Mapping[str, Any], X: np.ndarray, y: np.ndarray) -> Figure:
    """What each model predicts across the plane, after training on two columns."""
    across, up = np.meshgrid(np.linspace(-2, 3, 120), np.linspace(-1.5, 2, 120))
    plane = np.column_stack([across.ravel(), up.ravel()])
    figure, axes = panels(1, len(models), 2.2, sharey=True)
    for ax, (name, model) in zip(axes, models.items(), strict=True):
        regions = model.fit(X, y).predict(plane).reshape(across.shape)
        ax.contourf(across, up, regions, [-0.5, 0.5, 1.5], colors=[INK, ACCENT], alpha=0.15)
        _scatter(ax, X, y, 2.5)
        ax.set(title=label(name), xlabel="feature 1")
    axes[0].set_ylabel("feature 2")
    return figure
