"""Run tasks in this process, in local workers, or on a Dask cluster."""

import os
import signal
import threading
import time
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
from fslib.study.manifest import hardware

CONNECT_SECONDS = 10
_RESUME = "Finished work is kept: run the same command to go on."


@dataclass(frozen=True, eq=False)
class Task:
    work: Callable[[], Any]
    cost: float  # a guess, for the time left


Finished = Iterator[tuple[Any, str]]  # each task's result and the hardware that made it


def _perform(task: Task) -> tuple[Any, str, float]:
    return task.work(), hardware(), task.cost


def _follow(driver: int) -> None:
    """Leave Ctrl-C to the driver, and end when it does, even if it was killed outright."""

    def watch() -> None:
        while os.getppid() == driver:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def following() -> dict[str, Any]:
    """joblib's options for workers that end with this process."""
    return {"initializer": _follow, "initargs": (os.getpid(),)}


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
def workers(
    jobs: int, scheduler: str | None, progress: bool
) -> Iterator[Callable[[list[Task], str], Finished]]:
    """Give a function that runs tasks, and yields each result as it arrives."""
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
            stack.enter_context(parallel_config("loky", n_jobs=jobs, max_nbytes=None, **following()))
        try:
            yield partial(_run, progress=progress)
        except lost as error:
            raise WorkError(f"A worker died, perhaps for lack of memory. {_RESUME}") from error
        except TimeoutError as error:
            raise WorkError(f"The cluster at {scheduler} has no workers. {_RESUME}") from error


def _run(tasks: list[Task], title: str, *, progress: bool) -> Finished:
    if not tasks:
        return
    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left"
    total = sum(task.cost for task in tasks)
    with tqdm(
        total=total, desc=title, bar_format=layout, smoothing=0, mininterval=1, disable=not progress
    ) as bar:
        finished = Parallel(return_as="generator_unordered", batch_size=1)(map(delayed(_perform), tasks))
        try:
            for result, machine, cost in finished:
                yield result, machine
                bar.update(min(cost, total - bar.n))
        finally:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # that tasks were cancelled
                finished.close()
