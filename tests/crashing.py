"""Runs a command in copies of a workspace, each stopped at another point.

python -m tests.crashing WORKSPACE kill|full COUNT COMMAND...
"""

import errno
import os
import shutil
import signal
import sys
from importlib import import_module
from pathlib import Path

from goldcase.cli import main

WRITES = ("os.rename", "os.remove", "subprocess.Popen")


def stopped(folder, stop_at, how):
    """In a child process. Returns what it did, in order, up to where it stopped."""
    log = folder.with_suffix(".log")
    if not (child := os.fork()):
        os.setpgid(0, 0)
        os.chdir(folder)
        file, steps = os.open(log, os.O_WRONLY | os.O_CREAT), []

        def watch(event, details):
            writes = (
                event == "open"
                and str(folder) in str(Path.cwd() / str(details[0]))
                and details[2] & (os.O_WRONLY | os.O_RDWR)
            )
            if event in WRITES or writes:
                steps.append(event)
                os.write(file, f"{' '.join(details[1][:2]) if event == WRITES[2] else event}\n".encode())
                if how == "kill" and len(steps) == stop_at:
                    os.killpg(0, signal.SIGKILL)
                if how == "full" and writes and len(steps) >= stop_at:
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        sys.argv = ["goldcase", *sys.argv[4:]]
        sys.addaudithook(watch)
        try:
            main()
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    return log.read_text().splitlines()


if __name__ == "__main__":
    for module in (
        "dvc.repo",
        "goldcase.erasure.raw_copy",
        "goldcase.releases.verifying",
        f"goldcase.flows.{sys.argv[4]}",
    ):
        import_module(module)  # once here rather than in every child
    source, how, count = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
    steps = stopped(shutil.copytree(source, source.with_name("whole")), 0, "")
    around_git = {
        number + after
        for number, step in enumerate(steps, 1)
        for after in (0, 1)
        if step in ("git update-ref", "git tag")
    }
    points = {1 + number * (len(steps) - 1) // (count - 1) for number in range(count)} | (
        around_git if how == "kill" else set()
    )
    for point in sorted(points):
        stopped(shutil.copytree(source, source.with_name(f"stopped-{point}")), point, how)
