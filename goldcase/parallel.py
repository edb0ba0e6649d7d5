"""One way to run a function over pieces of work: here, on this machine's cores, or wherever a flow sends it."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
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


def run(function: Callable[[T], R], pieces: Sequence[T], doing: str, *, processes: int) -> Iterator[R]:
    """Results in the order of `pieces`, which are the same wherever the work runs.

    `processes` is how many the work is worth, given what it costs to start one.
    """
    guarded = partial(_guarded, function, doing)
    if cluster := _cluster.get():
        results = cluster(guarded, pieces)
    elif (count := min(processes, len(pieces), cores())) > 1:
        results = _in_processes(guarded, pieces, count)
    else:
        results = map(function, pieces)
    return progress.track(results, doing, len(pieces))


def _guarded(function: Callable[[T], R], doing: str, piece: T) -> R:
    return without_details(doing, lambda: function(piece))


def warm_up(prepare: Callable[[], None]) -> None:
    """Have a helper process get ready for later work, while this one is busy with other things."""
    if cores() > 1 and not _cluster.get():
        _helpers().submit(prepare)


def dismiss_helpers() -> None:
    """They keep nothing that could be lost, so there is no need to wait for them."""
    if _helpers.cache_info().currsize:
        # The pool has no public way to do this before Python 3.14.
        for process in list(_helpers()._processes.values()):
            process.kill()
        _helpers().shutdown(cancel_futures=True)
        _helpers.cache_clear()


@cache
def _helpers() -> ProcessPoolExecutor:
    """Kept from step to step, so that each process pays for its imports and models once."""
    # Forking is unsafe once polars has started its threads.
    return ProcessPoolExecutor(cores() - 1, multiprocessing.get_context("spawn"), _start_helper)


def _start_helper() -> None:
    def leave_with_parent() -> None:
        parent: Any = multiprocessing.parent_process()
        parent.join()
        os._exit(1)

    collect_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_parent, daemon=True).start()


def _in_processes(function: Callable[[T], R], pieces: Sequence[T], count: int) -> Iterator[R]:
    """This process works too. Whichever is free takes the next piece."""
    results: list[Future[R]] = [Future() for _ in pieces]
    todo = deque(zip(pieces, results, strict=True))

    def take(work: Callable[[T], R]) -> bool:
        try:
            piece, result = todo.popleft()
        except IndexError:
            return False
        try:
            result.set_result(work(piece))
        except Exception as error:
            todo.clear()
            result.set_exception(error)
        return True

    def feed_helper() -> None:
        while take(lambda piece: helpers.submit(function, piece).result()):
            pass

    helpers = _helpers()
    with ThreadPoolExecutor(count - 1) as feeders:
        for _ in range(count - 1):
            feeders.submit(feed_helper)
        try:
            for result in results:
                while not result.done() and take(function):
                    pass
                yield result.result()
        finally:
            todo.clear()
            if not all(result.done() and not result.exception() for result in results):
                dismiss_helpers()


def in_threads(function: Callable[[T], R], pieces: Iterable[T]) -> Iterator[R]:
    """For work that polars or NumPy does, which leaves the interpreter free. Only a few results wait at a time."""
    with ThreadPoolExecutor(cores()) as threads:
        running: deque[Future[R]] = deque()
        for piece in pieces:
            running.append(threads.submit(function, piece))
            if len(running) > cores():
                yield running.popleft().result()
        yield from (result.result() for result in running)
