"""`serve`: the quarterly resample, weekly monitoring, the policy trigger and on-demand runs, on Prefect."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from goldcase import progress
from goldcase.errors import BadInput, GoldcaseError
from goldcase.flows import prefect_server
from goldcase.schemas.settings import Settings
from goldcase.versioning.workspace import Workspace

POLICY_CHANGED, POLICY_PUSHED = "goldcase.policy.changed", "goldcase.policy.pushed"
POLL_SECONDS = 2


def serve(workspace: Workspace, set_name: str, port: int) -> None:
    settings = workspace.settings
    last_due = _last_due(settings.schedule, "schedule", Settings().schedule)
    _last_due(settings.monitor.schedule, "monitor.schedule", Settings().monitor.schedule)
    # Stopping by signal must also stop the server that was started here.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with prefect_server.running(workspace.private, port) as url:
        os.environ.setdefault("PREFECT_RUNNER_POLL_FREQUENCY", "3")
        import prefect

        name = f"{workspace.root.name}-{set_name}"
        deployments = _deployments(workspace, set_name, name)
        with prefect_server.calling():
            for deployment in deployments:
                deployment.apply()
        monitoring = _monitor_schedule(settings) or "once `monitor.agents` is set"
        progress.notice(
            f"Serving build, resample ({settings.schedule}, UTC), relabel and monitor ({monitoring}) "
            f"as `{name}` on {url.removesuffix('/api')}. Stop with Ctrl-C."
        )
        manifest = workspace.sets.released(set_name)
        if manifest and last_due.date() > manifest.sampled_through:
            from prefect.deployments import run_deployment

            progress.notice(f"Catching up on the resample that was due on {last_due:%Y-%m-%d}.")
            run_deployment(f"goldcase-resample/{name}", timeout=0)
        threading.Thread(target=_watch_policy, args=(workspace, set_name, name), daemon=True).start()
        with suppress(KeyboardInterrupt):
            # Pausing would delete the runs that are already scheduled.
            prefect.serve(*deployments, pause_on_shutdown=False, print_starting_message=False, limit=1)


def _last_due(schedule: str, setting: str, default: str) -> datetime:
    from cronsim import CronSim, CronSimError

    try:
        return next(CronSim(schedule, datetime.now(UTC), reverse=True))
    except CronSimError:
        raise BadInput(f"`{setting}` is not a cron expression. The default is `{default}`.") from None


def _monitor_schedule(settings: Settings) -> str | None:
    """Without an agent it would measure nothing, and its pulls would keep the raw tickets from ever expiring."""
    return settings.monitor.schedule if settings.monitor.agents else None


def _deployments(workspace: Workspace, set_name: str, name: str) -> list[Any]:
    from prefect.events import DeploymentEventTrigger
    from prefect.types.entrypoint import EntrypointType

    from goldcase.flows.prefect_flows import FLOWS

    parameters = {"workspace": str(workspace.root), "set_name": set_name}
    triggers = [
        DeploymentEventTrigger(
            name=f"{event} {name}",
            expect={event},
            match={"prefect.resource.id": f"goldcase.{name}"},
            parameters={"pull_first": event == POLICY_PUSHED},
        )
        for event in (POLICY_CHANGED, POLICY_PUSHED)
    ]
    extras: dict[str, dict[str, Any]] = {
        "build": {},
        "resample": {"cron": workspace.settings.schedule},
        "relabel": {"triggers": triggers},
        "monitor": {"cron": _monitor_schedule(workspace.settings)},
    }
    return [
        FLOWS[flow].to_deployment(name, parameters=parameters, entrypoint_type=EntrypointType.MODULE_PATH, **extra)
        for flow, extra in extras.items()
    ]


def _watch_policy(workspace: Workspace, set_name: str, name: str) -> None:
    """Announce a changed policy once it has stopped changing, and again if nothing comes of it."""
    from prefect.events import emit_event

    seen = None
    announced: dict[str | None, tuple[float, int]] = {}
    while True:
        time.sleep(POLL_SECONDS)
        try:
            current, draft = Workspace(workspace.root).policies.current(), workspace.sets.latest(set_name)
            is_due = draft is not None and workspace.policies.differs(draft.manifest.policy, current)
        except (GoldcaseError, OSError):
            continue  # a file is half saved
        version = current.edition if current else None
        if not is_due:
            announced = {}
        elif version == seen and time.monotonic() >= announced.get(version, (0, 0))[0]:
            emit_event(POLICY_CHANGED, {"prefect.resource.id": f"goldcase.{name}"})
            wait = 2 * announced.get(version, (0, 30))[1]
            announced[version] = time.monotonic() + wait, wait
        seen = version
