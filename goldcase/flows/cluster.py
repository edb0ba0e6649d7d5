"""Sending the pieces of a job to a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any

from goldcase import parallel
from goldcase.errors import BadInput, GoldcaseError


@contextmanager
def on_cluster(address: str | None, piece_task: Callable[[parallel.Job], Any] | None = None) -> Iterator[None]:
    """With `piece_task`, each piece is also a Prefect task, which needs a server that the workers can reach."""
    if not address:
        try:
            yield
        finally:
            parallel.stop_workers()
        return
    try:
        from prefect_dask.client import PrefectDaskClient
    except ImportError:
        raise BadInput(
            '`dask_scheduler` needs an optional part. In the goldcase checkout, run: pip install ".[dask]"'
        ) from None
    try:
        client = PrefectDaskClient(address, timeout=20, set_as_default=False)
    except (OSError, ValueError):
        raise GoldcaseError(
            f"The Dask scheduler at {address} does not answer. Start it, or remove `dask_scheduler`."
        ) from None

    # Prefect sends the current task along with each piece, and a step's task holds the workspace and its tickets.
    flow_context = copy_context()

    def submit(function: Callable[[Any], Any], piece: Any) -> Any:
        job = parallel.Job(function, piece)
        if piece_task is None:
            return client.submit(parallel.Job.run, job, pure=False)
        return flow_context.run(client.submit, piece_task, job, pure=False)

    def run(function: Callable[[Any], Any], pieces: Sequence[Any]) -> Iterator[Any]:
        futures = [submit(function, piece) for piece in pieces]
        return (future.result() for future in futures)

    with client, parallel.running_on(run):
        yield
