"""The choices that advice is made from: methods by sizes, fitted on some rows and tried on others."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fslib.data import Table
from fslib.errors import FAILURES, blaming, reason
from fslib.evaluation.fold import Fold, quietly_on_one_thread
from fslib.evaluation.fold_settings import FoldSettings
from fslib.evaluation.methods import BASELINE, Method
from fslib.evaluation.metrics import Prediction
from fslib.evaluation.splits import Split
from fslib.models import Model

SLOW_ROWS = 2_000

Choice = tuple[str, int]  # a method, and the size asked of it


class Trial(NamedTuple):
    """One fold's outcome for each choice."""

    picks: dict[Choice, list[int]]
    answers: dict[Choice, Prediction]
    failures: dict[Choice, str]  # where the model could not be fitted, why


def ladder(largest: int) -> list[int]:
    """1, 2, 3, 4, 6, 9, ... up to the largest; sparser where that is large."""
    steps = min(round(2 * np.log2(largest)), 10)
    return np.unique(np.geomspace(1, largest, steps + 1).round().astype(int)).tolist()


@dataclass(frozen=True, eq=False)
class Candidates:
    table: Table
    methods: dict[str, Method]
    model: Model
    settings: FoldSettings
    max_features: int

    @property
    def everything(self) -> Choice:
        return BASELINE, len(self.table.columns)

    def sizes(self, method: Method) -> list[int]:
        """Up to 50 columns or half the rows, whichever is more. Past that, there is little to learn from."""
        length, width = self.table.X.shape
        affordable = method.max_picks(self.table.X.size, width)
        largest = int(min(self.max_features, max(length // 2, 50), affordable, width))
        return [k for k in ladder(largest) if k < width]

    def trial(self, split: Split) -> Trial:
        """Try every choice."""
        fold = self._fold(self.table, split)
        width = len(self.table.columns)
        picks = {self.everything: list(range(width))} if width <= self.max_features else {}
        with quietly_on_one_thread():
            for name, method in self.methods.items():
                picks |= self._select(fold, name, self.sizes(method))
            return self._tried(fold, picks)

    def test(self, split: Split, choice: Choice, columns: list[int]) -> Trial:
        """Try these columns, and all of them."""
        picks = {self.everything: list(range(len(self.table.columns))), choice: columns}
        with quietly_on_one_thread():
            return self._tried(self._fold(self.table, split), picks)

    def picks_on(self, table: Table, choice: Choice) -> list[int]:
        if choice == self.everything:
            return list(range(len(table.columns)))
        rows = np.ones(len(table.y), bool)
        with quietly_on_one_thread():
            return self._select(self._fold(table, Split(rows, ~rows)), choice[0], [choice[1]])[choice]

    def _fold(self, table: Table, split: Split) -> Fold:
        return Fold(table, self.settings, *split, self.settings.seed)

    def _select(self, fold: Fold, name: str, sizes: list[int]) -> dict[Choice, list[int]]:
        with blaming(name):
            found = fold.select(self.methods[name], sizes, slow_rows=SLOW_ROWS) if sizes else {}
        return {(name, k): found[k].columns for k in sizes if len(found[k].columns) <= self.max_features}

    def _tried(self, fold: Fold, picks: dict[Choice, list[int]]) -> Trial:
        """A subset may fail, but keeping all must work."""
        trial = Trial(picks, {}, {})
        by_set = {}
        if self.everything in picks:
            with blaming(self.model.name):
                by_set[frozenset(picks[self.everything])] = fold.predict(self.model, picks[self.everything])
        for choice, picked in picks.items():
            columns = frozenset(picked)
            try:
                if columns not in by_set:
                    by_set[columns] = fold.predict(self.model, columns)
                trial.answers[choice] = by_set[columns]
            except FAILURES as error:
                trial.failures[choice] = reason(error)
        return trial
