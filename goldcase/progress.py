"""Progress bars and notices, on standard error so that results can be piped."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")


_log = logging.getLogger("goldcase")
_is_logged = ContextVar("is_logged", default=False)


@contextmanager
def logged() -> Iterator[None]:
    """Inside someone else's program, notices go to the `goldcase` logger, and no bar is drawn."""
    token = _is_logged.set(True)
    try:
        yield
    finally:
        _is_logged.reset(token)


def notice(message: str) -> None:
    if _is_logged.get():
        _log.info(message)
    else:
        print(message, file=sys.stderr, flush=True)


@contextmanager
def bar(description: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances a bar. Without a terminal nothing is drawn."""
    if _is_logged.get() or not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(description, total=total)
        yield lambda amount: progress.advance(task, amount)


def track(items: Iterable[T], description: str, total: int) -> Iterator[T]:
    with bar(description, total) as advance:
        for item in items:
            yield item
            advance(1)
