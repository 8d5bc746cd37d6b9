import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from fslib.advice.result import Advice
from fslib.analysis import figures
from fslib.analysis.figures import panels, shared_legend
from fslib.analysis.names import colour, label, literal, look
from fslib.analysis.paired import bootstrap_interval
from fslib.analysis.scores import Scores
from fslib.pages.report import curves
from fslib.study.sizes import OWN


def gains(tests: pd.DataFrame, values: pd.DataFrame, unit: str) -> Figure:
    """A row for each method: its datasets, and their mean with its interval."""
    figure, [ax] = panels()
    figures.intervals(ax, tests, values, unit)
    return figure


def steadiness(stable: pd.DataFrame, gained: pd.DataFrame, alpha: float) -> Figure:
    """Each method's stability against its gain."""
    figure, [ax] = panels(height=3.4)
    for method in stable.dropna(axis=1, how="all"):
        x = stable[method].dropna()
        y = gained[method]
        ax.plot(bootstrap_interval(x, alpha), np.full(2, y.mean()), color=colour(method), linewidth=0.8)
        ax.plot(np.full(2, x.mean()), bootstrap_interval(y, alpha), color=colour(method), linewidth=0.8)
        ax.plot(x.mean(), y.mean(), linestyle="", **look(method, markersize=8))
    ax.set(xlabel="stability (Nogueira's index)", ylabel="points gained over all columns")
    shared_legend(figure)
    return figure


def by_size(scores: Scores, value: str, unit: str, split_tasks: bool = True) -> Figure:
    """Each method's mean against the size, in a panel for each classifier and task."""
    powers = scores.table["exponent"].notna().all()
    place = dict(zip(scores.sizes, scores.exponents if powers else range(len(scores.sizes)), strict=True))
    tasks = scores.tasks if split_tasks else ["both"]
    figure, axes = panels(len(tasks), len(scores.classifiers), 2.7, sharex=True, sharey="row")
    grid = axes.reshape(len(tasks), -1)
    for row, task in zip(grid, tasks, strict=True):
        for ax, classifier in zip(row, scores.classifiers, strict=True):
            rows = scores.only(classifier=classifier, task=task if split_tasks else scores.tasks).table
            for method in scores.methods:
                means = rows[rows["method"] == method].groupby("size")[value].mean()
                ax.plot(means.drop(OWN, errors="ignore").rename(place).sort_index(), **look(method))
                if OWN in means:
                    ax.plot(place[OWN], means[OWN], **look(method))
            ax.axhline(0, color="black", linewidth=0.8)
            ax.margins(x=0.1)
            ax.set_title(literal(label(classifier)) + (f", {task}" if split_tasks else ""))
            ax.set_xticks(list(place.values()), scores.exponents if powers else scores.sizes)
        row[0].set_ylabel(unit)
    figure.supxlabel(
        "size exponent e, for $m^e$ of $m$ columns" if powers else "columns kept", fontsize="medium"
    )
    shared_legend(figure)
    return figure


def advice_curves(advice: Advice) -> Figure:
    """The report's chart of score against size."""
    figure, [ax] = panels(height=3.6)
    curves.draw(ax, advice)
    shared_legend(figure)
    return figure
