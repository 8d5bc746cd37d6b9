"""Five ways to walk through subsets, on one engine that scores each subset once."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from fslib.selectors.ties import TIE, best

Subset = tuple[int, ...]
Step = dict[str, Any]


class Search:
    """Scores subsets, and remembers the steps taken. ``score`` takes a list of subsets."""

    def __init__(
        self, score: Callable[[list[Subset]], list[float]], n_columns: int, forced: Subset = ()
    ) -> None:
        self._score = score
        self.forced = forced
        self.everything = tuple(range(n_columns))
        self.scores: dict[Subset, float] = {}
        self.history: list[Step] = []
        self.best_by_size: dict[int, Step] = {}

    def _scored(self, subsets: list[Subset]) -> list[float]:
        new = [subset for subset in subsets if subset not in self.scores]
        self.scores.update(zip(new, self._score(new), strict=True))
        return [self.scores[subset] for subset in subsets]

    def start(self, subset: Subset) -> Subset:
        if subset:
            self.take(
                {"action": "start", "feature": None, "subset": subset, "score": self._scored([subset])[0]}
            )
        return subset

    def best_move(self, subset: Subset, adding: bool, fixed: Iterable[int] = ()) -> Step:
        """The best addition or removal that leaves the fixed columns as they are."""
        movable = sorted(
            (set(self.everything) - set(subset) if adding else set(subset)) - {*fixed, *self.forced}
        )
        subsets = [tuple(sorted(set(subset) ^ {column})) for column in movable]
        scores = self._scored(subsets)
        at = best(np.nan_to_num(scores, nan=-np.inf))
        action = "add" if adding else "remove"
        return {"action": action, "feature": movable[at], "subset": subsets[at], "score": scores[at]}

    def is_record(self, step: Step) -> bool:
        record = self.best_by_size.get(len(step["subset"]))
        return record is None or step["score"] > record["score"] + TIE

    def take(self, step: Step) -> Subset:
        self.history.append(step)
        if self.is_record(step):
            self.best_by_size[len(step["subset"])] = step
        return step["subset"]


def _one_way(search: Search, k: int, *, adding: bool, floating: bool) -> None:
    subset = origin = search.start(search.forced if adding else search.everything)
    while len(subset) != k:
        step = search.best_move(subset, adding)
        subset = search.take(step)
        newest = step["feature"]
        # Step back while that raises the score and sets a record for its size, which cannot go on for ever.
        while floating and abs(len(subset) - len(origin)) > 2:
            back = search.best_move(subset, not adding, fixed=[newest])
            if not (back["score"] > search.scores[subset] + TIE and search.is_record(back)):
                break
            subset = search.take(back)


def _bidirectional(search: Search, k: int) -> None:
    """Neither side may undo the other, so the small subset stays inside the large one."""
    small = search.start(search.forced)
    large = search.start(search.everything)
    while k not in (len(small), len(large)):
        small = search.take(search.best_move(small, True, fixed=set(search.everything) - set(large)))
        if len(small) < k:
            large = search.take(search.best_move(large, False, fixed=small))


STRATEGIES: dict[str, Callable[[Search, int], None]] = {
    "forward": partial(_one_way, adding=True, floating=False),
    "backward": partial(_one_way, adding=False, floating=False),
    "bidirectional": _bidirectional,
    "floating-forward": partial(_one_way, adding=True, floating=True),
    "floating-backward": partial(_one_way, adding=False, floating=True),
}
