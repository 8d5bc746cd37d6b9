"""The book's names, colours and markers for the methods, in the form that seaborn takes."""

from collections.abc import Iterable

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.markers import MarkerStyle
from seaborn import FacetGrid, move_legend

from fslib.analysis.figures import WIDTH
from fslib.analysis.names import colour, marker, on_a_figure


def labelled(rows: pd.DataFrame) -> pd.DataFrame:
    """A copy with the book's labels in its columns ``method`` and ``classifier``."""
    names = rows.filter(["method", "classifier"])
    return rows.assign(**names.map(on_a_figure))


def palette(methods: Iterable[str]) -> dict[str, str]:
    """Each method's colour, by its label."""
    return {on_a_figure(method): colour(method) for method in methods}


def markers(methods: Iterable[str]) -> dict[str, str]:
    """Each method's marker, by its label. seaborn takes only filled ones, so others become dots."""
    shapes = {on_a_figure(method): marker(method) for method in methods}
    return {name: shape if MarkerStyle(shape).is_filled() else "." for name, shape in shapes.items()}


def with_legend_above(grid: FacetGrid) -> Figure:
    """A seaborn grid at the width of a page."""
    move_legend(grid, "outside upper center", ncols=3, title=None)
    grid.set_titles("{col_name}")
    for ax in grid.axes.flat:
        ax.set_title(on_a_figure(ax.get_title()))
    grid.figure.set(size_inches=(WIDTH, 3.4), layout_engine="constrained")
    return grid.figure
