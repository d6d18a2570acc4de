"""Threads for many small factorisations."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import cache

import numpy as np
import scipy.linalg  # noqa: F401 (so that its BLAS is loaded, and can be found)
from threadpoolctl import ThreadpoolController


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def one_blas_thread() -> AbstractContextManager[object]:
    """Our matrices are too small to gain from more, and NumPy's and SciPy's idle threads fight over the cores."""
    return _libraries().limit(limits=1)


@contextmanager
def threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """Threads that each use one core for linear algebra."""
    # Freeing one large block makes glibc keep freed memory (see mallopt(3)), which halves the time of a likelihood.
    np.empty(30_000_000, dtype=np.uint8)
    pool = ThreadPoolExecutor(count)
    try:
        with one_blas_thread():
            yield pool
    finally:
        pool.shutdown(cancel_futures=True)
