"""One way to run a function over pieces of work: here, on this machine's cores, or wherever a flow sends it."""

import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from goldcase import progress
from goldcase.errors import without_details
from goldcase.helper import Helper

T = TypeVar("T")
R = TypeVar("R")
Runner = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]

_cluster: ContextVar[Runner | None] = ContextVar("cluster", default=None)
_helpers: list[Helper] = []


class Job:
    """A function and its piece. As a plain object it keeps Dask and Prefect from looking inside, or printing it."""

    def __init__(self, function: Callable[[Any], Any], piece: Any) -> None:
        self._function, self._piece = function, piece

    def run(self) -> Any:
        return self._function(self._piece)


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return 1 if multiprocessing.parent_process() else min(usable, 8)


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
        _hire(1)[0].prepare(prepare)


def dismiss_helpers() -> None:
    """They keep nothing that could be lost, so there is no need to wait for them."""
    while _helpers:
        _helpers.pop().dismiss()


def _hire(count: int) -> list[Helper]:
    _helpers.extend(Helper() for _ in range(count - len(_helpers)))
    return _helpers[:count]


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

    def feed(helper: Helper) -> None:
        while take(partial(helper.call, function)):
            pass

    with ThreadPoolExecutor(count - 1) as feeders:
        for helper in _hire(count - 1):
            feeders.submit(feed, helper)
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
