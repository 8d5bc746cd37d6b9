"""A protocol applied to a table: its folds, and each fold's work as rows to store."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from fslib.data import Table
from fslib.data.known import LEAKS, with_groups
from fslib.data.leak_checks import suspicious_columns
from fslib.errors import FAILURES, InputError, reason
from fslib.evaluation.fold import Fold, quietly_on_one_thread
from fslib.evaluation.methods import BASELINE, Method
from fslib.evaluation.selecting import Picks, Size
from fslib.evaluation.splits import Split, cross_validation, sample_rows
from fslib.evaluation.tasks import strata_of, task_of
from fslib.models import Model
from fslib.study.protocol import Protocol
from fslib.study.sizes import ALL, OWN, exponent_of
from fslib.study.store import OK
from fslib.task_names import CLASSIFICATION

Row = dict[str, Any]


def prepared(table: Table, protocol: Protocol) -> Table:
    """The table as the protocol uses it, with a notice for whatever it does to it."""
    notices = list(table.notices)
    table = with_groups(table)
    leaks = [name for name in LEAKS.get(table.key, ()) if name in table.columns]
    if leaks and protocol.leaks == "drop":
        table = table.without(leaks)
        notices.append(f"Dropped as identifiers, or for giving the target away: {', '.join(leaks)}.")
    if Path(table.origin).is_absolute():  # a user's file
        notices += suspicious_columns(table)
    length = len(table.y)
    if 0 < protocol.max_rows < length:
        table = table.only_rows(
            sample_rows(strata_of(table), np.arange(length), protocol.max_rows, protocol.seed)
        )
        notices.append(f"Used a sample of {len(table.y):,} of the {length:,} rows.")
    smallest = np.bincount(table.y).min() if table.task == CLASSIFICATION else np.inf
    if smallest < protocol.folds:
        notices.append(
            f"The smallest class has {smallest} row(s), for {protocol.folds} folds. It is kept: "
            "each row is tested once, and balanced accuracy pools the folds."
        )
    if not protocol.ladder(len(table.columns)):
        notices.append(f"None of the protocol's sizes is below its {len(table.columns)} columns.")
    return replace(table, notices=tuple(notices))


def folds_of(table: Table, protocol: Protocol) -> list["StudyFold"]:
    """Every fold of every repeat, numbered throughout."""
    stratified = protocol.split == "stratified"
    folds: list[StudyFold] = []
    for repeat in range(protocol.n_folds(len(table.y)) // protocol.folds):
        # Far apart, so that one seed's second repeat is not the next seed's first.
        seed = protocol.seed + 1_000_003 * repeat
        try:
            splits = cross_validation(
                strata_of(table), protocol.folds, seed, groups=table.groups, stratified=stratified
            )
        except InputError as error:
            raise InputError(f"{table.key}: {error} Ask for fewer with --set folds=N.") from error
        for split in splits:
            folds.append(StudyFold(table, protocol, len(folds), split))
    return folds


def baseline(table_key: str, fold: int) -> Row:
    """Keeping everything, as a selection."""
    return {**_place(table_key, fold, BASELINE, ALL), "columns": None, "select_seconds": 0.0, "status": OK}


def _place(table_key: str, fold: int, method: str, size: str) -> Row:
    return {"dataset": table_key, "fold": fold, "method": method, "size": size, "exponent": exponent_of(size)}


@dataclass(frozen=True, eq=False)
class StudyFold:
    table: Table
    protocol: Protocol
    number: int
    split: Split

    def selections(self, methods: Iterable[Method]) -> list[Row]:
        """A row for each method and each size that it serves."""
        fold = self._fold()
        rows = []
        with quietly_on_one_thread():
            for method in methods:
                sizes = self.protocol.sizes_for(method, len(self.table.columns), self.table.task)
                try:
                    found = fold.select(method, sizes.values(), timed=True)
                    status = OK
                except FAILURES as error:
                    found = dict.fromkeys(sizes.values(), Picks([], [], np.nan, ordered=False))
                    status = f"selection: {reason(error)}"
                rows += [row | {"status": status} for row in self._picked(method, sizes, found)]
        return rows

    def results(self, model: Model, selections: list[Row]) -> list[Row]:
        """A row for each selection. One fit serves all that picked the same columns."""
        fold = self._fold()
        position = {column: at for at, column in enumerate(self.table.columns)}
        outcomes: dict[frozenset[int], Row] = {}
        rows = []
        with quietly_on_one_thread():
            for selection in selections:
                names = self.table.columns if selection["method"] == BASELINE else selection["columns"]
                picked = frozenset(position[name] for name in names)
                if selection["status"] == OK and picked not in outcomes:
                    outcomes[picked] = _outcome(fold, model, picked)
                row = {field: value for field, value in selection.items() if field != "columns"}
                rows.append(
                    {**row, "classifier": model.name, "n_selected": len(picked), **outcomes.get(picked, {})}
                )
        return rows

    def _fold(self) -> Fold:
        seed = zlib.crc32(repr((self.protocol.seed, self.number, len(self.table.y))).encode())
        return Fold(self.table, self.protocol, *self.split, seed)

    def _picked(self, method: Method, sizes: dict[str, Size], found: dict[Size, Picks]) -> list[Row]:
        if OWN in sizes and not (method.takes_size or found[None].ordered):
            sizes = {OWN: None}
        return [
            _place(self.table.key, self.number, method.name, size)
            | {
                "columns": [self.table.columns[at] for at in found[k].columns],
                "select_seconds": found[k].seconds,
            }
            for size, k in sizes.items()
        ]


def _outcome(fold: Fold, model: Model, columns: frozenset[int]) -> Row:
    task = task_of(fold.table)
    try:
        answer = fold.predict(model, columns)
        scores = {metric.name: metric.score(answer) for metric in task.metrics}
    except FAILURES as error:
        return {"status": f"classifier: {reason(error)}"}
    return (
        scores
        | {task.tally: answer.tally.tolist()}
        | {"fit_seconds": answer.fit_seconds, "predict_seconds": answer.predict_seconds}
    )
