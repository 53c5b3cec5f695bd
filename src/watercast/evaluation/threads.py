"""The worker threads that fits run on."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from threadpoolctl import threadpool_limits


@contextmanager
def worker_threads(jobs: int) -> Iterator[ThreadPoolExecutor]:
    """`jobs` threads, each with single-threaded linear algebra. Leaving early drops the waiting work."""
    workers = ThreadPoolExecutor(jobs)
    try:
        with threadpool_limits(1, "blas"):
            yield workers
    finally:
        workers.shutdown(cancel_futures=True)
