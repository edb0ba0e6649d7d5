"""A step is a plain function. Marking it as one makes it a task whenever a flow runs on Prefect."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

from goldcase.errors import without_details

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Step:
    name: str
    counts: Callable[[Any], str]
    """Says how much the step did, from its result. Prefect stores this, so it holds numbers and no ticket text."""


Orchestrator = Callable[[Step, Callable[[], Any]], Any]
_orchestrator: ContextVar[Orchestrator | None] = ContextVar("orchestrator", default=None)


def step(name: str, counts: Callable[[Any], str]) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """The orchestrator is handed neither the arguments nor an error's own text, since both can quote a ticket."""

    def mark(function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def run(*arguments: P.args, **options: P.kwargs) -> T:
            orchestrator, work = _orchestrator.get(), partial(function, *arguments, **options)
            guarded = partial(without_details, f"The {name} step", work, may_debug=not orchestrator)
            return orchestrator(Step(name, counts), guarded) if orchestrator else guarded()

        return run

    return mark


@contextmanager
def orchestrated_by(orchestrator: Orchestrator) -> Iterator[None]:
    token = _orchestrator.set(orchestrator)
    try:
        yield
    finally:
        _orchestrator.reset(token)
