from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.linalg import eigh

from fslib.selectors.base import Ranker, constant_columns
from fslib.selectors.checks import check_choice, check_integer, check_positive

_BLOCK = 128
_FAR = -80.0  # exp is slow where it underflows, and a similarity under e^-80 changes no sum
_SKFEATURE_CONSTANT = 1000.0


def _rbf_blocks(X: np.ndarray, gamma: float) -> Iterator[tuple[slice, slice, np.ndarray]]:
    """The blocks of exp(-gamma |x - x'|^2) on and above the diagonal."""
    norms, ones = (X**2).sum(axis=1, keepdims=True), np.ones((len(X), 1))
    # With the norms as two more columns, one product gives the whole exponent.
    left, right = np.hstack([2 * X, -norms, -ones]) * gamma, np.hstack([X, ones, norms])
    for top in range(0, len(X), _BLOCK):
        for side in range(top, len(X), _BLOCK):
            rows, columns = slice(top, top + _BLOCK), slice(side, side + _BLOCK)
            exponent = left[rows] @ right[columns].T
            if top == side:
                np.fill_diagonal(exponent, 0)
            yield rows, columns, np.exp(exponent.clip(_FAR, 0, out=exponent), out=exponent)


def _rbf_forms(X: np.ndarray, gamma: float) -> tuple[np.ndarray, np.ndarray]:
    """Each row's degree, and f'Wf for each column f."""
    with_ones = np.column_stack([X, np.ones(len(X))])
    upper, lower_degree = np.zeros_like(with_ones), np.zeros(len(X))
    for rows, columns, similarity in _rbf_blocks(X, gamma):
        # W is this upper half plus its transpose, so a block on the diagonal counts half.
        share = 0.5 if rows == columns else 1.0
        upper[rows] += share * (similarity @ with_ones[columns])
        lower_degree[columns] += share * (with_ones[rows, -1] @ similarity)
    return upper[:, -1] + lower_degree, 2 * np.einsum("ij,ij->j", X, upper[:, :-1])


def _class_forms(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same, where two rows of a class with n rows have similarity 1 / n."""
    smooth = [X[y == label].sum(axis=0) ** 2 / size for label, size in enumerate(np.bincount(y))]
    return np.ones(len(X)), np.sum(smooth, axis=0)


class SPEC(Ranker):
    """Spectral feature selection: how smoothly a column varies over a graph of similar rows.

    With the graph's Laplacian L and degrees D, criterion 1 is f'Lf / f'Df, and criterion 2 is the
    same with f centred; smaller is better. Criterion 3 measures f against the leading eigenvectors;
    larger is better, and it alone holds an n x n matrix.

    Parameters
    ----------
    n_features_to_select : int or None
        How many columns to keep. None keeps half.
    criterion : 1, 2 or 3
    graph : "rbf" or "class"
        "rbf" needs no labels. "class" joins the rows of each class.
    gamma : float or None
        The RBF similarity is exp(-gamma d^2). None takes one over the mean of d^2 between rows.
    n_clusters : int or None
        The eigenvectors in criterion 3, the trivial one included. None takes the number of
        classes, or 2 without labels.
    variant : "default" or "skfeature"
        "skfeature" takes gamma 1 and ranks in the opposite order, with constant columns first.
    """

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        criterion: int = 2,
        graph: str = "rbf",
        gamma: float | None = None,
        n_clusters: int | None = None,
        variant: str = "default",
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.criterion = criterion
        self.graph = graph
        self.gamma = gamma
        self.n_clusters = n_clusters
        self.variant = variant

    @property
    def needs_labels(self) -> bool:  # type: ignore[override]
        return self.graph == "class"

    def smallest_first(self) -> bool:
        return (self.criterion != 3) != self._as_skfeature()

    def score_features(self, X: np.ndarray, y: Any) -> np.ndarray:
        check_choice("criterion", self.criterion, (1, 2, 3))
        check_choice("graph", self.graph, ("rbf", "class"))
        X = X.astype(float, copy=False)
        centred = X - X.mean(axis=0)  # L ignores a shift, and centring avoids cancellation
        if self.criterion == 3:
            numerator, degree = self._alignment(X, centred, y)
        else:
            by_class = self.graph == "class"
            degree, smooth = _class_forms(centred, y) if by_class else _rbf_forms(centred, self._gamma(X))
            numerator = degree @ centred**2 - smooth
        spread = degree @ (centred - degree @ centred / degree.sum() if self.criterion == 2 else X) ** 2
        if self._as_skfeature():
            undefined = constant_columns(X) if self.criterion == 2 else spread == 0
            worst = -_SKFEATURE_CONSTANT if self.criterion == 3 else _SKFEATURE_CONSTANT
        else:
            undefined, worst = constant_columns(X), 0.0 if self.criterion == 3 else 2.0
        return np.divide(numerator, spread, out=np.full_like(spread, worst), where=~undefined)

    def _gamma(self, X: np.ndarray) -> float:
        if self.gamma is not None:
            check_positive("gamma", self.gamma)
            return self.gamma
        return 1.0 if self._as_skfeature() else 1 / (2 * X.var(axis=0).sum() or 1)

    def _alignment(self, X: np.ndarray, centred: np.ndarray, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """The sum of (2 - eigenvalue) (eigenvector' D^1/2 f)^2, and the degrees."""
        k = self.n_clusters if self.n_clusters is not None else 2 if y is None else max(int(y.max()) + 1, 2)
        check_integer("n_clusters", k, 2, len(X))
        if self.graph == "class":
            graph = (y[:, None] == y) / np.bincount(y)[y]
        else:
            graph = np.empty((len(X), len(X)))
            for rows, columns, similarity in _rbf_blocks(centred, self._gamma(X)):
                graph[rows, columns], graph[columns, rows] = similarity, similarity.T
        degree = graph.sum(axis=1)
        root = np.sqrt(degree)
        # The trivial eigenvector is moved to the bottom of the spectrum, since others may tie with it.
        affinity = graph / np.outer(root, root) - 2 * np.outer(root, root) / degree.sum()
        values, vectors = eigh(affinity, subset_by_index=(len(X) - k + 1, len(X) - 1))
        return (1 + values) @ ((vectors.T * root) @ centred) ** 2, degree
