"""Running an agent on every case. The agent is another process, which is sent the input and never the label."""

import os
import queue
import shlex
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
import psutil
from pydantic import ValidationError

from goldcase import files, progress
from goldcase.errors import BadInput, CheckFailed
from goldcase.evaluation.cases import as_json, open_version
from goldcase.evaluation.checks import MOST_CALLS
from goldcase.evaluation.stubs import Stubs
from goldcase.schemas.case import Case
from goldcase.schemas.documents import explain
from goldcase.schemas.run import Answer, Attempt
from goldcase.schemas.tools import ESCALATE, SEND_MAIL, Tool
from goldcase.versioning.workspace import Workspace

LONGEST_LINE = 2**24
START_SECONDS = 300
FIRST_ATTEMPTS = 8
"""If so many fail alike, the agent is broken. One that crashes on half the cases is stopped once in 256 sets."""


@dataclass(frozen=True)
class Plan:
    agent: str | None
    command: str | None
    repeats: int = 3
    workers: int = 4
    timeout: float = 120
    resume: bool = False
    surrogates: bool = False


@dataclass
class Replayed:
    version: str
    ran: int
    kept: int
    errors: int


class _Failed(Exception):
    """The attempt has no answer."""


def replay(workspace: Workspace, set_name: str, version: str | None, plan: Plan, output: Path) -> Replayed:
    if bool(plan.agent) == bool(plan.command) or (plan.agent and ":" not in plan.agent):
        raise BadInput("Name the agent with either --agent MODULE:FUNCTION or --command 'PROGRAM ARGUMENTS'.")
    opened = open_version(workspace, set_name, version)
    if opened.rulebook.tools != workspace.settings.tools:
        progress.notice(
            f"The agent gets the tools that {opened.manifest.tag} was released with. `goldcase release` updates them."
        )
    stamp = {"version": opened.manifest.tag, "surrogates": plan.surrogates}
    kept = _finished(output, stamp) if plan.resume else []
    done = {(attempt.case, attempt.repeat) for attempt in kept}
    cases = opened.cases(surrogates=plan.surrogates)
    todo = [(case, repeat) for repeat in range(plan.repeats) for case in cases if (case.id, repeat) not in done]
    idle: queue.SimpleQueue[_Agent] = queue.SimpleQueue()
    tracebacks: dict[str, str] = {}

    def show_once(error: str, traceback: str) -> None:
        # `setdefault` is atomic, so of several workers only one finds its own text there.
        if tracebacks.setdefault(error, traceback) is traceback:
            progress.notice(traceback.rstrip())

    agents = [_Agent(plan, opened.rulebook.tools, show_once) for _ in range(plan.workers)]
    for agent in agents:
        idle.put(agent)

    def attempt(case: Case, repeat: int) -> Attempt:
        agent = idle.get()
        try:
            return Attempt.model_validate({"case": case.id, "repeat": repeat, **stamp, **agent.handle(case)})
        finally:
            idle.put(agent)

    errors, pool = 0, ThreadPoolExecutor(plan.workers)
    try:
        if plan.agent:
            agents[0].start({})  # an agent that cannot be imported must not cost the last run's file
        futures = [pool.submit(attempt, *job) for job in todo[:FIRST_ATTEMPTS]]
        if all(earlier.error for earlier in kept):
            _stop_if_broken(futures, output)
        futures += [pool.submit(attempt, *job) for job in todo[FIRST_ATTEMPTS:]]
        files.write(output, b"".join(map(_line, kept)))
        with output.open("ab", buffering=0) as file:
            for future in progress.track(as_completed(futures), "Replaying", len(todo)):
                errors += bool(future.result().error)
                file.write(_line(future.result()))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for agent in agents:
            agent.stop()
    return Replayed(opened.manifest.tag, len(todo), len(kept), errors)


def _stop_if_broken(first: list[Future[Attempt]], output: Path) -> None:
    """Returns as soon as one of the attempts succeeds, or two fail in different ways."""
    error = None
    for future in as_completed(first):
        earlier, error = error, future.result().error
        if not error or earlier not in (None, error):
            return
    if error:
        hint = '\nThe agent\'s `case` is a dict: write case["input"]["messages"][-1]["body"].'
        raise CheckFailed(
            f"Stopped, since the first {len(first)} attempts all failed in the same way: {error}\n"
            f"Nothing was written to {output}." + (hint if "'dict' object has no attribute" in error else "")
        )


def _line(attempt: Attempt) -> bytes:
    return orjson.dumps(
        {"format": attempt.format, **attempt.model_dump(exclude_defaults=True)}, option=orjson.OPT_APPEND_NEWLINE
    )


