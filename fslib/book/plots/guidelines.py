from collections.abc import Mapping
from typing import Any

from matplotlib.figure import Figure

from fslib.analysis.figures import panels, shared_legend
from fslib.analysis.names import count, label, literal, look
from fslib.analysis.scores import Scores
from fslib.book.guidelines import ADVISED_METHOD
from fslib.book.plots.diagrams import decision_tree


def trees(fitted: Mapping[tuple[str, str], Any], classifier: str) -> Figure:
    """One classifier's decision tree for each task."""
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
    """Each method's mean gain against the size, with a panel for each run."""
    figure, axes = panels(1, len(sources), 3.2, sharey=True)
    for ax, (title, source) in zip(axes, sources.items(), strict=True):
        by_dataset = source.table.pivot_table("difference", "dataset", ["exponent", "method"])
        curves = source.by_family(by_dataset).mean().unstack()
        for method in source.methods:
            ax.plot(curves[method], **look(method), linewidth=2.8 if method == ADVISED_METHOD else 1)
        ax.axhline(0, color="black", linewidth=0.8)
        ax.set(title=f"{title}: {count(len(source.datasets), 'dataset')}", xticks=source.exponents)
    figure.supxlabel("size exponent e, for $m^e$ of $m$ columns", fontsize="medium")
    axes[0].set_ylabel(f"points of {label(source.metric)} gained")
    shared_legend(figure)
    return figure
