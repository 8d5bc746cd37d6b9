"""One fold's work: select columns on its training rows, and fit a model on a subset of them."""

import sys
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from sklearn.base import clone
from threadpoolctl import ThreadpoolController

from fslib.data import Table
from fslib.evaluation.by_rank import as_codes, as_scores, target_by_rank
from fslib.evaluation.encoding import Encoded, as_it_is, encode
from fslib.evaluation.methods import Method
from fslib.evaluation.metrics import Prediction
from fslib.evaluation.preparation import ModelInput
from fslib.evaluation.recipe import Recipe, least_rows
from fslib.evaluation.selecting import Picks, Size, subsets
from fslib.evaluation.splits import sample_rows
from fslib.evaluation.tasks import strata_of, task_of
from fslib.models import Form, Model
from fslib.models.equal_classes import EqualClasses
from fslib.models.mlp import MLP
from fslib.selectors import Selector

_warmed: set[tuple[str, str, int]] = set()


@lru_cache(1)
def _thread_pools(n_modules: int) -> ThreadpoolController:
    """Finding them takes as long as many fits, and only an import can bring a new one."""
    return ThreadpoolController()


@contextmanager
def quietly_on_one_thread() -> Iterator[None]:
    with _thread_pools(len(sys.modules)).limit(limits=1), warnings.catch_warnings(action="ignore"):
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
        table, recipe = self.table, self.recipe.for_method(method)
        selector = recipe.build_selector(method, table.task, len(table.y), self.seed)
        sees_all = method.variant_sees_test_rows and recipe.variant(method) != "default"
        rows = np.flatnonzero(self.train | sees_all)
        if method.slow_in_rows and slow_rows:
            rows = sample_rows(strata_of(table), rows, slow_rows, self.seed)
        if recipe.is_robust(recipe.selector_input):
            view, y = self._by_rank(method.form == "levels", rows)
            X = view.X
        else:
            view = self._view(method.form, recipe.selector_input, robust=False)
            X, y = view.take(slice(None) if len(rows) == len(table.y) else rows), table.y[rows]
        if method.source_hash:  # a plug-in might write into it
            X = X.copy()
        if timed and isinstance(selector, Selector) and not method.source_hash:
            _warm(clone(selector).set_params(n_features_to_select=3), view.X.dtype, len(table.classes))
        return subsets(selector, X, y, view.source, table.task, sizes, timed=timed)

    def predict(self, model: Model, columns: Collection[int]) -> Prediction:
        given = self.recipe.classifier_input
        view = self._view(model.form, given, self.recipe.is_robust(given)).only(columns)
        X, X_test = view.take(self.train), view.take(self.test)
        if model.single_precision:
            X, X_test = X.astype(np.float32), X_test.astype(np.float32)
        decides = self.recipe.class_weights == "decisions"
        estimator = self.recipe.build_model(model, self.table.task, least_rows(self.table) if decides else 1)
        if isinstance(estimator, MLP):
            _warm(clone(estimator).set_params(max_iter=1), X.dtype, 3)
        if self.table.classes and self.recipe.class_weights != "none":
            weighs, own_rule = self.recipe.class_weights == "balanced", None if model.source_hash else False
            estimator = EqualClasses(estimator, prefer_weights=weighs, own_rule=own_rule)
        return task_of(self.table).predict(
            estimator, X, X_test, self.table.y, self.train, self.test, votes=model.predicts_by_votes
        )

    def _by_rank(self, counted: bool, rows: np.ndarray) -> tuple[Encoded, np.ndarray]:
        table = self.table if len(rows) == len(self.table.y) else self.table.only_rows(rows)
        if (key := (counted, len(rows))) not in self._views:
            self._views[key] = as_codes(table, self.recipe.bins) if counted else as_scores(table)
        view = self._views[key]
        return view, target_by_rank(table)

    def _view(self, form: Form, given: str, robust: bool) -> Encoded:
        if form == "levels" and not self.table.categories:
            form = "numbers"
        if (key := (form, given, robust)) not in self._views:
            self._views[key] = self._encode(form, given == "codes", robust)
        return self._views[key]

    def _encode(self, form: Form, in_codes: bool, robust: bool) -> Encoded:
        if robust:
            table, train = self.table, self.train
            learnt = ModelInput(table.X[train], table.is_category, None if table.classes else table.y[train])
            return learnt.raw(table.X) if form == "raw" else learnt.numbers(table.X)
        if form == "raw" and not in_codes:
            return as_it_is(self.table, self.train)
        bins, rows = (
            self.recipe.n_bins(len(self.train)),
            self.train | (in_codes and self.recipe.bins_from == "all"),
        )
        return encode(
            self.table, rows, bins=bins if in_codes else None, max_levels=bins if form == "levels" else None
        )


def _warm(estimator: Any, dtype: np.dtype, n_classes: int) -> None:
    """Compile or load its loops for this kind of table, so that the clock does not see it."""
    if (kind := (type(estimator).__name__, dtype.str, n_classes)) not in _warmed:
        _warmed.add(kind)
        X = np.random.default_rng(0).random((2 * n_classes + 6, 20))
        y = np.arange(len(X)) % n_classes if n_classes else X[:, 0]
        estimator.fit(np.floor(9 * X).astype(dtype), y)
