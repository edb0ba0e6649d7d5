"""The flows as Prefect knows them. Their parameters are paths, names and numbers, since Prefect stores them."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

import httpx
from prefect import flow, task
from prefect.cache_policies import NO_CACHE

from goldcase.errors import GoldcaseError, without_details
from goldcase.flows import steps
from goldcase.flows.steps import Report
from goldcase.parallel import Job
from goldcase.versioning.sets import DEFAULT_SET
from goldcase.versioning.workspace import Workspace


@task(name="piece", persist_result=False, cache_policy=NO_CACHE)
def piece_task(job: Job) -> Any:
    return job.run()


def _as_task(name: str, work: Callable[[], Any]) -> Any:
    results = []

    def keep_result() -> None:
        results.append(work())

    task(name=name, persist_result=False, cache_policy=NO_CACHE)(keep_result)()
    return results[0]


def _run(name: str, workspace: str, **options: Any) -> Report:
    with steps.orchestrated_by(_as_task):
        return without_details(
            f"The {name} flow", lambda: steps.run_here(name, Workspace(Path(workspace)), **options), may_debug=False
        )


@flow(name="goldcase-build", persist_result=False)
def build(
    workspace: str,
    set_name: str = DEFAULT_SET,
    size: int | None = None,
    seed: int | None = None,
    as_of: date | None = None,
    preset: str | None = None,
    hold: bool = False,
) -> Report:
    return _run("build", workspace, set_name=set_name, size=size, seed=seed, as_of=as_of, preset=preset, hold=hold)


@flow(name="goldcase-resample", persist_result=False)
def resample(workspace: str, set_name: str = DEFAULT_SET, as_of: date | None = None, hold: bool = False) -> Report:
    return _run("resample", workspace, set_name=set_name, as_of=as_of, hold=hold)


@flow(name="goldcase-relabel", persist_result=False)
def relabel(workspace: str, set_name: str = DEFAULT_SET, pull_first: bool = False) -> Report:
    return _run("relabel", workspace, set_name=set_name, pull_first=pull_first)


FLOWS: dict[str, Any] = {"build": build, "resample": resample, "relabel": relabel}


def run(name: str, workspace: Workspace, **options: Any) -> Report:
    # The command prints the outcome itself, and the server has the states of the tasks.
    logging.disable(logging.CRITICAL)
    try:
        with calling_the_server():
            return FLOWS[name](str(workspace.root), **options)
    finally:
        logging.disable(logging.NOTSET)


@contextmanager
def calling_the_server() -> Iterator[None]:
    """Name the server when a request to it failed. Prefect wraps some of those failures in a RuntimeError."""
    try:
        yield
    except (RuntimeError, httpx.HTTPError) as error:
        cause = error if isinstance(error, httpx.HTTPError) else error.__cause__
        if isinstance(cause, httpx.TransportError):
            problem = "does not answer. Start it"
        elif isinstance(cause, httpx.HTTPStatusError):
            problem = f"answers with status {cause.response.status_code}. Check its address and your credentials"
        else:
            raise
        raise GoldcaseError(
            f"The Prefect server at {steps.server_url()} {problem}, or unset PREFECT_API_URL."
        ) from None
