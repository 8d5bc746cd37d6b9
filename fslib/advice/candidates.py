"""The choices that advice is made from: methods by sizes, fitted on some rows and tried on others."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fslib.data import Table
from fslib.errors import FAILURES, blaming, reason
from fslib.evaluation.fold import Fold, quietly_on_one_thread
from fslib.evaluation.methods import BASELINE, Method
from fslib.evaluation.metrics import Prediction
from fslib.evaluation.recipe import Recipe
from fslib.models import Model

SLOW_ROWS = 2_000

Choice = tuple[str, int]  # a method, and the size asked of it


class Trial(NamedTuple):
    """One fold's outcome for each choice."""

    picks: dict[Choice, list[int]]
    answers: dict[Choice, Prediction]
    failures: dict[Choice, str]  # where the model could not be fitted, why


def ladder(n_columns: int) -> list[int]:
    """1, 2, 3, 4, 6, 8, 11, ... below the number of columns; sparser for a wide table."""
    steps = min(round(2 * np.log2(n_columns)), 16)
    sizes = np.unique(np.geomspace(1, n_columns, steps + 1).round().astype(int))
    return sizes[sizes < n_columns].tolist()


@dataclass(frozen=True, eq=False)
class Candidates:
    table: Table
    methods: dict[str, Method]
    model: Model
    recipe: Recipe

    @property
    def everything(self) -> Choice:
        return BASELINE, len(self.table.columns)

    def columns(self, choice: Choice) -> list[int]:
        """What it picks on all rows."""
        rows = np.ones(len(self.table.y), bool)
        with quietly_on_one_thread():
            return self._select(Fold(self.table, self.recipe, rows, ~rows, self.recipe.seed), choice)[choice]

    def trial(self, train: np.ndarray, test: np.ndarray, only: Choice | None = None) -> Trial:
        """Try every choice, or one. Keeping all is always there, and must work."""
        fold, width = Fold(self.table, self.recipe, train, test, self.recipe.seed), len(self.table.columns)
        with quietly_on_one_thread():
            with blaming(self.model.name):
                by_set = {frozenset(range(width)): fold.predict(self.model, range(width))}
            trial = Trial(self._select(fold, only), {}, {})
            for choice, picked in trial.picks.items():
                try:
                    if (columns := frozenset(picked)) not in by_set:
                        by_set[columns] = fold.predict(self.model, columns)
                    trial.answers[choice] = by_set[columns]
                except FAILURES as error:
                    trial.failures[choice] = reason(error)
        return trial

    def _select(self, fold: Fold, only: Choice | None) -> dict[Choice, list[int]]:
        width = len(self.table.columns)
        picks = {self.everything: list(range(width))}
        for name, method in self.methods.items():
            if sizes := [
                k for k in ladder(width) if k <= method.max_picks(width) and only in (None, (name, k))
            ]:
                with blaming(name):
                    found = fold.select(method, sizes, slow_rows=SLOW_ROWS)
                picks |= {(name, k): found[k].columns for k in sizes}
        return picks
