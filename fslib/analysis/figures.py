"""The book's style, and the figures that both the chapters and ``compare`` draw."""

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.markers import MarkerStyle
from matplotlib.ticker import FixedLocator, ScalarFormatter

from fslib.analysis.leaderboard import Board
from fslib.analysis.names import colour, look, marker, on_a_figure

UNIT = "points gained over all columns"
WIDTH = 7.6  # inches, which keeps the type legible at the width of a page
INK = "#004488"
ACCENT = "#BB5566"


def use_style() -> None:
    """Give every later figure the book's type, lines and colours."""
    plt.style.use(Path(__file__).with_suffix(".mplstyle"))


def panels(rows: int = 1, columns: int = 1, height: float = 3.2, **options: Any) -> tuple[Figure, np.ndarray]:
    """A figure in the book's style, and its axes as a flat array. ``height`` is that of a row."""
    use_style()
    figure, axes = plt.subplots(
        rows, columns, figsize=(WIDTH, rows * height), layout="constrained", squeeze=False, **options
    )
    plt.close(figure)  # or a notebook would show it a second time
    return figure, axes.ravel()


def shared_legend(figure: Figure) -> None:
    entries = {
        name: handle
        for ax in figure.axes
        for handle, name in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        entries.values(), entries, loc="outside upper center", ncols=len(entries) if len(entries) < 6 else 5
    )


def intervals(ax: Axes, tests: pd.DataFrame, values: pd.DataFrame, unit: str) -> None:
    """A row for each method: its datasets as faint dots, and their mean with its interval."""
    for row, (method, test) in enumerate(tests.iterrows()):
        spread = np.linspace(-0.22, 0.22, len(values))
        ax.plot(values[method], row + spread, ".", color=colour(method), alpha=0.45, markersize=4)
        ax.plot([test["low"], test["high"]], [row, row], color="black", linewidth=1.4)
        shape = (
            marker(method) if MarkerStyle(marker(method)).is_filled() else "o"
        )  # a thin one hides in the bar
        ax.plot(test["mean"], row, **look(method, marker=shape, markersize=7, markeredgecolor="black"))
    ax.axvline(0, color="black", linewidth=0.8)
    ax.set_yticks(range(len(tests)), [on_a_figure(method) for method in tests.index])
    ax.set(xlabel=unit, ylim=(len(tests) - 0.5, -0.5))


def squeeze_far_gains(ax: Axes, gains: pd.DataFrame) -> None:
    """Make the axis logarithmic beyond 5 where one disaster would crowd the rest."""
    if gains.abs().max(axis=None) > 20:
        ax.set_xscale("symlog", linthresh=5, linscale=0.6)
        ax.xaxis.set_major_locator(FixedLocator([-100, -50, -20, -10, -5, -2, 0, 2, 5, 10, 20, 50, 100]))
        ax.xaxis.set_major_formatter(ScalarFormatter())
        ax.set_xlabel(f"{ax.get_xlabel()} (logarithmic beyond 5)")


def lines_for(methods: pd.Index) -> float:
    """Rows are evenly spaced, so each needs room for the longest name."""
    most_lines = max(len(on_a_figure(method).splitlines()) for method in methods)
    return len(methods) * max(0.55 * most_lines, 1)


def standings(board: Board, unit: str = UNIT) -> Figure:
    """A leaderboard's methods by mean rank, each with its datasets and the interval of their mean."""
    figure, [ax] = panels(height=0.9 + 0.27 * lines_for(board.standings.index))
    intervals(ax, board.standings, board.gains, unit)
    squeeze_far_gains(ax, board.gains)
    return figure
