"""One way to run a function over pieces of work: here, on this machine's cores, or wherever a flow sends it."""

import gc
import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from goldcase import progress
from goldcase.errors import GoldcaseError, without_details

if TYPE_CHECKING:
    from pebble import ProcessPool

T = TypeVar("T")
R = TypeVar("R")
Runner = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]

_cluster: ContextVar[Runner | None] = ContextVar("cluster", default=None)
_workers: list["ProcessPool"] = []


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
    """Have a worker get ready for later work. If that fails, so will the work, which is when the user is told."""
    if cores() > 1 and not _cluster.get():
        _start_workers(1)[0].schedule(prepare)


def stop_workers() -> None:
    """They keep nothing that could be lost, so there is no need to wait for them."""
    while _workers:
        _workers.pop().stop()


def _start_workers(count: int) -> list["ProcessPool"]:
    """Workers last for a whole job, so that each loads the models once. A pool of one lets them start as needed.

    Python's own pool hangs for good if a worker is killed while answering, and forking is unsafe under polars."""
    from pebble import ProcessPool

    context: Any = multiprocessing.get_context("spawn")
    _workers.extend(ProcessPool(1, initializer=_as_worker, context=context) for _ in range(count - len(_workers)))
    return _workers[:count]


def _as_worker() -> None:
    collect_garbage_rarely()
    exit_with_parent()


def collect_garbage_rarely() -> None:
    """For processes of our own: they hold millions of small objects, which the default keeps walking through."""
    gc.set_threshold(200_000, 50, 50)


def exit_with_parent() -> None:
    def wait() -> None:
        parent: Any = multiprocessing.parent_process()
        parent.join()
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def _call(worker: "ProcessPool", function: Callable[[T], R], piece: T) -> R:
    try:
        return worker.schedule(function, [piece]).result()
    except (OSError, RuntimeError):  # the pool's own, since `_guarded` restates those of the work
        raise GoldcaseError(
            "A worker process was stopped, perhaps for lack of memory. Nothing is lost: run the command again."
        ) from None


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

    def feed(worker: "ProcessPool") -> None:
        while take(partial(_call, worker, function)):
            pass

    with ThreadPoolExecutor(count - 1) as feeders:
        for worker in _start_workers(count - 1):
            feeders.submit(feed, worker)
        try:
            for result in results:
                while not result.done() and take(function):
                    pass
                yield result.result()
        finally:
            todo.clear()
            if not all(result.done() and not result.exception() for result in results):
                stop_workers()


def in_threads(function: Callable[[T], R], pieces: Iterable[T]) -> Iterator[R]:
    """For work that polars or NumPy does, which leaves the interpreter free. Only a few results wait at a time."""
    with ThreadPoolExecutor(cores()) as threads:
        running: deque[Future[R]] = deque()
        for piece in pieces:
            running.append(threads.submit(function, piece))
            if len(running) > cores():
                yield running.popleft().result()
        yield from (result.result() for result in running)
