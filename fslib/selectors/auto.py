from collections.abc import Iterator
from typing import Any

import numpy as np

from fslib.selectors.base import Selector
from fslib.selectors.core.terms import Terms
from fslib.selectors.forward_selection import Pick, forward_picks, prepared_target, select_forward
from fslib.selectors.unsupervised import unsupervised_order
from fslib.task_names import UNSUPERVISED


class ForwardSelector(Selector):
    """The method ``auto``: forward selection by least squares. ``AutoSelector`` adds a measured size.

    It grows a ridge regression on the target, or on the one-hot classes, which weigh the same. A column
    offers terms: its ranks or its categories, three polynomials of its ranks, its missing values, and its
    products with each of the first ten picks. A term's gain g is how far it would lower the loss, and a
    category's contrasts count as one term. Its threshold b is set so that noise passes among the products in
    about one table of ten, and as often among the other terms. The next pick has the largest

        J(X) = credit(X) + (R(X) + G(X)) / 20, where the credit is the sum over X's terms of max(g − b, 0).

    R is the most credit that X had at any step, and G is the gain of its ranks or categories over what noise
    would average. So a near copy of an earlier pick comes before noise. ``scores_`` holds each pick's J,
    as a share of the target's variance.

    It fits no model, as suits a filter in a study. So without a size it stops by a formula, when no pick has
    credit. That can cost a model much of its score.
    """

    ranks_once = False
    prepares_itself = True
    _takes_any_column = True

    def __init__(
        self, n_features_to_select: float | None = None, *, task: str | None = None, n_jobs: int | None = None
    ) -> None:
        super().__init__(n_features_to_select, task=task)
        self.n_jobs = n_jobs

    @property
    def needs_labels(self) -> bool:  # type: ignore[override]
        return self.task != UNSUPERVISED

    def select(self, X: Any, y: Any, k: int) -> tuple[np.ndarray, np.ndarray]:
        size = None if self.n_features_to_select is None else k
        if self.needs_labels:
            ranking = {pick.column: pick.score for pick in select_forward(X, y, size, self._path)}
        else:
            ranking = unsupervised_order(X, self._is_category, size, n_jobs=self.n_jobs)
        order = np.array(list(ranking))
        scores = np.full(X.shape[1], np.nan)
        scores[order] = list(ranking.values())
        return order, scores

    def _path(self, X: Any, *arguments: Any) -> Iterator[Pick]:
        return forward_picks(Terms(X, self._is_category, n_jobs=self.n_jobs), *arguments)

    def _keeps_frames(self) -> bool:
        return True

    def _regression_target(self, y: np.ndarray) -> np.ndarray:
        return prepared_target(y)
