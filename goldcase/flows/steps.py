"""Running a flow's steps: in this process, or as Prefect tasks when a server is configured."""

import os
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from goldcase.errors import without_details
from goldcase.versioning.workspace import Workspace

T = TypeVar("T")
Report = dict[str, Any]

_orchestrator: ContextVar[Callable[[str, Callable[[], Any]], Any] | None] = ContextVar("orchestrator", default=None)


def step(name: str, work: Callable[[], T]) -> T:
    """Data passes between steps in closures, and errors lose their text, so Prefect never sees either."""

    orchestrator = _orchestrator.get()

    def guarded() -> T:
        return without_details(f"The {name} step", work, may_debug=not orchestrator)

    return orchestrator(name, guarded) if orchestrator else guarded()


@contextmanager
def orchestrated_by(orchestrator: Callable[[str, Callable[[], Any]], Any]) -> Iterator[None]:
    token = _orchestrator.set(orchestrator)
    try:
        yield
    finally:
        _orchestrator.reset(token)


def server_url() -> str | None:
    """The configured Prefect server, found without the seconds that importing Prefect takes."""
    if url := os.environ.get("PREFECT_API_URL"):
        return url
    home = Path(os.environ.get("PREFECT_HOME", "~/.prefect")).expanduser()
    path = Path(os.environ.get("PREFECT_PROFILES_PATH", home / "profiles.toml"))
    stored = tomllib.loads(path.read_text()) if path.exists() else {}
    profile = stored.get("profiles", {}).get(os.environ.get("PREFECT_PROFILE") or stored.get("active"), {})
    return profile.get("PREFECT_API_URL")


def run(name: str, workspace: Workspace, **options: Any) -> Report:
    """Run the flow `build`, `resample` or `relabel`."""
    if server_url():
        from goldcase.flows import deployments

        return deployments.run(name, workspace, **options)
    return run_here(name, workspace, **options)


def run_here(name: str, workspace: Workspace, **options: Any) -> Report:
    from goldcase.flows.cluster import on_cluster

    with on_cluster(workspace.settings.dask_scheduler, as_tasks=bool(_orchestrator.get())):
        return getattr(import_module(f"goldcase.flows.{name}"), name)(workspace, **options)
