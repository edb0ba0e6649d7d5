"""The Prefect server: the user's own, or one that lasts as long as `serve` does."""

import multiprocessing
import os
import runpy
import secrets
import socket
import sys
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from goldcase import files, parallel, progress
from goldcase.errors import BadInput, GoldcaseError


def configured_url() -> str | None:
    """Found without the seconds that importing Prefect takes."""
    if url := os.environ.get("PREFECT_API_URL"):
        return url
    home = Path(os.environ.get("PREFECT_HOME", "~/.prefect")).expanduser()
    path = Path(os.environ.get("PREFECT_PROFILES_PATH", home / "profiles.toml"))
    stored = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    profile = stored.get("profiles", {}).get(os.environ.get("PREFECT_PROFILE") or stored.get("active"), {})
    return profile.get("PREFECT_API_URL")


@contextmanager
def calling() -> Iterator[None]:
    """Name the server when a request to it failed. Prefect wraps some of those failures in a RuntimeError."""
    import httpx

    try:
        yield
    except (RuntimeError, httpx.HTTPError) as error:
        cause = error if isinstance(error, httpx.HTTPError) else error.__cause__
        if isinstance(cause, httpx.TransportError):
            problem = "does not answer. Start it"
        elif isinstance(cause, httpx.HTTPStatusError):
            problem = f"answers with status {cause.response.status_code}. Check its address and PREFECT_API_AUTH_STRING"
        else:
            raise
        raise GoldcaseError(f"The Prefect server at {configured_url()} {problem}, or unset PREFECT_API_URL.") from None


@contextmanager
def running(private: Path, port: int) -> Iterator[str]:
    """Start a server unless one is configured, and point this process and its children at it."""
    if url := configured_url():
        yield url
        return
    if _listens(port):
        raise BadInput(
            f"Port {port} is in use. Choose another with --port, or set PREFECT_API_URL if that is your Prefect server."
        )
    login = os.environ.get("PREFECT_API_AUTH_STRING") or _stored_login(private / "prefect-login")
    os.environ.update(
        PREFECT_API_URL=f"http://127.0.0.1:{port}/api",
        PREFECT_HOME=str(private / "prefect"),
        PREFECT_API_AUTH_STRING=login,
        PREFECT_SERVER_API_AUTH_STRING=login,
        # The default lets any web page in the user's browser call the server.
        PREFECT_SERVER_CORS_ALLOWED_ORIGINS=f"http://127.0.0.1:{port}",
    )
    server = multiprocessing.get_context("spawn").Process(target=_serve, args=(port, private / "prefect.log"))
    server.start()
    try:
        while not _listens(port):
            if not server.is_alive():
                raise GoldcaseError(f"The Prefect server did not start. See {private / 'prefect.log'}.")
            time.sleep(0.2)
        yield os.environ["PREFECT_API_URL"]
    finally:
        server.terminate()
        server.join()


def _stored_login(path: Path) -> str:
    if not path.exists():
        files.write(path, f"goldcase:{secrets.token_urlsafe(18)}\n")
    path.chmod(0o600)
    progress.notice(f"Starting a Prefect server on this machine. Its password is the line in {path}.")
    return path.read_text(encoding="utf-8").strip()


def _serve(port: int, log: Path) -> None:
    parallel.exit_with_parent()  # or a killed `serve` would leave the port taken
    with log.open("wb") as file, suppress(KeyboardInterrupt):
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
        sys.argv = ["prefect", "server", "start", "--host", "127.0.0.1", "--port", str(port)]
        runpy.run_module("prefect", run_name="__main__")


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", port))
