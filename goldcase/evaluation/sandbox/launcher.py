"""Confines itself for good, then starts the commands that goldcase sends it, which inherit the confinement.

One serves a worker for a whole run, so that starting a command costs no more than without a sandbox."""

import ctypes
import json
import os
import signal
import socket
import stat
import struct
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from landlock import FSAccess, Ruleset

_LIBC = ctypes.CDLL(None, use_errno=True)
_SET_CHILD_SUBREAPER, _CAPABILITY_VERSION_3 = 36, 0x20080522
_SET_MODE_FILTER, _NEW_LISTENER, _WAIT_KILLABLE = 1, 1 << 3, 1 << 5
LONGEST_REQUEST = 2**20


def _limit_files(plan: dict[str, Any]) -> None:
    rules, read = Ruleset(), FSAccess.READ_FILE | FSAccess.READ_DIR | FSAccess.EXECUTE
    for name, access in (("readable", read), ("listable", FSAccess.READ_DIR), ("writable", FSAccess.all())):
        for path in plan[name]:
            with suppress(FileNotFoundError, PermissionError):
                is_folder = stat.S_ISDIR(Path(path).stat().st_mode)
                ctypes.set_errno(0)  # the library takes any errno for a failure of its own
                rules.allow(path, rules=access if is_folder else access & FSAccess.all_file())
    ctypes.set_errno(0)
    rules.apply()


def _filter_calls(plan: dict[str, Any]) -> int:
    """The descriptor on which the filtered calls arrive."""
    code = ctypes.create_string_buffer(bytes.fromhex(plan["filter"]))
    program = struct.pack("HP", len(plan["filter"]) // 16, ctypes.addressof(code))
    for flags in (_NEW_LISTENER | _WAIT_KILLABLE, _NEW_LISTENER):  # the first needs Linux 5.19
        if (listener := _LIBC.syscall(plan["seccomp"], _SET_MODE_FILTER, flags, program)) >= 0:
            return listener
    raise OSError(ctypes.get_errno(), "seccomp cannot pass calls on")


def _confine(plan: dict[str, Any], control: socket.socket) -> None:
    # Orphans stay below this process, where goldcase can find, inspect and stop them.
    _LIBC.prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    _limit_files(plan)
    # With its capabilities, root could read goldcase's own environment.
    if _LIBC.capset(struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24)):
        raise OSError(ctypes.get_errno(), "capabilities cannot be dropped")
    listener = _filter_calls(plan)
    socket.send_fds(control, [b"{}"], [listener])
    os.close(listener)


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    try:
        _confine(json.load(sys.stdin), control)
    except Exception as error:
        control.send(json.dumps({"error": str(getattr(error, "reason", None) or error)}).encode())
        return
    child = None
    while (received := socket.recv_fds(control, LONGEST_REQUEST, 2))[0]:
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        (command, environment), (stdin, stdout) = json.loads(received[0]), received[1]
        try:
            child = subprocess.Popen(command, stdin=stdin, stdout=stdout, env=environment, start_new_session=True)
            control.send(b"{}")
        except (OSError, ValueError) as error:
            control.send(json.dumps({"error": str(error)}).encode())
        os.close(stdin)
        os.close(stdout)
    if child and child.poll() is None:  # goldcase was killed
        os.killpg(child.pid, signal.SIGKILL)


if __name__ == "__main__":
    main()
