"""One way to run a function over pieces of work: here, on this machine's cores, or wherever a flow sends it."""

import gc
import multiprocessing
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from goldcase import progress
from goldcase.errors import without_details

T = TypeVar("T")
R = TypeVar("R")
Runner = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]

_cluster: ContextVar[Runner | None] = ContextVar("cluster", default=None)


class Job:
    """A function and its piece. As a plain object it keeps Dask and Prefect from looking inside, or printing it."""

    def __init__(self, function: Callable[[Any], Any], piece: Any) -> None:
        self._function, self._piece = function, piece

    def run(self) -> Any:
        return self._function(self._piece)


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return 1 if multiprocessing.parent_process() else min(usable, 8)


def collect_rarely() -> None:
    """For processes of our own: they hold millions of small objects, which the default keeps walking through."""
    gc.set_threshold(200_000, 50, 50)


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


@contextmanager
def running_on(runner: Runner) -> Iterator[None]:
    token = _cluster.set(runner)
    try:
        yield
    finally:
        _cluster.reset(token)


def run(function: Callable[[T], R], pieces: Sequence[T], doing: str, *, worth_processes: bool) -> Iterator[R]:
    """Results in the order of `pieces`, which are the same wherever the work runs."""
    guarded = partial(_guarded, function, doing)
    if cluster := _cluster.get():
        results = cluster(guarded, pieces)
    elif worth_processes and len(pieces) > 1 and cores() > 1:
        results = _in_processes(guarded, pieces)
    else:
        results = map(function, pieces)
    return progress.track(results, doing, len(pieces))


def _guarded(function: Callable[[T], R], doing: str, piece: T) -> R:
    return without_details(doing, lambda: function(piece))


def _in_processes(function: Callable[[T], R], pieces: Sequence[T]) -> Iterator[R]:
    # Forking is unsafe once polars has started its threads.
    with ProcessPoolExecutor(min(cores(), len(pieces)), multiprocessing.get_context("spawn"), collect_rarely) as pool:
        try:
            yield from pool.map(function, pieces)
        finally:
            pool.shutdown(cancel_futures=True)
