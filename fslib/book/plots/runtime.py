from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from fslib.analysis.figures import ACCENT, INK, panels, shared_legend
from fslib.analysis.names import label, literal, look
from fslib.analysis.scores import Scores, in_order
from fslib.book.runtime import operations
from fslib.evaluation.methods import METHODS


def times(ours: pd.DataFrame, skfeature: pd.DataFrame, cap: float) -> Figure:
    """Each selection's time in both libraries."""
    figure, axes = panels(1, 2, 3.1, sharex=True)
    for ax, (title, rows) in zip(
        axes, {"fslib, this run": ours, "skfeature, recorded": skfeature}.items(), strict=True
    ):
        names = in_order(rows["method"], METHODS)
        for at, method in enumerate(names):
            seconds = rows.loc[rows["method"] == method, "seconds"]
            ax.plot(
                seconds, at + np.linspace(-0.25, 0.25, len(seconds)), linestyle="", alpha=0.7, **look(method)
            )
        ax.set_yticks(range(len(names)), [literal(label(method)) for method in names])
        ax.set(
            title=title, xscale="log", xlabel="CPU seconds for one selection", ylim=(len(names) - 0.5, -0.5)
        )
    axes[1].axvline(cap, color="black", linestyle=":")
    return figure


def against_theory(libraries: Mapping[str, pd.DataFrame], methods: Sequence[str]) -> Figure:
    """Measured times against the thesis's counts of operations."""
    figure, axes = panels(2, 4, 2.3, sharey=True)
    for ax, method in zip(axes, methods, strict=True):
        for (library, rows), colour, shape in zip(libraries.items(), (ACCENT, INK), "x.", strict=True):
            done = rows[(rows["method"] == method) & rows["finished"]]
            ax.plot(operations(done), done["seconds"], shape, color=colour, markersize=4, label=library)
            if library == "skfeature":
                counts = operations(done).sort_values()
                ax.plot(counts, counts * (done["seconds"] / counts).median(), color="grey", label="slope 1")
        ax.set(title=label(method), xscale="log", yscale="log")
        ax.tick_params(axis="x", which="minor", labelbottom=False)
    figure.supxlabel("operations, as the thesis counts them", fontsize="medium")
    figure.supylabel("CPU seconds", fontsize="medium")
    shared_legend(figure)
    return figure


def scaling(grown: pd.DataFrame, cap: float) -> Figure:
    """Time against rows and against columns, in both libraries."""
    figure, axes = panels(2, 2, 2.7, sharey=True, sharex="col")
    for ax, ((library, side), rows) in zip(axes, grown.groupby(["library", "series"]), strict=True):
        for method, fits in rows[rows["finished"]].groupby("method", sort=False):
            ax.plot(fits["n" if side == "rows" else "m"], fits["seconds"], **look(method))
        fixed = "1,000 columns" if side == "rows" else "10,000 rows"
        ax.set(title=f"{library}, {fixed}", xscale="log", yscale="log", xlabel=side, ylabel="CPU seconds")
        if library == "skfeature":
            ax.axhline(cap, color="black", linestyle=":")
    shared_legend(figure)
    return figure


def sparse_scaling(grown: pd.DataFrame) -> Figure:
    """Time against the stored values of a sparse table."""
    figure, [ax] = panels(1, 1, 3.2)
    for method, fits in grown.groupby("method", sort=False):
        yardstick = {} if method in METHODS else {"color": INK, "marker": ".", "linestyle": ":"}
        ax.plot(fits["values"], fits["seconds"], **look(method, **yardstick))
    ax.set(xscale="log", yscale="log", xlabel="stored values", ylabel="CPU seconds")
    shared_legend(figure)
    return figure


def anchors(draws: pd.DataFrame) -> Figure:
    """Agreement with the exact ranking against the number of anchor rows."""
    figure, axes = panels(1, 2, 3.0, sharex=True)
    measures = {"overlap": "best quarter of columns found (%)", "correlation": "rank correlation"}
    for ax, (measure, title) in zip(axes, measures.items(), strict=True):
        for method, rows in draws.groupby("method", sort=False):
            spread = rows.groupby("anchors")[measure].agg(["mean", "min", "max"])
            ax.plot(spread["mean"], **look(method))
            ax.fill_between(
                spread.index, spread["min"], spread["max"], color=look(method)["color"], alpha=0.15
            )
        ax.set(xscale="log", xlabel="anchor rows", ylabel=title)
        ax.set_xticks(draws["anchors"].unique(), draws["anchors"].unique())
        ax.minorticks_off()
    shared_legend(figure)
    return figure


def trade_off(scores: Scores) -> Figure:
    """The change in score against the training time saved."""
    means = scores.table.groupby(["classifier", "method", "exponent"])[["fit_saving", "change"]].mean()
    figure, axes = panels(1, len(scores.classifiers), 3.1, sharey=True)
    for ax, classifier in zip(axes, scores.classifiers, strict=True):
        for method in scores.methods:
            path = means.loc[classifier, method]
            ax.plot(path["fit_saving"], path["change"], **look(method, markevery=[0]))
        ax.axhline(0, color="black", linewidth=0.8)
        ax.set_title(literal(label(classifier)))
    axes[0].set_ylabel(f"change in {label(scores.metric)} (%)")
    figure.supxlabel("training time saved (%)", fontsize="medium")
    shared_legend(figure)
    return figure
