"""`serve`: the quarterly schedule, the policy trigger and on-demand runs, on Prefect."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

import httpx

from goldcase import progress
from goldcase.errors import BadInput, GoldcaseError
from goldcase.flows import steps
from goldcase.versioning.workspace import Workspace

POLICY_CHANGED, POLICY_PUSHED = "goldcase.policy.changed", "goldcase.policy.pushed"
POLL_SECONDS = 2


def serve(workspace: Workspace, set_name: str, port: int) -> None:
    from cronsim import CronSim, CronSimError

    try:
        last_due = next(CronSim(workspace.settings.schedule, datetime.now(UTC), reverse=True))
    except CronSimError:
        raise BadInput("`schedule` is not a cron expression. The default is `0 6 1 1,4,7,10 *`.") from None
    # Stopping by signal must also stop the server that was started here.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with _server(workspace, port) as url:
        os.environ.update(PREFECT_API_URL=url)
        os.environ.setdefault("PREFECT_RUNNER_POLL_FREQUENCY", "3")
        import prefect

        from goldcase.flows.deployments import calling_the_server

        name = f"{workspace.root.name}-{set_name}"
        deployments = _deployments(workspace, set_name, name)
        with calling_the_server():
            for deployment in deployments:
                deployment.apply()
        progress.notice(
            f"Serving build, resample ({workspace.settings.schedule}, UTC) and relabel as `{name}` on "
            f"{url.removesuffix('/api')}. Stop with Ctrl-C."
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


def _deployments(workspace: Workspace, set_name: str, name: str) -> list[Any]:
    from prefect.events import DeploymentEventTrigger
    from prefect.types.entrypoint import EntrypointType

    from goldcase.flows.deployments import FLOWS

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


@contextmanager
def _server(workspace: Workspace, port: int) -> Iterator[str]:
    if url := steps.server_url():
        yield url
        return
    with socket.socket() as probe:
        if not probe.connect_ex(("127.0.0.1", port)):
            raise BadInput(
                f"Port {port} is in use. Choose another with --port, or set PREFECT_API_URL if that is your Prefect "
                "server."
            )
    os.environ["PREFECT_HOME"] = str(workspace.private / "prefect")
    url = f"http://127.0.0.1:{port}/api"
    # The server's default lets any web page in the user's browser call it.
    environment = os.environ | {"PREFECT_API_URL": url, "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": url.removesuffix("/api")}
    command = [sys.executable, "-m", "prefect", "server", "start", "--host", "127.0.0.1", "--port", str(port)]
    progress.notice("Starting a Prefect server on this machine.")
    with (
        (workspace.private / "prefect.log").open("wb") as log,
        subprocess.Popen(command, env=environment, stdout=log, stderr=log) as process,
    ):
        try:
            while not _answers(url):
                if process.poll() is not None:
                    raise GoldcaseError(f"The Prefect server did not start. See {log.name}.")
                time.sleep(0.5)
            yield url
        finally:
            process.terminate()


def _answers(url: str) -> bool:
    try:
        return httpx.get(f"{url}/health", trust_env=False).is_success
    except httpx.TransportError:
        return False
