"""The programs that the tests drive. `python -m tests.programs` installs whichever is missing."""

import asyncio
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

# Under the temporary folder, because PostgreSQL must run as another user when the tests run as root.
POSTGRES = Path(tempfile.gettempdir(), f"goldcase-postgres-{os.getuid()}")
LAPTOP = {"width": 1366, "height": 768}


def chromium():
    """None stands for Playwright's own copy."""
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def postgres_folder():
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb"), POSTGRES / "bin" / "initdb"]
    return next((Path(path).parent for path in found if path and Path(path).exists()), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, what, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.2)
    return found


def listens(port):
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", port))


@contextmanager
def running(command, port=None, **options):
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
    with subprocess.Popen([str(part) for part in command], **options) as process:
        try:
            if port:
                wait_for(lambda: listens(port) or process.poll() is not None, command[0])
                assert process.poll() is None, f"{command} exited"
            yield process
        finally:
            process.terminate()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()


@contextmanager
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        launched = playwright.chromium.launch(executable_path=chromium(), args=quiet)
        yield launched.new_context(viewport=LAPTOP)
        launched.close()


def install():
    if not chromium():
        if shutil.which("apt-get") and os.geteuid() == 0:
            subprocess.run(["apt-get", "update", "-qq"], check=True)
            subprocess.run(["apt-get", "install", "-qq", "--yes", "chromium"], check=True, stdout=subprocess.DEVNULL)
        else:
            subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    if not postgres_folder():
        import rattler

        records = asyncio.run(
            rattler.solve(["conda-forge"], ["postgresql"], virtual_packages=rattler.VirtualPackage.detect())
        )
        asyncio.run(rattler.install(records, POSTGRES, show_progress=False))


if __name__ == "__main__":
    install()
