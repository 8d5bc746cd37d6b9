"""Run jobs in this process, in local workers, or on a Dask cluster."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from joblib import Parallel, delayed, parallel_config
from joblib.externals.loky import BrokenProcessPool
from tqdm import tqdm

from fslib.errors import InputError, WorkError
from fslib.evaluation.following import following
from fslib.study.manifest import hardware

CONNECT_SECONDS = 10
_RESUME = "Finished work is kept: run the same command to go on."


@dataclass(frozen=True, eq=False)
class Job:
    load: Callable[[], Callable[[], Any]]  # gives the work with its table, just before a worker needs it
    cost: float  # a guess, for the time left


Finished = Iterator[tuple[Any, str]]  # each job's result and the hardware that made it


def _perform(work: Callable[[], Any], cost: float) -> tuple[Any, str, float]:
    return work(), hardware(), cost


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('--scheduler needs Dask. In fslib\'s folder, run: pip install ".[dask]"') from error
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler}. Check the address and the port."
        ) from error


@contextmanager
def workers(n_jobs: int, scheduler: str | None, progress: bool) -> Iterator[Callable[..., Finished]]:
    """Give a function that runs jobs, and yields each result as it arrives."""
    lost: tuple[type[Exception], ...] = (BrokenProcessPool,)
    with ExitStack() as stack:
        if scheduler:
            stack.enter_context(_connect(scheduler))
            from distributed import CancelledError, KilledWorker

            lost = KilledWorker, CancelledError
            stack.enter_context(warnings.catch_warnings())
            warnings.filterwarnings("ignore", "Sending large graph")  # scattered data would die with a worker
            stack.enter_context(parallel_config("dask", n_jobs=-1, wait_for_workers_timeout=60))
        else:
            stack.enter_context(parallel_config("loky", n_jobs=n_jobs, max_nbytes=None, **following()))
        try:
            yield partial(_run, progress=progress)
        except lost as error:
            raise WorkError(f"A worker died, perhaps for lack of memory. {_RESUME}") from error
        except TimeoutError as error:
            raise WorkError(f"The cluster at {scheduler} has no workers. {_RESUME}") from error


def _run(jobs: list[Job], title: str, *, progress: bool) -> Finished:
    if not jobs:
        return
    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left"
    total = sum(job.cost for job in jobs)
    with tqdm(
        total=total, desc=title, bar_format=layout, smoothing=0, mininterval=1, disable=not progress
    ) as bar:
        calls = (delayed(_perform)(job.load(), job.cost) for job in jobs)
        finished = Parallel(return_as="generator_unordered", batch_size=1)(calls)
        try:
            for result, machine, cost in finished:
                yield result, machine
                bar.update(min(cost, total - bar.n))
        finally:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # that jobs were cancelled
                finished.close()
