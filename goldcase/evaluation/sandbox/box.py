"""Starting and stopping one worker's agent, with or without the sandbox."""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Protocol

import orjson
import psutil

from goldcase.errors import BadInput
from goldcase.evaluation.sandbox.paths import Access

if TYPE_CHECKING:
    from goldcase.evaluation.sandbox.routes import Routes

Pipes = tuple[IO[bytes], IO[bytes]]
"""To the agent, and from it."""
_REPLY_SECONDS = 60


class Box(Protocol):
    def start(self, command: list[str], environment: dict[str, str]) -> Pipes: ...

    def stop(self) -> None:
        """End the agent and all that it started."""

    def close(self) -> None: ...


class OpenBox:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, command: list[str], environment: dict[str, str]) -> Pipes:
        self._process = process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, start_new_session=True
        )
        assert process.stdin and process.stdout
        return process.stdin, process.stdout

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            _kill_below(process.pid)
            process.kill()
            # A child whose parent has exited is no longer in the tree, but is still in its group.
            if sys.platform != "win32":
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    close = stop


class Sandbox:
    def __init__(self, access: Access, routes: "Routes", on_blocked: Callable[[str], None]) -> None:
        self._access, self._routes, self._on_blocked = access, routes, on_blocked
        self._launcher: subprocess.Popen[bytes] | None = None

    def start(self, command: list[str], environment: dict[str, str]) -> Pipes:
        if self._launcher is None or self._launcher.poll() is not None:
            self._open()
        (its_input, to_it), (from_it, its_output) = os.pipe(), os.pipe()
        pipes = os.fdopen(to_it, "wb"), os.fdopen(from_it, "rb")
        try:
            socket.send_fds(self._control, [orjson.dumps([command, environment])], [its_input, its_output])
        finally:
            os.close(its_input)
            os.close(its_output)
        # No reply means that the agent has killed the launcher already; its attempt goes on, as confined as before.
        if problem := orjson.loads(self._control.recv(2**16) or b"{}").get("error"):
            raise OSError(f"{problem}. If it is outside the agent's project, add its folder to `replay.allow_read`.")
        return pipes

    def stop(self) -> None:
        while self._launcher and self._launcher.poll() is None and _kill_below(self._launcher.pid):
            pass

    def close(self) -> None:
        self.stop()
        if launcher := self._launcher:
            self._launcher = None
            self._control.close()
            launcher.kill()
            launcher.wait()

    def _open(self) -> None:
        self.close()
        if sys.platform != "linux":
            raise _unavailable("it needs Linux")
        try:
            from goldcase.evaluation.sandbox import network
        except (ImportError, RuntimeError, OSError):
            raise _unavailable("libseccomp is not installed") from None
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._control.settimeout(_REPLY_SECONDS)
        with theirs:
            self._launcher = launcher = subprocess.Popen(
                [sys.executable, "-P", str(Path(__file__).with_name("launcher.py")), str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                # The agent can read its launcher's environment.
                env={name: os.environ[name] for name in os.environ.keys() & {"HOME", "PYTHONPATH", "LD_LIBRARY_PATH"}},
                start_new_session=True,
            )
        assert launcher.stdin
        with suppress(BrokenPipeError), launcher.stdin as plan:
            plan.write(orjson.dumps(vars(self._access) | network.filter_plan()))
        reply, listeners, _, _ = socket.recv_fds(self._control, 2**16, 1)
        if not listeners:
            raise _unavailable(orjson.loads(reply or b"{}").get("error", "its launcher did not start"))
        network.Guard(listeners[0], self._routes, self._on_blocked).start()
        try:
            Path(f"/proc/{launcher.pid}/mem").open("rb").close()
        except OSError:
            raise _unavailable("this kernel lets no process inspect its children") from None


def _unavailable(why: str) -> BadInput:
    return BadInput(
        f"The agent cannot be isolated here: {why}. The sandbox needs Linux 5.13 or later with Landlock on. "
        "With --no-sandbox the agent runs anyway, and can reach and read all that you can."
    )


def _kill_below(pid: int) -> bool:
    """Whether any was still running."""
    found = False
    with suppress(psutil.Error):
        for member in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                found |= member.status() != psutil.STATUS_ZOMBIE
                member.kill()
    return found
