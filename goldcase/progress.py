"""Progress bars and notices, on standard error so that results can be piped."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


def notice(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def bar(description: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances a bar. Without a terminal nothing is drawn."""
    if not sys.stderr.isatty():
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
