"""A study's work as jobs for a pool, with a progress bar."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from tqdm import tqdm

from fslib.parallel import Pool
from fslib.study.experiment import Row
from fslib.study.manifest import hardware

Finished = Iterator[tuple[list[Row], str]]  # each job's rows, and the hardware that made them


@dataclass(frozen=True, eq=False)
class Job:
    load: Callable[
        [], Callable[[], list[Row]]
    ]  # gives the work with its table, just before a worker needs it
    cost: float  # a guess, for the time left


def _on_this_hardware(work: Callable[[], list[Row]]) -> tuple[list[Row], str]:
    return work(), hardware()


def perform(pool: Pool, jobs: list[Job], title: str, progress: bool) -> Finished:
    """Yield each result as it arrives."""
    if not jobs:
        return
    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left"
    total = sum(job.cost for job in jobs)
    loaded = (partial(_on_this_hardware, job.load()) for job in jobs)
    with (
        tqdm(
            total=total, desc=title, bar_format=layout, smoothing=0, mininterval=1, disable=not progress
        ) as bar,
        closing(pool.as_finished(loaded)) as finished,
    ):
        for number, result in finished:
            yield result
            bar.update(jobs[number].cost)
