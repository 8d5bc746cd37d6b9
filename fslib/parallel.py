"""Run jobs in this process, in local workers, or on a Dask cluster."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config
from joblib.externals.loky import BrokenProcessPool
from tqdm import tqdm

from fslib.errors import InputError, WorkError

Result = TypeVar("Result")
CONNECT_SECONDS = 10
_WORTH_WORKERS = 12  # seconds of work, since workers take a few to start


class Pool:
    """Runs jobs, which are functions without arguments. ``workers`` makes one."""

    def __init__(self, **options: Any) -> None:
        self._options = options  # joblib's
        self._has_started = False

    def as_finished(self, jobs: Iterable[Callable[[], Result]]) -> Generator[tuple[int, Result], None, None]:
        """Each job's position and result. A job is drawn only just before a worker needs it."""
        self._has_started = True
        parallel = Parallel(return_as="generator_unordered", batch_size=1, **self._options)
        finished = parallel(delayed(_numbered)(number, job) for number, job in enumerate(jobs))
        try:
            # Not `yield from`, which would close it before the warning is silenced.
            for number, result in finished:  # noqa: UP028
                yield number, result
        finally:
            with warnings.catch_warnings(action="ignore"):  # that jobs were cancelled
                finished.close()

    def in_order(self, jobs: Sequence[Callable[[], Result]], progress: tqdm) -> list[Result]:
        """All the results. Jobs run in this process until they prove slow enough to be worth the workers."""
        results: dict[int, Result] = {}
        quickest = float("inf")
        while len(results) < len(jobs) and not self._has_started:
            start = time.perf_counter()
            results[len(results)] = jobs[len(results)]()
            progress.update()
            quickest = min(quickest, time.perf_counter() - start)
            # The first job also loads libraries and compiled loops, so it says little of the others.
            time_left = quickest * (len(jobs) - len(results))
            if len(results) > 1 and time_left > _WORTH_WORKERS:
                break

        n_done = len(results)
        if n_done < len(jobs):
            for number, result in self.as_finished(jobs[n_done:]):
                results[n_done + number] = result
                progress.update()
        return [results[number] for number in range(len(jobs))]


@contextmanager
def workers(
    n_jobs: int, scheduler: str | None = None, *, remedy: str, share_arrays: bool = False
) -> Iterator[Pool]:
    """A pool of local workers, or of a scheduler's. ``remedy`` ends the message if they are lost.

    With ``share_arrays``, local workers read large arrays from one temporary file. That suits many jobs on
    one table. With many tables, the files would pile up.
    """
    lost: tuple[type[Exception], ...] = (BrokenProcessPool,)
    with ExitStack() as stack:
        if scheduler:
            stack.enter_context(_connect(scheduler))
            from distributed import CancelledError, KilledWorker

            lost = KilledWorker, CancelledError
            stack.enter_context(warnings.catch_warnings())
            warnings.filterwarnings("ignore", "Sending large graph")  # scattered data would die with a worker
            stack.enter_context(parallel_config("dask", n_jobs=-1, wait_for_workers_timeout=60))
            pool = Pool()
        else:
            sharing = {} if share_arrays else {"max_nbytes": None}
            pool = Pool(
                n_jobs=n_jobs, backend="loky", initializer=_end_with, initargs=(os.getpid(),), **sharing
            )
        try:
            yield pool
        except lost as error:
            raise WorkError(f"A worker died, perhaps for lack of memory. {remedy}") from error
        except TimeoutError as error:
            raise WorkError(f"The cluster at {scheduler} has no workers. {remedy}") from error


def _numbered(number: int, job: Callable[[], Result]) -> tuple[int, Result]:
    return number, job()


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


def _end_with(driver: int) -> None:
    """In a worker: leave Ctrl-C to the driver, and end when it does, even if it was killed outright."""

    def watch() -> None:
        while os.getppid() == driver:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
