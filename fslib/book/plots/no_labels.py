from collections.abc import Mapping

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from scipy.optimize import linear_sum_assignment
from sklearn.decomposition import PCA

from fslib.analysis import figures


def _named_after_classes(clusters: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Clusters are numbered by chance. Give each the class that it overlaps most, but no class twice."""
    overlap = pd.crosstab(clusters, classes)
    rows, columns = linear_sum_assignment(overlap, maximize=True)
    class_of = pd.Series(overlap.columns[columns], overlap.index[rows])
    return class_of[clusters].to_numpy()


def clusters(X: pd.DataFrame, classes: np.ndarray, found: Mapping[str, np.ndarray]) -> Figure:
    """The rows at the first two principal components of X: by class, and then by each clustering."""
    across, up = PCA(2, svd_solver="full").fit_transform(X).T
    groupings = {"the true classes": classes} | {
        title: _named_after_classes(labels, classes) for title, labels in found.items()
    }
    order = list(np.unique(classes))
    look = {"hue_order": order, "style_order": order, "palette": "colorblind", "s": 22, "linewidth": 0.3}
    figure, axes = figures.panels(1, len(groupings), 2.9, sharex=True, sharey=True)
    for ax, (title, groups) in zip(axes, groupings.items(), strict=True):
        sns.scatterplot(x=across, y=up, hue=groups, style=groups, legend=False, ax=ax, **look)
        ax.set_title(title)
    axes[0].set_ylabel("second principal component")
    figure.supxlabel("first principal component", fontsize="medium")
    return figure


def over_random(tests: pd.DataFrame, leads: pd.DataFrame) -> Figure:
    """Each method's lead over random columns: on each table, and as a mean with its interval."""
    figure, [ax] = figures.panels(height=0.9 + 0.34 * figures.lines_for(tests.index))
    figures.intervals(ax, tests, leads, "points of NMI over random columns")
    figures.squeeze_far_gains(ax, leads)
    return figure
