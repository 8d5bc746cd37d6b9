"""Keep BLAS and OpenMP to one thread, where more would only spin."""

import sys
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController


@lru_cache(1)
def _thread_pools(n_modules: int) -> ThreadpoolController:
    """Finding them takes as long as many fits, and only an import can bring a new one."""
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[Any]:
    return _thread_pools(len(sys.modules)).limit(limits=1)
