"""Run calls here, or in worker processes where that is worth the seconds that they take to start."""

from collections.abc import Callable, Iterable, Iterator
from itertools import starmap
from time import perf_counter
from typing import Any, TypeVar

from joblib import Parallel, delayed
from tqdm import tqdm

from fslib.evaluation.following import following

Result = TypeVar("Result")
_WORTH_WORKERS = 12  # seconds of work


class Crew:
    def __init__(self, n_jobs: int, bar: tqdm) -> None:
        self._n_jobs, self._bar, self._hired = n_jobs, bar, False

    def map(self, work: Callable[..., Result], calls: Iterable[tuple[Any, ...]]) -> list[Result]:
        results = []
        for result in self._results(work, list(calls)):
            results.append(result)
            self._bar.update()
        return results

    def _results(self, work: Callable[..., Result], calls: list[tuple[Any, ...]]) -> Iterator[Result]:
        done, quickest = 0, float("inf")
        while done < len(calls) and not self._hired:
            start = perf_counter()
            yield work(*calls[done])
            done, quickest = done + 1, min(quickest, perf_counter() - start)
            # The first call also loads libraries and compiled loops.
            self._hired = done > 1 and self._n_jobs != 1 and quickest * (len(calls) - done) > _WORTH_WORKERS
        if rest := calls[done:]:
            workers = Parallel(self._n_jobs, return_as="generator", **following())
            yield from workers(starmap(delayed(work), rest))
