import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from fslib.analysis.figures import panels, shared_legend
from fslib.analysis.names import colour, marker
from fslib.simulation.designs import DESIGNS
from fslib.simulation.procedures import PROCEDURES

_LOOKS = {"fdr": (colour("fdr"), marker("fdr")), "linear": (colour("anova"), "D")}


def false_discoveries(outcomes: pd.DataFrame, rate: float) -> Figure:
    """For each design, the false discovery rate and the power of ``FDRSelector`` and of the linear test."""
    designs = [name for name in DESIGNS if name in set(outcomes["design"])]
    figure, axes = panels(1, 2, 1.2 + 0.27 * len(designs), sharey=True)
    for ax, value in zip(axes, ("false share", "power"), strict=True):
        for offset, (method, (shade, shape)) in zip((-0.15, 0.15), _LOOKS.items(), strict=True):
            by_design = outcomes[outcomes["method"] == method].groupby("design")[value]
            found = by_design.agg(["mean", "sem"]).reindex(designs)
            ax.errorbar(
                found["mean"],
                np.arange(len(designs)) + offset,
                xerr=2 * found["sem"],
                fmt=shape,
                color=shade,
                label=PROCEDURES[method].label,
            )
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes[0].axvline(rate, color="black", linewidth=0.8)
    axes[0].set_yticks(range(len(designs)), designs)
    axes[0].set(xlabel="false discovery rate", ylim=(len(designs) - 0.5, -0.5))
    axes[1].set(xlabel="power", xlim=(-0.03, 1))
    shared_legend(figure)
    return figure
