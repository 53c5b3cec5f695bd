"""The workers that the groups of series are spread over."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from watercast.panel import Panel
from watercast.progress import Tick, progress

T = TypeVar("T")
Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


def over_groups(
    work: Callable[[Panel, Map, Tick], T], groups: Sequence[Panel], jobs: int, scheduler: str | None
) -> list[T]:
    """`work` on each group. It is given a `map` for its own tasks, and ticks up to 1 in all."""
    with worker_threads(jobs) as workers, progress("Forecasting", len(groups)) as tick:
        # Many groups keep the workers busy by themselves; a few share them, a refit or an origin each.
        outer, inner = (workers.map, map) if len(groups) >= 2 * jobs else (map, workers.map)
        return list(outer(lambda group: work(group, inner, tick), groups))


@contextmanager
def worker_threads(jobs: int) -> Iterator[ThreadPoolExecutor]:
    """`jobs` threads, each with single-threaded linear algebra. Leaving early drops the waiting work."""
    workers = ThreadPoolExecutor(jobs)
    try:
        with threadpool_limits(1, "blas"):
            yield workers
    finally:
        workers.shutdown(cancel_futures=True)
