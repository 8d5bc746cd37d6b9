"""The order of ``auto``, straight from a table. Without scikit-learn, ``fslib select`` starts sooner."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from fslib.data import Table
from fslib.selectors.core.terms import Terms
from fslib.selectors.forward_selection import Pick, forward_picks, prepared_target, select_forward
from fslib.task_names import UNSUPERVISED

Ranking = dict[int, float]  # columns, best first, with their scores


def auto_order(table: Table, k: int, keep: Sequence[int] = (), n_jobs: int | None = None) -> Ranking:
    if table.task == UNSUPERVISED:
        from fslib.selectors.unsupervised import unsupervised_order  # which imports scikit-learn

        return unsupervised_order(table.X, table.is_category, k, keep, n_jobs, clip_outliers=True)

    def path_of(X: Any, y: np.ndarray, k: int, weights: np.ndarray | None) -> Iterator[Pick]:
        return forward_picks(Terms(X, table.is_category, n_jobs=n_jobs), y, k, weights, keep)

    # Some rows of a table may lack a class.
    y = np.unique(table.y, return_inverse=True)[1] if table.classes else prepared_target(table.y)
    X = table.X.tocsc() if table.is_sparse else table.X
    return {pick.column: float(pick.score) for pick in select_forward(X, y, k, path_of, table.weights)}
