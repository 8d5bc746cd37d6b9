"""Methods side by side, with the dataset as the unit. Related datasets count once, by their mean."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import ceil, log2

import pandas as pd

from fslib.analysis import paired
from fslib.analysis.scores import Scores, need
from fslib.analysis.stability import stability
from fslib.study.sizes import OWN

TOO_FEW = "too few to tell"


def datasets_needed(n_tests: int, alpha: float) -> int:
    """With fewer, not even a win on every dataset passes Wilcoxon's test under Holm's correction."""
    return ceil(log2(2 * n_tests / alpha) + 1e-9)


@dataclass(frozen=True, eq=False)
class Board:
    """Methods that met on equal terms: all at the given sizes, or each at its own."""

    scores: Scores
    alpha: float = 0.05

    @property
    def at_own_size(self) -> bool:
        return self.scores.sizes == [OWN]

    @cached_property
    def gains(self) -> pd.DataFrame:
        """Points over all columns, as families of datasets by methods. The best mean rank comes first."""
        gains = self.scores.by_dataset()
        return gains[paired.mean_ranks(gains).index]

    @cached_property
    def standings(self) -> pd.DataFrame:
        """A row for each method: its mean rank, its test against all columns, and what it keeps and costs."""
        rows = self.scores.table.assign(kept=100 * self.scores.share_kept)
        kept, seconds = (
            self.scores.by_family(rows.pivot_table(value, "dataset", "method")).median()
            for value in ("kept", "select_seconds")
        )
        steadiness = pd.concat(stability(self.scores, size) for size in self.scores.sizes)
        table = self._tests(self.gains).assign(
            kept=kept,
            stability=self.scores.by_family(steadiness.groupby(level=0).mean()).mean(),
            seconds=seconds,
        )
        table.insert(0, "rank", paired.mean_ranks(self.gains))
        return table.rename_axis("method")

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Each method less each one that ranks below it. All pairs are one family of tests."""
        differences = pd.DataFrame(
            {(a, b): self.gains[a] - self.gains[b] for a, b in combinations(self.gains, 2)}
        )
        return self._tests(differences).rename_axis(["method", "against"])

    def against_the_rest(self, method: str) -> pd.DataFrame:
        """One method less each other. These are fewer tests than all pairs, so the correction is milder."""
        differences = self.gains.drop(columns=method).rsub(self.gains[method], axis=0)
        return self._tests(differences).rename_axis("against")

    def gains_by_model(self, method: str) -> pd.DataFrame:
        """One method's, as families of datasets by models."""
        gains = self.scores.only(method=method).table.pivot_table("difference", "dataset", "classifier")
        return self.scores.by_family(gains[self.scores.classifiers])

    def by_model(self) -> pd.DataFrame:
        """Methods by models: the mean gain."""
        means = {method: self.gains_by_model(method).mean() for method in self.gains}
        return pd.DataFrame(means).T.rename_axis(index="method", columns=None)

    def _tests(self, differences: pd.DataFrame) -> pd.DataFrame:
        tests = paired.paired_tests(differences, self.alpha)
        enough = len(differences) >= datasets_needed(differences.shape[1], self.alpha)
        return tests if enough else tests.assign(verdict=TOO_FEW)


def at_equal_sizes(scores: Scores, alpha: float = 0.05) -> Board:
    """The board of the methods at the sizes that they were given."""
    return Board(scores.only(size=set(scores.sizes) - {OWN}), alpha)


def at_own_size(scores: Scores, alpha: float = 0.05) -> Board:
    """The board of the methods that chose their size."""
    need(OWN in scores.sizes, "it needs a method that chooses its own size")
    return Board(scores.only(size=OWN), alpha)


def boards(scores: Scores, alpha: float = 0.05) -> list[Board]:
    """At the given sizes, then at the methods' own. Ranked together, whoever kept most would lead."""
    kinds = {at_equal_sizes: scores.sizes != [OWN], at_own_size: OWN in scores.sizes}
    return [board(scores, alpha) for board, applies in kinds.items() if applies]
