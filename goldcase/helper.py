"""A second process that runs functions for this one, and keeps its imports and models from one to the next."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from goldcase.errors import GoldcaseError


def collect_rarely() -> None:
    """For processes of our own: they hold millions of small objects, which the default keeps walking through."""
    gc.set_threshold(200_000, 50, 50)


class Helper:
    """It has a pipe to itself, since a pool's shared queue hangs for good if a process dies while answering."""

    def __init__(self) -> None:
        # Forking is unsafe once polars has started its threads.
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()

    def prepare(self, function: Callable[[], None]) -> None:
        """Without waiting. If it fails, so will the work that it prepares for, which is when the user is told."""
        with suppress(OSError):
            self._pipe.send((function, ()))

    def call(self, function: Callable[[Any], Any], piece: Any) -> Any:
        try:
            self._pipe.send((function, (piece,)))
            result, error = self._pipe.recv()
        except (EOFError, OSError):
            raise GoldcaseError(
                "A worker process was stopped, perhaps for lack of memory. Nothing is lost: run the command again."
            ) from None
        if error:
            raise error
        return result

    def dismiss(self) -> None:
        self._process.kill()
        self._process.join()


def _serve(pipe: Connection) -> None:
    def leave_with_parent() -> None:
        parent: Any = multiprocessing.parent_process()
        parent.join()
        os._exit(1)

    collect_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            function, arguments = pipe.recv()
            answer: tuple[Any, Exception | None]
            try:
                answer = function(*arguments), None
            except Exception as error:
                answer = None, error
            if arguments:
                pipe.send(answer)
