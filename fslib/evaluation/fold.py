"""One fold's work: select columns on its training rows, and fit a model on a subset of them."""

import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from fslib.data import Table
from fslib.evaluation.encoding import Encoded, as_it_is, encode
from fslib.evaluation.methods import Method
from fslib.evaluation.metrics import Prediction
from fslib.evaluation.recipe import Recipe
from fslib.evaluation.selecting import Picks, Size, subsets
from fslib.evaluation.splits import sample_rows
from fslib.evaluation.tasks import strata_of, task_of
from fslib.models import Form, Model
from fslib.models.mlp import MLP
from fslib.selectors import Selector

_warmed: set[tuple[str, str, int]] = set()


@contextmanager
def quietly_on_one_thread() -> Iterator[None]:
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        yield


@dataclass(frozen=True, eq=False)
class Fold:
    table: Table
    recipe: Recipe
    train: np.ndarray  # masks of rows
    test: np.ndarray
    seed: int  # for the selectors
    _views: dict[Any, Encoded] = field(default_factory=dict, init=False)

    def select(
        self, method: Method, sizes: Collection[Size], *, timed: bool = False, slow_rows: int | None = None
    ) -> dict[Size, Picks]:
        """The picks at each size. A method that is slow in rows sees at most ``slow_rows`` of them."""
        table = self.table
        selector = self.recipe.build_selector(method, table.task, len(table.y), self.seed)
        sees_all = method.variant_sees_test_rows and self.recipe.variant(method) != "default"
        rows = np.flatnonzero(self.train | sees_all)
        if method.slow_in_rows and slow_rows:
            rows = sample_rows(strata_of(table), rows, slow_rows, self.seed)
        view = self._view(method.form, self.recipe.selector_input)
        if timed and isinstance(selector, Selector) and not method.source_hash:
            _warm(clone(selector).set_params(n_features_to_select=3), view.X.dtype, len(table.classes))
        return subsets(selector, view.take(rows), table.y[rows], view.source, table.task, sizes, timed=timed)

    def predict(self, model: Model, columns: Collection[int]) -> Prediction:
        view = self._view(model.form, self.recipe.classifier_input).only(columns)
        X, X_test = view.take(self.train), view.take(self.test)
        if model.single_precision:
            X, X_test = X.astype(np.float32), X_test.astype(np.float32)
        estimator = self.recipe.build_model(model, self.table.task)
        if isinstance(estimator, MLP):
            _warm(clone(estimator).set_params(max_iter=1), X.dtype, 3)
        options = {"balanced": self.recipe.class_weights == "balanced", "votes": model.predicts_by_votes}
        return task_of(self.table).predict(
            estimator, X, X_test, self.table.y, self.train, self.test, **options
        )

    def _view(self, form: Form, given: str) -> Encoded:
        if form == "levels" and not self.table.categories:
            form = "numbers"
        if (form, given) not in self._views:
            self._views[form, given] = self._encode(form, given == "codes")
        return self._views[form, given]

    def _encode(self, form: Form, as_codes: bool) -> Encoded:
        if form == "raw" and not as_codes:
            return as_it_is(self.table, self.train)
        bins, rows = (
            self.recipe.n_bins(len(self.train)),
            self.train | (as_codes and self.recipe.bins_from == "all"),
        )
        return encode(
            self.table, rows, bins=bins if as_codes else None, max_levels=bins if form == "levels" else None
        )


def _warm(estimator: Any, dtype: np.dtype, n_classes: int) -> None:
    """Compile or load its loops for this kind of table, so that the clock does not see it."""
    if (kind := (type(estimator).__name__, dtype.str, n_classes)) not in _warmed:
        _warmed.add(kind)
        X = np.random.default_rng(0).random((2 * n_classes + 6, 20))
        y = np.arange(len(X)) % n_classes if n_classes else X[:, 0]
        estimator.fit(X.astype(dtype), y)
