"""Parallel loops for kernels that release the GIL.

Plain threads rather than numba's `prange`, whose thread pools are unsafe either across a fork or under concurrent
callers, and a web server with job children has both.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

from ..base.machine import cores

T = TypeVar("T")


@cache
def thread_count() -> int:
    return min(cores(), 16)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(4 * thread_count(), "kernel")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def in_parallel(work: Callable[[int, int], T], count: int, at_least: int = 1) -> list[T]:
    """`work(start, stop)` over consecutive parts of `range(count)`, each of `at_least` items. Do not nest calls."""
    parts = max(1, min(thread_count(), count // max(at_least, 1)))
    edges = [count * part // parts for part in range(parts + 1)]
    others = [_pool().submit(work, edges[part], edges[part + 1]) for part in range(1, parts)]
    return [work(edges[0], edges[1]), *(other.result() for other in others)]


def one_blas_thread() -> AbstractContextManager[object]:
    """For many small steps, on which waking the threads takes twenty times the work."""
    return _blas_libraries().limit(limits=1)


@cache
def _blas_libraries() -> Any:
    """Finding them takes longer than a small fit. SciPy has its own, which must be loaded to be found."""
    import scipy.linalg  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
