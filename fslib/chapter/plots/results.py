import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from fslib.analysis import figures
from fslib.analysis.figures import panels, shared_legend
from fslib.analysis.names import colour, label, literal, look
from fslib.analysis.paired import bootstrap_interval
from fslib.analysis.scores import Scores


def spread(scores: Scores, unit: str) -> Figure:
    cases = scores.table.groupby(["task", "dataset", "classifier", "method"], as_index=False)["change"].mean()
    figure, axes = panels(1, len(scores.tasks), 3.3, sharex=True, sharey=True)
    style = {
        "palette": {method: colour(method) for method in scores.methods},
        "saturation": 1,
        "fliersize": 2,
    }
    for ax, (task, rows) in zip(axes, cases.groupby("task"), strict=True):
        sns.boxplot(rows, x="change", y="method", hue="method", order=scores.methods, ax=ax, **style)
        ax.set_yticks(range(len(scores.methods)), [literal(label(method)) for method in scores.methods])
        ax.axvline(0, color="black", linewidth=0.8)
        ax.set(title=task, xlabel=unit, ylabel="")
    return figure


def gains(tests: pd.DataFrame, values: pd.DataFrame, unit: str) -> Figure:
    figure, [ax] = panels()
    figures.intervals(ax, tests, values, unit)
    return figure


def steadiness(stable: pd.DataFrame, gained: pd.DataFrame, alpha: float) -> Figure:
    figure, [ax] = panels(height=3.4)
    for method in stable.dropna(axis=1, how="all"):
        x, y = stable[method].dropna(), gained[method]
        ax.plot(bootstrap_interval(x, alpha), np.full(2, y.mean()), color=colour(method), linewidth=0.8)
        ax.plot(np.full(2, x.mean()), bootstrap_interval(y, alpha), color=colour(method), linewidth=0.8)
        ax.plot(x.mean(), y.mean(), linestyle="", **look(method, markersize=8))
    ax.set(xlabel="stability (Nogueira's index)", ylabel="points gained over all columns")
    shared_legend(figure)
    return figure


def beside_published(bars: pd.DataFrame) -> Figure:
    figure, [ax] = panels(height=4.4)
    ax.axline((0, 0), slope=1, color="black", linewidth=0.8)
    for method, rows in bars.groupby("method", sort=False):
        ax.plot(rows["published"], rows["ours"], linestyle="", alpha=0.85, **look(method))
    ax.set(xlabel="published mean change (%)", ylabel="our mean change (%)")
    shared_legend(figure)
    return figure
