"""The flows as Prefect knows them. Their parameters are paths, names and numbers, since Prefect stores them."""

import logging
from collections.abc import Callable
from datetime import date
from importlib import import_module
from pathlib import Path
from typing import Any

from prefect import State, flow, task
from prefect.artifacts import create_markdown_artifact, create_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.context import TaskRunContext

from goldcase import files, steps
from goldcase.errors import BadInput, CheckFailed, NetworkFailed, without_details
from goldcase.flows import prefect_server
from goldcase.flows.cluster import on_cluster
from goldcase.monitoring import tables
from goldcase.parallel import Job
from goldcase.reports import release_notes
from goldcase.reports.outcome import Outcome
from goldcase.versioning.sets import DEFAULT_SET
from goldcase.versioning.workspace import Workspace

RETRY_SECONDS = [10.0, 60.0, 300.0]


@flow(name="goldcase-build", persist_result=False)
def build(
    workspace: str,
    set_name: str = DEFAULT_SET,
    size: int | None = None,
    seed: int | None = None,
    as_of: date | None = None,
    preset: str | None = None,
    hold: bool = False,
) -> Outcome:
    return _run("build", workspace, set_name=set_name, size=size, seed=seed, as_of=as_of, preset=preset, hold=hold)


@flow(name="goldcase-resample", persist_result=False)
def resample(workspace: str, set_name: str = DEFAULT_SET, as_of: date | None = None, hold: bool = False) -> Outcome:
    return _run("resample", workspace, set_name=set_name, as_of=as_of, hold=hold)


@flow(name="goldcase-relabel", persist_result=False)
def relabel(workspace: str, set_name: str = DEFAULT_SET, pull_first: bool = False) -> Outcome:
    return _run("relabel", workspace, set_name=set_name, pull_first=pull_first)


@flow(name="goldcase-monitor", persist_result=False)
def monitor(workspace: str, set_name: str = DEFAULT_SET, since: date | None = None) -> None:
    """The agent's addresses come from the settings, which keeps them out of Prefect."""
    if not Workspace(Path(workspace)).settings.monitor.agents:
        raise BadInput("There is no agent to monitor. Name it in `monitor.agents`.")
    result = _as_tasks("monitor", workspace, set_name=set_name, since=since)
    files.write(Workspace(Path(workspace)).private / "reports" / "monitor.json", files.pretty_json(result))
    for key, rows in tables.shareable(result).items():
        create_table_artifact(rows, key)
    stops = [f"STOP: {signal.message}" for signal in result.stop_signals]
    if stops or result.unchecked:
        raise CheckFailed(" ".join(filter(None, [*stops, result.unchecked])))


FLOWS: dict[str, Any] = {"build": build, "resample": resample, "relabel": relabel, "monitor": monitor}


def run(name: str, workspace: Workspace, **options: Any) -> Outcome:
    # The command prints the outcome itself, and the server has the states of the tasks.
    logging.disable(logging.CRITICAL)
    try:
        with prefect_server.calling():
            return FLOWS[name](str(workspace.root), **options)
    finally:
        logging.disable(logging.NOTSET)


def _as_tasks(name: str, root: str, **options: Any) -> Any:
    def work() -> Any:
        workspace = Workspace(Path(root))
        with steps.orchestrated_by(_TaskChain()), on_cluster(workspace.settings.dask_scheduler, _piece):
            return getattr(import_module(f"goldcase.flows.{name}"), name)(workspace, **options)

    return without_details(f"The {name} flow", work, may_debug=False)


def _run(name: str, root: str, **options: Any) -> Outcome:
    outcome: Outcome = _as_tasks(name, root, **options)
    if outcome.funnel and outcome.coverage:
        create_table_artifact([{"stage": why, "tickets": count} for count, why in outcome.funnel.rows()], "funnel")
        create_table_artifact([dict(cell) for cell in outcome.coverage["cells"]], "coverage")
    create_markdown_artifact(release_notes.as_markdown(outcome), "release-notes")
    return outcome


class _TaskChain:
    """Runs each step as a task that depends on the step before it."""

    def __init__(self) -> None:
        self._before: list[State] = []

    def __call__(self, step: steps.Step, work: Callable[[], Any]) -> Any:
        results = []  # kept here, since Prefect walks through whatever a task returns

        @task(
            name=step.name,
            persist_result=False,
            cache_policy=NO_CACHE,
            retries=len(RETRY_SECONDS),
            retry_delay_seconds=RETRY_SECONDS,
            retry_condition_fn=lambda _task, _run, state: isinstance(state.data, NetworkFailed),
        )
        def as_task() -> None:
            results.append(work())
            if context := TaskRunContext.get():
                context.task_run.name = f"{step.name}: {step.counts(results[0])}"

        self._before = [as_task(wait_for=self._before, return_state=True)]
        self._before[0].result()  # raises the step's error
        return results[0]


@task(name="piece", persist_result=False, cache_policy=NO_CACHE)
def _piece(job: Job) -> Any:
    return job.run()
