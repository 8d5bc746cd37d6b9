"""Compile a loop, and spread calls to compiled loops over threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from os import getpid
from typing import Any

import numba
from joblib import effective_n_jobs


def compiled(function: Callable[..., Any], *liberties: str) -> Callable[..., Any]:
    """Compile with numba, cached beside the source or else in the user's cache folder.

    The function cannot allocate: in return, a slice costs no reference counting.
    """
    # Reassociation lets sums use vector instructions. The loops never meet a NaN.
    options: dict[str, Any] = {
        "nogil": True,
        "_nrt": False,
        "error_model": "numpy",
        "fastmath": {"reassoc", "nnan", "nsz", *liberties},
    }
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no folder is writable
        return numba.njit(**options)(function)


def fused(function: Callable[..., Any]) -> Callable[..., Any]:
    """As ``compiled``, but a product may be added in the same step, which rounds once and is quicker."""
    return compiled(function, "contract")


@cache
def _pool(threads: int, pid: int) -> ThreadPoolExecutor:
    # Keyed by process, because threads do not survive a fork.
    return ThreadPoolExecutor(threads)


def in_parts(work: Callable[[int, int], object], count: int, n_jobs: int | None) -> None:
    """Call ``work(start, stop)`` on parts that cover ``range(count)``, one part a thread."""
    if n_jobs is None:
        work(0, count)
        return
    parts = max(min(effective_n_jobs(n_jobs), count), 1)
    edges = [count * part // parts for part in range(parts + 1)]
    others = [_pool(parts - 1, getpid()).submit(work, *edges[i : i + 2]) for i in range(1, parts)]
    work(edges[0], edges[1])
    for other in others:
        other.result()
