"""The chart of score against size."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from fslib.advice import OWN_ORDER
from fslib.advice.result import Advice
from fslib.advice.size_rule import SizeRule
from fslib.analysis.names import look
from fslib.evaluation.methods import BASELINE
from fslib.evaluation.metrics import METRICS

_OWN_LOOKS: dict[str, dict[str, Any]] = {
    BASELINE: {"markersize": 12, "markeredgewidth": 2},
    OWN_ORDER: {"color": "#DD2200", "marker": "+", "label": "the model's own order"},
}


def draw(ax: Axes, advice: Advice) -> None:
    curves = advice.curves
    measure = METRICS[advice.metric]
    everything = curves.loc[curves["method"] == BASELINE, "score"].iloc[0]
    worst = SizeRule(measure, advice.tolerance).worst_allowed(everything)
    ax.axhspan(worst, everything, color="#dddddd", linewidth=0)
    for method, rows in curves.groupby("method", sort=False):
        ax.plot(rows["size"], rows["score"], **look(str(method), **_OWN_LOOKS.get(str(method), {})))
    advised = curves[curves["chosen"]]
    ax.plot(advised["size"], advised["score"], "o", markersize=14, fillstyle="none", color="black")
    score = f"{measure.label} (smaller is better)" if measure.sign < 0 else measure.label
    ax.set(xscale="log", xlabel="columns kept", ylabel=score)
    ticks = np.unique(curves["size"])[::-1]
    if ticks[0] >= 1000:  # such labels would overlap
        ticks = ticks[::2]
    ax.set_xticks(ticks, ticks)
    ax.minorticks_off()
