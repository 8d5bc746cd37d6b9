"""One fold's work: select columns on its training rows, and fit a model on a subset of them."""

import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier, DummyRegressor

from fslib.data import Table
from fslib.evaluation.encoding import Encoded
from fslib.evaluation.fold_settings import FoldSettings, Preparation, sizes_of_classes
from fslib.evaluation.methods import Method
from fslib.evaluation.metrics import Prediction
from fslib.evaluation.rank_encoding import target_by_rank
from fslib.evaluation.selecting import Picks, Seen, Size, subsets
from fslib.evaluation.splits import sample_rows
from fslib.evaluation.tasks import strata_of, task_of
from fslib.evaluation.views import FOR_METHODS, FOR_MODELS, VIEWS
from fslib.models import Model
from fslib.models.equal_classes import EqualClasses
from fslib.models.mlp import MLP
from fslib.selectors import Selector
from fslib.task_names import CLASSIFICATION, UNSUPERVISED
from fslib.threads import one_thread

_warmed: set[tuple[str, str, int]] = set()


@contextmanager
def quietly_on_one_thread() -> Iterator[None]:
    with one_thread(), warnings.catch_warnings(action="ignore"):
        yield


class Fitted(NamedTuple):
    prediction: Prediction  # for the test rows
    estimator: Any
    X: Any  # what it was fitted to
    source: np.ndarray  # the table's column behind each of those


class _OneCluster(BaseEstimator):
    def fit_predict(self, X: Any) -> np.ndarray:
        return np.zeros(X.shape[0], np.intp)


@dataclass(frozen=True, eq=False)
class Fold:
    table: Table
    settings: FoldSettings
    train: np.ndarray  # masks of rows
    test: np.ndarray
    seed: int  # for the selectors
    _views: dict[tuple[str, bytes], Encoded] = field(default_factory=dict, init=False)

    @cached_property
    def _seen(self) -> Table:
        """The table as views and methods get it. Only a metric sees the labels of an unsupervised task."""
        return self.table.without_labels() if self.table.task == UNSUPERVISED else self.table

    def view(self, name: str, rows: np.ndarray) -> Encoded:
        """The view of this name, learnt from the rows in the mask. It is made once."""
        if not self.table.categories:
            name = name.removesuffix(" with levels")
        key = name, rows.tobytes()
        if key not in self._views:
            self._views[key] = VIEWS[name].make(self._seen, rows, self.settings.n_bins(len(rows)))
        return self._views[key]

    def select(
        self, method: Method, sizes: Collection[Size], *, timed: bool = False, slow_rows: int | None = None
    ) -> dict[Size, Picks]:
        """The picks at each size. A method that is slow in rows sees at most ``slow_rows`` of them."""
        table = self._seen
        selector = self.settings.build_selector(method, table.task, len(table.y), self.seed)
        if table.task == UNSUPERVISED and selector.get_params().get("n_clusters", 0) is None:
            selector.set_params(n_clusters=len(self.table.classes) or None)
        rows = self._rows_for(method, slow_rows)
        preparation = "sparse" if table.is_sparse else self.settings.method_preparation(method)
        name = FOR_METHODS[preparation][method.form]
        if VIEWS[name].by_rank:
            view = self.view(name, rows)
            X = view.X
            y = target_by_rank(table.y[rows], table.task)
        else:
            view = self.view(name, self._learning_rows(preparation))
            X = view.take(slice(None) if rows.all() else rows)
            y = table.y[rows]
        if method.source_hash:  # a plug-in might write into it
            X = X.copy()
        if timed and isinstance(selector, Selector) and not method.source_hash:
            example = clone(selector).set_params(n_features_to_select=3)
            example.task = UNSUPERVISED if table.task == UNSUPERVISED else None
            _warm(example, view.X.dtype, len(table.classes))
        groups = None if table.groups is None else table.groups[rows]
        labels = None if table.task == UNSUPERVISED else y
        return subsets(selector, Seen(X, labels, view.source, table.task, groups), sizes, timed=timed)

    def predict(self, model: Model, columns: Collection[int]) -> Prediction:
        return self.fit(model, columns).prediction

    def fit(self, model: Model, columns: Collection[int]) -> Fitted:
        preparation = "sparse" if self.table.is_sparse else self.settings.model_preparation()
        view = self.view(FOR_MODELS[preparation][model.form], self._learning_rows(preparation)).only(columns)
        X = view.take(self.train)
        X_test = view.take(self.test)
        if model.single_precision:
            X = X.astype(np.float32)
            X_test = X_test.astype(np.float32)
        estimator = self._estimator(model, X) if len(columns) else self._guesser()
        prediction = task_of(self.table).predict(
            estimator, X, X_test, self.table, self.train, self.test, votes=model.predicts_by_votes
        )
        return Fitted(prediction, estimator, X, view.source)

    def _guesser(self) -> Any:
        """With no column, every model can only give the commonest class, the mean, or one cluster."""
        if self.table.task == UNSUPERVISED:
            return _OneCluster()
        return DummyClassifier() if self.table.classes else DummyRegressor()

    def _rows_for(self, method: Method, slow_rows: int | None) -> np.ndarray:
        sees_test_rows = method.variant_sees_test_rows and self.settings.variant(method) != "default"
        rows = self.train | sees_test_rows  # as the thesis's SPEC did
        if not (method.slow_in_rows and slow_rows):
            return rows
        sample = sample_rows(strata_of(self.table), np.flatnonzero(rows), slow_rows, self.seed)
        return np.isin(np.arange(len(rows)), sample)

    def _learning_rows(self, preparation: Preparation) -> np.ndarray:
        """The training rows, unless the protocol repeats the thesis's binning of the whole table."""
        return self.train | (preparation == "codes" and self.settings.bins_from == "all")

    def _estimator(self, model: Model, X: Any) -> Any:
        weights = self.settings.class_weights if self.table.task == CLASSIFICATION else "none"
        class_sizes = sizes_of_classes(self.table.y[self.train]) if weights == "decisions" else ()
        estimator = self.settings.build_model(model, self.table.task, class_sizes)
        if isinstance(estimator, MLP):
            _warm(clone(estimator).set_params(max_iter=1), X.dtype, 3)
        if weights == "none":
            return estimator
        # Only a plug-in may decide by a rule of its own.
        own_rule = None if model.source_hash else False
        return EqualClasses(estimator, prefer_weights=weights == "balanced", own_rule=own_rule)


def _warm(estimator: Any, dtype: np.dtype, n_classes: int) -> None:
    """Compile or load its loops for this kind of table, so that the clock does not see it."""
    kind = type(estimator).__name__, dtype.str, n_classes
    if kind not in _warmed:
        _warmed.add(kind)
        X = np.random.default_rng(0).random((2 * n_classes + 12, 20))
        y = np.arange(len(X)) % n_classes if n_classes else X[:, 0]
        estimator.fit(np.floor(9 * X).astype(dtype), y)
