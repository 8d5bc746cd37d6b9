from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from fslib.analysis.figures import ACCENT, INK, panels
from fslib.analysis.names import literal
from fslib.selectors.search import SequentialSearch


def paths(searches: Mapping[str, SequentialSearch], columns: Sequence[str]) -> Figure:
    """The columns that each search held at each step, and their score."""
    widths = [len(search.history_) + 4 for search in searches.values()]
    figure, axes = panels(
        2, len(searches), 2.2, sharey="row", sharex="col", width_ratios=widths, height_ratios=[2, 1]
    )
    style = {"cmap": ListedColormap(["#eeeeee", INK]), "vmin": 0, "vmax": 1, "edgecolor": "white"}
    for top, bottom, (name, search) in zip(
        axes[: len(searches)], axes[len(searches) :], searches.items(), strict=True
    ):
        held = [[at in step["subset"] for step in search.history_] for at in range(len(columns))]
        numbers = np.arange(1, len(search.history_) + 1)
        top.pcolormesh(numbers, range(len(columns)), held, **style)
        top.set_yticks(range(len(columns)), map(literal, columns))
        top.set(title=name.replace("-", "\n"), ylim=(len(columns) - 0.5, -0.5))
        bottom.plot(numbers, [step["score"] for step in search.history_], ".-", color=ACCENT)
        bottom.set_xlabel("step")
        bottom.xaxis.get_major_locator().set_params(integer=True)
    axes[len(searches)].set_ylabel("cross-validated\naccuracy")
    return figure


def escape(searches: Mapping[str, SequentialSearch], columns: Sequence[str]) -> Figure:
    """Each search's moves up to three columns or to its best pair, which gets a ring."""
    figure, axes = panels(1, len(searches), 3, sharey=True)
    for ax, (name, search) in zip(axes, searches.items(), strict=True):
        best_pair = search.best_by_size_[2]
        shown = search.history_[: max(search.history_.index(best_pair) + 1, 3)]
        steps = {frozenset(step["subset"]): -step["score"] for step in shown}
        places = [(len(subset), loss) for subset, loss in steps.items()]
        for start, end in zip(places, places[1:], strict=False):
            arrow = {
                "arrowstyle": "-|>",
                "lw": 1.6,
                "color": ACCENT if end[0] < start[0] else INK,
                "shrinkB": 7,
            }
            ax.annotate("", end, start, arrowprops=arrow)
        for subset, place in zip(steps, places, strict=True):
            names = ", ".join(columns[at] for at in sorted(subset))
            ax.annotate(
                names,
                place,
                (0, -22),
                textcoords="offset points",
                ha="center",
                size=9,
                backgroundcolor="white",
            )
        ax.plot(*zip(*places, strict=True), "o", color=INK)
        ax.plot(2, -best_pair["score"], "o", color=ACCENT, markersize=14, fillstyle="none")
        ax.set(title=name, xlabel="columns held", xticks=[1, 2, 3], xlim=(0.6, 3.6))
        ax.margins(y=0.2)
    axes[0].set_ylabel("log loss (lower is better)")
    return figure


def optimism(claimed_and_got: Mapping[str, np.ndarray]) -> Figure:
    """Lines from a search's own score to its score on held-out rows."""
    figure, axes = panels(1, len(claimed_and_got), 2.8)
    for ax, (title, pairs) in zip(axes, claimed_and_got.items(), strict=True):
        ax.plot(pairs.T, "o-", color=INK, alpha=0.5)
        ax.set_xticks([0, 1], ["its own score", "held-out rows"])
        ax.set(title=literal(title), ylabel="accuracy", xlim=(-0.3, 1.3))
    return figure
