from typing import Any

import numpy as np
from scipy.linalg import eigh

from fslib.selectors import skfeature
from fslib.selectors.anchors import anchors_first
from fslib.selectors.base import Ranker, constant_columns
from fslib.selectors.checks import check_choice, check_integer, check_positive
from fslib.selectors.core.graphs import class_forms, rbf_forms, rbf_graph
from fslib.selectors.robust import Robust


class SPEC(skfeature.Variant, Robust, Ranker):
    """Spectral feature selection: how smoothly a column varies over a graph of similar rows.

    With the graph's Laplacian L and degrees D, criterion 1 is f'Lf / f'Df, and criterion 2 is the
    same with f centred; smaller is better. Criterion 3 measures f against the leading eigenvectors;
    larger is better, and it alone holds an n x n matrix.

    See `the theory chapter <theory.html#spec>`__.

    Parameters
    ----------
    n_features_to_select : int, float or None
        How many columns to keep, or what fraction. None keeps half.
    criterion : 1, 2 or 3
        Which of those scores to use.
    graph : "rbf" or "class"
        "rbf" needs no labels. "class" joins the rows of each class, or of each of ten quantile bins
        of a regression target.
    gamma : float or None
        The RBF similarity is exp(-gamma d^2). None takes one over the mean of d^2 between rows.
    n_clusters : int or None
        The eigenvectors in criterion 3, the trivial one included. None takes the number of
        classes, or 2 without them.
    n_anchors : int or None
        Keep only the RBF graph's edges that touch one of so many random rows, which takes time linear in
        rows. None keeps all. Criterion 3 needs all.
    random_state : int, RandomState or None
        Seeds the draw of those rows.
    robust : bool
        Replace each column by the normal scores of its ranks, so that neither an
        outlier nor a monotone change of scale matters.
    clip_outliers : bool
        Keep an outlier from flattening its column: see ``GreedySelector``.
    variant : "default" or "skfeature"
        "skfeature" takes gamma 1 and ranks in the opposite order, with constant columns first.
    task : "classification", "regression" or None
        As in ``Selector``.

    References
    ----------
    Zhao, Z. and Liu, H. (2007). Spectral feature selection for supervised and unsupervised learning.
    *International Conference on Machine Learning*, 1151–1157.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from fslib import SPEC
    >>> X, y = load_iris(return_X_y=True)
    >>> SPEC(2).fit(X).order_
    array([2, 3])
    >>> SPEC(2, graph="class").fit(X, y).order_
    array([2, 3])
    """

    # For a subclass whose ``__init__`` leaves it out.
    n_anchors: int | None = None

    def __init__(
        self,
        n_features_to_select: float | None = None,
        *,
        criterion: int = 2,
        graph: str = "rbf",
        gamma: float | None = None,
        n_clusters: int | None = None,
        n_anchors: int | None = None,
        random_state: Any = 0,
        robust: bool = False,
        clip_outliers: bool = True,
        variant: str = "default",
        task: str | None = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.criterion = criterion
        self.graph = graph
        self.gamma = gamma
        self.n_clusters = n_clusters
        self.n_anchors = n_anchors
        self.random_state = random_state
        self.robust = robust
        self.clip_outliers = clip_outliers
        self.variant = variant
        self.task = task

    @property
    def needs_labels(self) -> bool:  # type: ignore[override]
        return self.graph == "class"

    @skfeature.instead(skfeature.spec_smallest_first)
    def smallest_first(self) -> bool:
        return self.criterion != 3

    def score_features(self, X: np.ndarray, y: Any) -> np.ndarray:
        check_choice("criterion", self.criterion, (1, 2, 3))
        check_choice("graph", self.graph, ("rbf", "class"))
        if self.criterion == 3 and self.n_anchors is not None:
            raise ValueError("n_anchors cannot be used with criterion 3, which needs the whole graph.")
        X, y, n = anchors_first(self, X.astype(float, copy=False), y)
        centred = X - X.mean(axis=0)  # L ignores a shift, and centring avoids cancellation
        if self.criterion == 3:
            numerator, degree = self._alignment(X, centred, y)
        else:
            by_class = self.graph == "class"
            degree, smooth = class_forms(centred, y) if by_class else rbf_forms(centred, self._gamma(X), n)
            numerator = degree @ centred**2 - smooth
        spread = degree @ (centred - degree @ centred / degree.sum() if self.criterion == 2 else X) ** 2
        undefined, stand_in = self._undefined(X, spread)
        return np.divide(numerator, spread, out=np.full_like(spread, stand_in), where=~undefined)

    @skfeature.instead(skfeature.spec_undefined)
    def _undefined(self, X: np.ndarray, spread: np.ndarray) -> tuple[np.ndarray, float]:
        """The columns that have no score, and the one that they get: the worst."""
        return constant_columns(X), 0.0 if self.criterion == 3 else 2.0

    def _gamma(self, X: np.ndarray) -> float:
        if self.gamma is None:
            return self._default_gamma(X)
        check_positive("gamma", self.gamma)
        return self.gamma

    @skfeature.instead(skfeature.spec_default_gamma)
    def _default_gamma(self, X: np.ndarray) -> float:
        return 1 / (2 * X.var(axis=0).sum() or 1)

    def _alignment(self, X: np.ndarray, centred: np.ndarray, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """The sum of (2 - eigenvalue) (eigenvector' D^1/2 f)^2, and the degrees."""
        n_classes = 0 if y is None else int(y.max()) + 1
        k = max(n_classes, 2) if self.n_clusters is None else self.n_clusters
        check_integer("n_clusters", k, 2, len(X))
        if self.graph == "class":
            graph = (y[:, None] == y) / np.bincount(y)[y]
        else:
            graph = rbf_graph(centred, self._gamma(X))
        degree = graph.sum(axis=1)
        root = np.sqrt(degree)
        # The trivial eigenvector is moved to the bottom of the spectrum, since others may tie with it.
        affinity = graph / np.outer(root, root) - 2 * np.outer(root, root) / degree.sum()
        values, vectors = eigh(affinity, subset_by_index=(len(X) - k + 1, len(X) - 1))
        return (1 + values) @ ((vectors.T * root) @ centred) ** 2, degree
