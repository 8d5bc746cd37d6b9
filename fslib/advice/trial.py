"""One fold's part in a choice: the subsets that each order proposes, and the models' answers on them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from fslib.advice.auto_order import Ranking, auto_order
from fslib.advice.importances import importances_of
from fslib.data import Table
from fslib.errors import FAILURES, InputError, blaming, reason
from fslib.evaluation.fold import Fold
from fslib.evaluation.fold_settings import FoldSettings
from fslib.evaluation.methods import METHODS, Method
from fslib.evaluation.metrics import Prediction
from fslib.evaluation.splits import Split
from fslib.models import Model

SLOW_ROWS = 2_000


def ladder(largest: int) -> list[int]:
    """1, 2, 3, 4, 6, 9, ... up to the largest; sparser where that is large."""
    steps = min(round(2 * np.log2(largest)), 10)
    return np.unique(np.geomspace(1, largest, steps + 1).round().astype(int)).tolist()


class ModelFailure(InputError):
    """The model that the user chose could not be fitted, or gave no usable answers."""


class _Fit(NamedTuple):
    answer: Prediction
    importances: np.ndarray | None  # for each of the table's columns


@dataclass(frozen=True, eq=False)
class Trial:
    """All folds' trials live at once, so none holds a prepared copy of the table."""

    table: Table
    settings: FoldSettings
    split: Split
    keep: Sequence[int] = ()
    n_jobs: int | None = None  # auto's threads
    _fits: dict[tuple[str, frozenset[int]], _Fit] = field(default_factory=dict, init=False)

    @property
    def everything(self) -> list[int]:
        return list(range(len(self.table.columns)))

    def answer(self, model: Model, columns: Collection[int]) -> Prediction:
        return self._fit(model, columns).answer

    def subsets(self, order: Method | Model, sizes: Sequence[int]) -> Iterator[Ranking]:
        """One for each size, from the largest down. None is worked out before it is asked for."""
        if isinstance(order, Model):
            yield from self._by_elimination(order, sizes)
        elif order is METHODS["auto"]:
            ranking = auto_order(self.table.only_rows(self.split.train), max(sizes), self.keep, self.n_jobs)
            yield from (dict(islice(ranking.items(), size)) for size in sizes)
        else:
            with blaming(order.name):
                found = self._fold(self.table).select(order, sizes, slow_rows=SLOW_ROWS)
            yield from (dict(zip(found[size].columns, found[size].scores, strict=True)) for size in sizes)

    def _by_elimination(self, model: Model, sizes: Sequence[int]) -> Iterator[Ranking]:
        """A model's own order. The fit that scores one size also says which columns to drop for the next."""
        columns = self.everything
        on_the_way = [size for size in ladder(len(columns))[::-1] if sizes[0] < size < len(columns)]
        for size in *on_the_way, *sizes:
            importances = self._fit(model, columns).importances
            if importances is None:
                return
            free = np.setdiff1d(columns, self.keep)
            columns = [*self.keep, *free[np.argsort(-importances[free], kind="stable")].tolist()][:size]
            if size in sizes:
                yield dict(zip(columns, importances[columns].tolist(), strict=True))

    def _fit(self, model: Model, columns: Collection[int]) -> _Fit:
        key = model.name, frozenset(columns)
        if key not in self._fits:
            in_order = sorted(columns)
            try:
                fitted = self._fold(self.table.only_columns(in_order)).fit(model, range(len(in_order)))
            except FAILURES as error:
                raise ModelFailure(
                    f"{model.name} failed on {len(in_order)} column(s). {reason(error)}"
                ) from error
            self._fits[key] = _Fit(
                fitted.prediction, importances_of(fitted, in_order, len(self.table.columns))
            )
        return self._fits[key]

    def _fold(self, table: Table) -> Fold:
        return Fold(table, self.settings, *self.split, self.settings.seed)
