"""The choices that advice is made from: methods by sizes, fitted on some rows and tried on others."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

from fslib.data import Table
from fslib.errors import blaming
from fslib.selectors import GreedySelector
from fslib.study.encoding import encode, selector_views
from fslib.study.fold import BASELINE, quietly_on_one_thread
from fslib.study.plugins import Plugin
from fslib.study.protocol import PRESETS
from fslib.study.scoring import as_classes
from fslib.study.selecting import subsets

COSTLY = ("relieff", "spec", "rfs", "laplacian")  # quadratic in rows, or iterative
COSTLY_ROWS = 2_000
_GREEDY_PAIRS = 2_000_000  # picks times columns

Choice = tuple[str, int]  # a method, and the size asked of it


def ladder(n_columns: int) -> list[int]:
    """1, 2, 3, 4, 6, 8, 11, ... below the number of columns; sparser for a wide table."""
    steps = min(round(2 * np.log2(n_columns)), 16)
    return [
        k
        for k in np.unique(np.geomspace(1, n_columns, steps + 1).round().astype(int)).tolist()
        if k < n_columns
    ]


def greedy_limit(n_columns: int) -> int:
    return max(_GREEDY_PAIRS // n_columns, 20)


def sample_rows(y: np.ndarray, rows: np.ndarray, most: int, seed: int) -> np.ndarray:
    """About ``most`` of these rows, in the classes' proportions, with up to 20 of even the rarest."""
    if len(rows) <= most:
        return rows
    rng = np.random.default_rng(seed)
    members = [rng.permutation(rows[y[rows] == label]) for label in np.unique(y[rows])]
    return np.sort(np.concatenate([each[: max(len(each) * most // len(rows), 20)] for each in members]))


@dataclass(frozen=True, eq=False)
class Candidates:
    table: Table
    methods: dict[str, Plugin | None]
    classifier: Any
    seed: int

    def select(self, train: np.ndarray, only: Choice | None = None) -> dict[Choice, list[int]]:
        """The columns of every choice, or of one, from the rows in the mask. Keeping all is always there."""
        width, protocol = len(self.table.columns), PRESETS["corrected"]
        picks = {(BASELINE, width): list(range(width))}
        encoded = selector_views(self.table, train, protocol.n_bins(int(train.sum())))
        for method, plugin in self.methods.items():
            selector = (
                plugin.build(self.seed) if plugin else protocol.selector(method, int(train.sum()), self.seed)
            )
            limit = greedy_limit(width) if isinstance(selector, GreedySelector) else width
            sizes = [k for k in ladder(width) if k <= limit and only in (None, (method, k))]
            if sizes:
                data, rows = encoded[getattr(selector, "nominal", False)], np.flatnonzero(train)
                rows = sample_rows(self.table.y, rows, COSTLY_ROWS, self.seed) if method in COSTLY else rows
                with blaming(method):
                    found = subsets(
                        selector, data.X[rows], self.table.y[rows], data.source, sizes, timed=False
                    )
                picks |= {(method, k): found[k][0] for k in sizes}
        return picks

    def predict(
        self, train: np.ndarray, test: np.ndarray, only: Choice | None = None
    ) -> tuple[dict[Choice, np.ndarray], dict[Choice, list[int]]]:
        """Each choice's predictions for the test rows, and its columns."""
        with quietly_on_one_thread():
            picks, encoded = self.select(train, only), encode(self.table, train)
            by_set = dict.fromkeys(map(frozenset, picks.values()), np.empty(0))
            for columns in by_set:
                X = encoded.take(slice(None), list(columns))
                by_set[columns] = self._fit_and_predict(X[train], self.table.y[train], X[test])
        return {choice: by_set[frozenset(columns)] for choice, columns in picks.items()}, picks

    def _fit_and_predict(self, X: np.ndarray, y: np.ndarray, X_test: np.ndarray) -> np.ndarray:
        # Some classifiers raise where no column varies within any class, and a tree needs no variance.
        first_of_class = np.unique(y, return_index=True)[1][np.unique(y, return_inverse=True)[1]]
        model = (
            DecisionTreeClassifier(random_state=0)
            if (X[first_of_class] == X).all()
            else clone(self.classifier)
        )
        with blaming(type(model).__name__):
            return as_classes(model.fit(X, y).predict(X_test), len(X_test), len(self.table.classes))