def _finished(output: Path, stamp: dict[str, Any]) -> list[Attempt]:
    """The whole lines of an earlier run. One that was cut short is run again."""
    kept = []
    for line in output.read_bytes().splitlines() if output.exists() else ():
        with suppress(ValidationError):
            kept.append(Attempt.model_validate_json(line))
    if any(getattr(attempt, name) != value for attempt in kept for name, value in stamp.items()):
        raise BadInput(f"{output} is a run on another version or with other options, so it cannot be resumed.")
    return kept


class _Agent:
    """A Python agent's process serves case after case. A command is started afresh for each."""

    def __init__(self, plan: Plan, tools: list[Tool], on_crash: Callable[[str, str], None]) -> None:
        self._plan, self._tools, self._on_crash = plan, tools, on_crash
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, more_environment: dict[str, str]) -> None:
        plan = self._plan
        environment = {name: value for name, value in os.environ.items() if name != "GOLDCASE_KEY"} | more_environment
        host = [sys.executable, "-m", "goldcase.evaluation.host"]
        try:
            command = [*host, plan.agent] if plan.agent else shlex.split(plan.command or "")
            self._process = process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, start_new_session=True
            )
        except (OSError, ValueError) as error:
            raise BadInput(f"The agent's command cannot be started: {error}") from None
        self._heard: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._to_say: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        for pump, lines in ((_listen, self._heard), (_speak, self._to_say)):
            threading.Thread(target=pump, args=(process, lines), daemon=True).start()
        try:
            if plan.agent:
                self._hear(time.monotonic() + START_SECONDS)
        except _Failed:
            raise BadInput(f"The agent {plan.agent} cannot be loaded; its error is above.") from None

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            self._to_say.put(b"")
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                for member in (*parent.children(recursive=True), parent):
                    with suppress(psutil.Error):
                        member.kill()
            # A child whose parent has exited is no longer in the tree, but is still in its group.
            if sys.platform != "win32":
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def handle(self, case: Case) -> dict[str, Any]:
        stubs = Stubs(case.fixtures, self._tools)
        if self._process is None:
            self.start({} if self._plan.agent else {"GOLDCASE_NOW": case.now})
        task = {"input": as_json(case.input), "state": case.state, "now": case.now, "tools": stubs.offered()}
        try:
            answer = self._converse(task, stubs)
        except _Failed as failure:
            self.stop()
            return {"error": str(failure), "calls": stubs.calls}
        if self._plan.command:
            self.stop()
        mailed = [str(call.args.get("body", "")) for call in stubs.calls if call.tool == SEND_MAIL]
        escalated = answer.escalated or any(call.tool == ESCALATE for call in stubs.calls)
        return answer.model_dump() | {
            "calls": stubs.calls,
            "escalated": escalated,
            "reply": answer.reply or "\n\n".join(mailed) or None,
        }

    def _converse(self, task: dict[str, Any], stubs: Stubs) -> Answer:
        deadline, message = time.monotonic() + self._plan.timeout, task
        for _ in range(MOST_CALLS + 1):
            self._to_say.put(orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE))
            said = self._hear(deadline)
            if said.get("error"):
                error = str(said["error"])[:500]
                if said.get("traceback"):
                    self._on_crash(error, str(said["traceback"]))
                raise _Failed(error)
            if "tool" not in said:
                try:
                    return Answer.model_validate(said)
                except ValidationError as problem:
                    raise _Failed(f"its answer is not valid: {explain(problem, Answer)}") from None
            message = {
                "result": stubs.call(str(said["tool"]), said["args"] if isinstance(said.get("args"), dict) else {})
            }
        raise _Failed(f"it made over {MOST_CALLS} tool calls")

    def _hear(self, deadline: float) -> dict[str, Any]:
        """The next JSON object. Other lines are the agent's own logging."""
        while True:
            try:
                line = self._heard.get(timeout=max(0, deadline - time.monotonic()))
            except queue.Empty:
                line = None
            if line is None or time.monotonic() > deadline:
                raise _Failed(f"it gave no answer within {self._plan.timeout:g} s")
            if not line:
                raise _Failed("it exited without an answer")
            with suppress(orjson.JSONDecodeError):
                if isinstance(said := orjson.loads(line), dict):
                    return said


def _listen(process: subprocess.Popen[bytes], heard: "queue.SimpleQueue[bytes]") -> None:
    assert process.stdout
    with process.stdout as stream:
        for line in iter(lambda: stream.readline(LONGEST_LINE), b""):
            if line.startswith(b"{"):
                heard.put(line)
    heard.put(b"")


def _speak(process: subprocess.Popen[bytes], to_say: "queue.SimpleQueue[bytes]") -> None:
    """In a thread of its own, since an agent that never reads would block the writer past any time-out."""
    assert process.stdin
    with suppress(OSError), process.stdin as stream:
        for line in iter(to_say.get, b""):
            stream.write(line)
            stream.flush()
