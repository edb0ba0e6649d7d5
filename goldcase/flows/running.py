"""Running `build`, `resample` or `relabel`: on Prefect when a server is configured, and otherwise in this process."""

from importlib import import_module
from typing import Any

from goldcase.flows import prefect_server
from goldcase.flows.cluster import on_cluster
from goldcase.reports.outcome import Outcome
from goldcase.versioning.workspace import Workspace


def run(name: str, workspace: Workspace, **options: Any) -> Outcome:
    # Each import takes seconds that the other way of running does not need.
    if prefect_server.configured_url():
        from goldcase.flows import prefect_flows

        return prefect_flows.run(name, workspace, **options)
    with on_cluster(workspace.settings.dask_scheduler):
        return getattr(import_module(f"goldcase.flows.{name}"), name)(workspace, **options)
