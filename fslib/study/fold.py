"""One fold's work: select columns on its training rows, then score a classifier on each subset."""

import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from fslib.data import Table
from fslib.data.known import LEAKS, with_groups
from fslib.errors import FAILURES, InputError, reason
from fslib.study.encoding import Encoded, encode, selector_views
from fslib.study.plugins import Plugin
from fslib.study.protocol import Protocol
from fslib.study.scoring import evaluate
from fslib.study.selecting import subsets
from fslib.study.splits import assign_folds
from fslib.study.store import OK

BASELINE = "none"
Row = dict[str, Any]
_warmed: set[tuple[str, str, int]] = set()


def prepared(table: Table, protocol: Protocol) -> Table:
    """The table as the protocol uses it, with a notice for whatever it does to it."""
    table, notices = with_groups(table), list(table.notices)
    leaks = [name for name in LEAKS.get(table.key, ()) if name in table.columns]
    if leaks and protocol.leaks == "drop":
        table = table.without(leaks)
        notices.append(f"Dropped as identifiers, or for giving the class away: {', '.join(leaks)}.")
    if (smallest := np.bincount(table.y).min()) < protocol.folds:
        notices.append(
            f"The smallest class has {smallest} row(s), for {protocol.folds} folds. It is kept: "
            "each row is tested once, and balanced accuracy pools the folds."
        )
    return replace(table, notices=tuple(notices))


def folds_of(table: Table, protocol: Protocol) -> list["Fold"]:
    stratified = protocol.split == "stratified"
    try:
        fold = assign_folds(
            table.y, protocol.folds, protocol.seed, stratified=stratified, groups=table.groups
        )
    except InputError as error:
        raise InputError(f"{table.key}: {error} Ask for fewer with --set folds=N.") from error
    return [Fold(table, protocol, number, fold != number) for number in range(protocol.folds)]


@contextmanager
def quietly_on_one_thread() -> Iterator[None]:
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


@dataclass(frozen=True, eq=False)
class Fold:
    table: Table
    protocol: Protocol
    number: int
    train: np.ndarray  # a mask of rows

    def select(self, methods: dict[str, Plugin | None]) -> list[Row]:
        """A row for each method and exponent."""
        rows, sizes = [], self.protocol.sizes(len(self.table.columns))
        with quietly_on_one_thread():
            rows_seen, bins = self._preparation(self.protocol.selector_input)
            encoded = selector_views(self.table, rows_seen, self.protocol.n_bins(len(self.train)), bins)
            for method, plugin in methods.items():
                try:
                    found, status = self._subsets(method, plugin, encoded, list(sizes.values())), OK
                except FAILURES as error:
                    found, status = (
                        dict.fromkeys(sizes.values(), ([], np.nan)),
                        f"selection: {reason(error)}",
                    )
                for exponent, k in sizes.items():
                    names = [self.table.columns[column] for column in found[k][0]]
                    outcome = {"columns": names, "select_seconds": found[k][1], "status": status}
                    rows.append({**self._key(method, exponent), **outcome})
        return rows

    def baseline(self) -> Row:
        """Keeping everything, as a selection. Its size is m to the power 1."""
        return {
            **self._key(BASELINE, 1.0),
            "columns": self.table.columns,
            "select_seconds": 0.0,
            "status": OK,
        }

    def score(self, name: str, plugin: Plugin | None, selections: list[Row]) -> list[Row]:
        """A row for each selection. One fit serves all that picked the same columns."""
        classifier = plugin.build(self.protocol.seed) if plugin else self.protocol.classifier(name)
        position = {column: at for at, column in enumerate(self.table.columns)}
        outcomes: dict[frozenset[str], Row] = {}
        rows = []
        with quietly_on_one_thread():
            rows_seen, bins = self._preparation(self.protocol.classifier_input)
            encoded = encode(self.table, rows_seen, bins=bins)
            for selection in selections:
                picked = frozenset(selection["columns"])
                if selection["status"] == OK and picked not in outcomes:
                    outcomes[picked] = self._evaluate(
                        classifier, encoded, [position[each] for each in picked]
                    )
                outcome = outcomes[picked] if selection["status"] == OK else {}
                row = {field: value for field, value in selection.items() if field != "columns"}
                rows.append({**row, "classifier": name, "n_selected": len(picked), **outcome})
        return rows

    def _key(self, method: str, exponent: float) -> Row:
        return {"dataset": self.table.key, "fold": self.number, "method": method, "exponent": exponent}

    def _preparation(self, form: str) -> tuple[np.ndarray, int | None]:
        """The rows that the encoding learns from, and its bins."""
        if form == "values":
            return self.train, None
        rows = np.ones_like(self.train) if self.protocol.bins_from == "all" else self.train
        return rows, self.protocol.n_bins(len(self.train))

    def _subsets(
        self, method: str, plugin: Plugin | None, encoded: dict[bool, Encoded], sizes: list[int]
    ) -> dict[int, tuple[list[int], float]]:
        seed = zlib.crc32(repr((self.protocol.seed, self.number, len(self.train))).encode())
        selector = plugin.build(seed) if plugin else self.protocol.selector(method, len(self.train), seed)
        data = encoded[getattr(selector, "nominal", False)]
        sees_all = method == "spec" and self.protocol.spec_variant == "skfeature"
        rows = np.ones_like(self.train) if sees_all else self.train
        X, y = np.ascontiguousarray(data.X[rows]), self.table.y[rows]
        if not plugin:
            _warm(selector, X.dtype, len(self.table.classes))
        return subsets(selector, X, y, data.source, sizes)

    def _evaluate(self, classifier: Any, encoded: Encoded, columns: list[int]) -> Row:
        X, y, train = encoded.take(slice(None), columns), self.table.y, self.train
        try:
            return evaluate(classifier, X[train], y[train], X[~train], y[~train], len(self.table.classes))
        except FAILURES as error:
            return {"status": f"classifier: {reason(error)}"}


def _warm(selector: Any, dtype: np.dtype, n_classes: int) -> None:
    """Compile or load the selector's loops for this kind of table, so that the clock does not see it."""
    if (kind := (type(selector).__name__, dtype.str, n_classes)) not in _warmed:
        _warmed.add(kind)
        X = np.random.default_rng(0).random((2 * n_classes + 6, 20)).astype(dtype)
        clone(selector).set_params(n_features_to_select=3).fit(X, np.arange(len(X)) % n_classes)
