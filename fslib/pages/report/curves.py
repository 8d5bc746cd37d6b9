"""The chart of score against size."""

import numpy as np
from matplotlib.axes import Axes

from fslib.advice.recommend import Advice
from fslib.advice.size_rule import band
from fslib.analysis.names import look
from fslib.evaluation.methods import BASELINE
from fslib.evaluation.metrics import METRICS


def draw(ax: Axes, advice: Advice) -> None:
    curves = advice.curves
    measure = METRICS[advice.metric]
    best, error = band(curves, measure.sign)
    ax.axhspan(best - measure.sign * error, best, color="#dddddd", linewidth=0)
    for method, rows in curves.groupby("method", sort=False):
        larger = {"markersize": 12, "markeredgewidth": 2} if method == BASELINE else {}
        ax.plot(rows["size"], rows["score"], **look(str(method), **larger))
    size = len(advice.columns)
    advised = curves[(curves["method"] == advice.method) & (curves["size"] == size)]
    ax.plot(size, advised["score"].iloc[0], "o", markersize=14, fillstyle="none", color="black")
    score = f"{measure.label} (smaller is better)" if measure.sign < 0 else measure.label
    ax.set(xscale="log", xlabel="columns kept", ylabel=score)
    ticks = np.unique(curves["size"])[::-1]
    if ticks[0] >= 1000:  # such labels would overlap
        ticks = ticks[::2]
    ax.set_xticks(ticks, ticks)
    ax.minorticks_off()
