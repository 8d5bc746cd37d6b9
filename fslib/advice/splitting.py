"""A user's ``cv``, groups and time -> splits of a table, or of the training rows of another split."""

import warnings
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import PredefinedSplit

from fslib.data import Table
from fslib.errors import InputError, option
from fslib.evaluation.splits import Split, cross_validation, forward_in_time
from fslib.evaluation.tasks import strata_of

FOLDS = 5
LEAST_TRAINING_ROWS = 8


class Splitting:
    """``cv`` is None, a number of folds, a scikit-learn splitter, or pairs of training and test positions."""

    def __init__(self, cv: Any, n_rows: int) -> None:
        self.is_ours = cv is None or isinstance(cv, Integral)
        self._cv: Any = FOLDS if cv is None else cv
        self._pairs: list[Split] | None = None
        if isinstance(cv, PredefinedSplit):
            self._pairs = _as_masks(cv.split(), n_rows)
        elif isinstance(cv, Iterable) and not isinstance(cv, str):
            self._pairs = _as_masks(cv, n_rows)
        elif not (self._cv > 1 if self.is_ours else hasattr(cv, "get_n_splits")):
            raise InputError(
                "cv must be two or more folds, a scikit-learn splitter, or pairs of training and test rows; "
                f"got {cv!r}."
            )

    def of(self, table: Table, seed: int) -> list[Split]:
        """Those on which a model can be both fitted and tested. It refuses if there is none."""
        splits = self._proposed(table, seed % 2**32)
        if any((split.train & split.test).any() for split in splits):
            raise InputError("cv has rows that are in both the training and the test set of one split.")
        if table.time is not None and not all(precedes(table.time, split) for split in splits):
            raise InputError(
                "With time, training must precede testing. Leave out cv, or use TimeSeriesSplit."
            )
        if table.groups is not None:
            splits = [self._with_groups_apart(table, split) for split in splits]
        usable = [split for split in splits if _is_usable(table, split)]
        if not usable:
            raise TooFewRows(
                f"The splits leave too few rows. Each needs a test row, and {LEAST_TRAINING_ROWS} or more "
                f"training rows whose targets differ. {self._remedy(table)}"
            )
        return usable

    def _proposed(self, table: Table, seed: int) -> list[Split]:
        if self._pairs is not None:  # they name rows of the table as it was given
            rows = np.arange(len(table.y)) if table.lines is None else table.lines - 1
            return [Split(split.train[rows], split.test[rows]) for split in self._pairs]
        if not self.is_ours:
            return self._by_splitter(table)
        if table.time is not None:
            return forward_in_time(table.time, self._cv)
        n_units = len(table.y) if table.groups is None else len(np.unique(table.groups))
        if n_units < 2:
            return []
        return cross_validation(strata_of(table), min(self._cv, n_units), seed, groups=table.groups)

    def _by_splitter(self, table: Table) -> list[Split]:
        """It sees the rows in the order of time, if there is one."""
        order = np.arange(len(table.y)) if table.time is None else np.argsort(table.time, kind="stable")
        seen = table if table.time is None else table.only_rows(order)
        try:
            with warnings.catch_warnings(action="ignore"):  # about small classes
                splits = _as_masks(self._cv.split(seen.X, seen.y, seen.groups), len(order))
        except ValueError as error:
            raise TooFewRows(f"cv cannot split {len(order):,} rows: {error}") from error
        if table.time is None:
            return splits
        back = order.argsort()
        splits = [Split(split.train[back], split.test[back]) for split in splits]
        # A splitter knows nothing of ties, so a moment that it cuts in two is only tested.
        return [
            split._replace(train=split.train & ~np.isin(table.time, table.time[split.test]))
            for split in splits
        ]

    def _with_groups_apart(self, table: Table, split: Split) -> Split:
        """Through time a group may go on into the test rows. Its earlier ones are then left out."""
        is_tested = np.isin(table.groups, table.groups[split.test])  # type: ignore[arg-type, index]
        if table.time is None and (split.train & is_tested).any():
            raise InputError(
                "cv puts rows of one group in both training and test. Give a splitter that keeps groups "
                "together, or leave out the groups."
            )
        return split._replace(train=split.train & ~is_tested)

    def _remedy(self, table: Table) -> str:
        if table.time is not None and table.groups is not None:
            return f"A group that is tested is never trained on, so give {option('time')} without the groups."
        if table.time is not None:
            return "The time needs more different values, or the table more rows."
        if not self.is_ours:
            return "Give another cv, or none."
        return "The table needs more rows." if table.groups is None else "The table needs more groups."


class TooFewRows(InputError):
    """Inside another split, it means only that nothing can be measured there."""


def precedes(time: np.ndarray, split: Split) -> bool:
    return bool(time[split.train].max(initial=-1) < time[split.test].min(initial=time.max() + 1))


def _is_usable(table: Table, split: Split) -> bool:
    return bool(
        split.test.any() and split.train.sum() >= LEAST_TRAINING_ROWS and np.ptp(table.y[split.train])
    )


def _as_masks(pairs: Iterable[Any], n_rows: int) -> list[Split]:
    splits = []
    for pair in pairs:
        train, test = np.zeros((2, n_rows), bool)
        try:
            training_rows, test_rows = pair
            train[training_rows] = True
            test[test_rows] = True
        except (IndexError, TypeError, ValueError) as error:
            raise InputError(
                f"cv must give pairs of positions among the {n_rows:,} rows: {error}."
            ) from error
        splits.append(Split(train, test))
    return splits
