from collections.abc import Mapping
from typing import Any

from matplotlib.figure import Figure

from fslib.analysis.figures import decision_tree, panels, shared_legend
from fslib.analysis.guidelines import ADVISED_EXPONENT, ADVISED_METHOD
from fslib.analysis.names import colour, count, label, literal, look
from fslib.analysis.paired import bootstrap_interval
from fslib.analysis.scores import Scores
from fslib.evaluation.methods import CHANCE


def trees(fitted: Mapping[tuple[str, str], Any], classifier: str) -> Figure:
    tasks = {
        task: digit
        for task, digit in {"binary": "0", "multiclass": "1"}.items()
        if (digit, classifier) in fitted
    }
    figure, axes = panels(1, len(tasks), 2.8)
    for ax, (task, digit) in zip(axes, tasks.items(), strict=True):
        decision_tree(ax, fitted[digit, classifier], ["many\ncolumns?", "many\nrows?", "balanced?"])
        ax.set_title(f"{literal(label(classifier))}, {task}", weight="bold")
    return figure


def size_and_method(sources: Mapping[str, Scores]) -> Figure:
    figure, axes = panels(1, len(sources), 3.2, sharey=True)
    for ax, (title, source) in zip(axes, sources.items(), strict=True):
        curves = source.table.pivot_table("difference", "exponent", "method")
        for method in source.methods:
            ax.plot(curves[method], **look(method), linewidth=2.8 if method == ADVISED_METHOD else 1)
        ax.axhline(0, color="black", linewidth=0.8)
        ax.set(title=f"{title}: {count(len(source.datasets), 'dataset')}", xticks=source.exponents)
    figure.supxlabel("size exponent e, for $m^e$ of $m$ columns", fontsize="medium")
    axes[0].set_ylabel(f"points of {label(source.metric)} gained")
    shared_legend(figure)
    return figure


def price_of_cutting(scores: Scores, alpha: float) -> Figure:
    """For a reader who knows no method and no size exponent."""
    rows = scores.table.assign(kept=100 * scores.share_kept)
    kept = rows.groupby("exponent")["kept"].mean()
    figure, [ax] = panels(height=3.1)
    for method, name in {
        ADVISED_METHOD: f"chosen by {label(ADVISED_METHOD)}",
        CHANCE: "chosen at random",
    }.items():
        if method in scores.methods:
            gains = rows[rows["method"] == method].pivot_table("difference", "dataset", "exponent")
            low, high = zip(*(bootstrap_interval(gains[size], alpha) for size in gains), strict=True)
            ax.plot(kept, gains.mean(), **look(method, label=name, markersize=6), linewidth=2)
            ax.fill_between(kept, low, high, color=colour(method), alpha=0.18, linewidth=0)
    ax.axhline(0, color="black", linewidth=1, linestyle="--", label="all columns")
    names = {0.5: "\nthe square root", ADVISED_EXPONENT: "\nour advice"}
    ax.set_xticks(kept, [f"{share:.0f}%{names.get(size, '')}" for size, share in kept.items()])
    ax.set(xlabel="columns kept, on average", ylabel="points gained")
    shared_legend(figure)
    return figure
