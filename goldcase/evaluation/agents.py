"""Putting one case to an agent: a process that speaks JSON lines, or a service behind a URL."""

import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

import orjson
from pydantic import ValidationError

from goldcase.errors import BadInput
from goldcase.evaluation.checks import MOST_CALLS
from goldcase.evaluation.sandbox.box import Box
from goldcase.evaluation.services import Services, answer_call
from goldcase.evaluation.stubs import Stubs
from goldcase.schemas.documents import explain
from goldcase.schemas.run import Answer
from goldcase.schemas.tools import ESCALATE, SEND_MAIL

LONGEST_LINE = 2**24
START_SECONDS = 300
Task = dict[str, Any]


class Failed(Exception):
    """The attempt has no answer."""


class Agent:
    """One worker's. It handles one case at a time."""

    def __init__(self, services: Services, timeout: float) -> None:
        self.services, self._timeout = services, timeout

    def prepare(self) -> None:
        """Whatever is not part of the time that an answer takes."""

    def close(self) -> None:
        self.services.close()

    def handle(self, task: Task, stubs: Stubs) -> dict[str, Any]:
        """The fields of an attempt."""
        self.prepare()
        self.services.stubs, started = stubs, time.monotonic()
        try:
            answer = self._ask(task, stubs, started + self._timeout)
            if len(stubs.calls) > MOST_CALLS:
                raise Failed(f"it made over {MOST_CALLS} tool calls")
        except Failed as failure:
            return {"error": str(failure), "calls": stubs.calls, "seconds": round(time.monotonic() - started, 3)}
        finally:
            self.services.stubs = None
        done = [call for call in stubs.calls if not call.refused]
        mailed = [str(call.args.get("body", "")) for call in done if call.tool == SEND_MAIL]
        retrieved = [found for found in (stubs.retrieved, answer.retrieved) if found is not None]
        return answer.model_dump() | {
            "calls": stubs.calls,
            "escalated": answer.escalated or any(call.tool == ESCALATE for call in done),
            "reply": answer.reply or "\n\n".join(mailed) or None,
            "retrieved": list(dict.fromkeys(one for found in retrieved for one in found)) if retrieved else None,
            "seconds": round(time.monotonic() - started, 3),
        }

    def _ask(self, task: Task, stubs: Stubs, deadline: float) -> Answer:
        raise NotImplementedError

    def _too_slow(self) -> Failed:
        return Failed(f"it gave no answer within {self._timeout:g} s")


class ProcessAgent(Agent):
    """A Python function's process serves case after case. A command is started afresh for each."""

    box: Box
    environment: dict[str, str]

    def __init__(
        self, command: list[str], function: str | None, timeout: float, on_crash: Callable[[str, str], None]
    ) -> None:
        super().__init__(Services(), timeout)
        self._command, self._function, self._on_crash = command, function, on_crash
        self._is_running = False
        self._blocked_outside_a_case: dict[str, None] = {}
        self.loading_hint = ""

    def blocked(self, destination: str) -> None:
        if stubs := self.services.stubs:
            stubs.blocked(destination)
        else:
            self._blocked_outside_a_case[destination] = None

    def prepare(self) -> None:
        if self._function and not self._is_running:
            self._start({})
            try:
                self._hear(time.monotonic() + START_SECONDS)
            except Failed:
                blocked = "".join(f" The sandbox blocked {one}." for one in self._blocked_outside_a_case)
                raise BadInput(
                    f"The agent {self._function} cannot be loaded; its error is above. It ran in {self._command[0]}, "
                    f"and --python names another environment.{blocked}{self.loading_hint}"
                ) from None

    def close(self) -> None:
        self._stop()
        self.box.close()
        super().close()

    def _ask(self, task: Task, stubs: Stubs, deadline: float) -> Answer:
        if not self._function:
            self._start({"GOLDCASE_NOW": task["now"]})
        is_usable = False
        try:
            answer = self._converse(task, stubs, deadline)
            is_usable = bool(self._function)
            return answer
        finally:
            if not is_usable:
                self._stop()
            # What it tried as it was imported counts in every case, not in whichever came first.
            for destination in list(self._blocked_outside_a_case):
                stubs.blocked(destination)

    def _converse(self, task: Task, stubs: Stubs, deadline: float) -> Answer:
        message = task
        while len(stubs.calls) <= MOST_CALLS:
            self._to_say.put(orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE))
            said = self._hear(deadline)
            if said.get("error") and said.get("traceback"):
                self._on_crash(str(said["error"])[:500], str(said["traceback"]))
            if said.get("error") or not said.keys() & {"tool", "mail"}:
                return _as_answer(said)
            message = answer_call(stubs, said)
        raise Failed(f"it made over {MOST_CALLS} tool calls")

    def _start(self, more_environment: dict[str, str]) -> None:
        try:
            to_it, from_it = self.box.start(self._command, self.environment | more_environment)
        except (OSError, ValueError) as error:
            raise BadInput(f"The agent's command cannot be started: {error}") from None
        self._heard: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._to_say: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._is_running = True
        threading.Thread(target=_listen, args=(from_it, self._heard), daemon=True).start()
        threading.Thread(target=_speak, args=(to_it, self._to_say), daemon=True).start()

    def _stop(self) -> None:
        if self._is_running:
            self._is_running = False
            self._to_say.put(b"")
            self.box.stop()

    def _hear(self, deadline: float) -> dict[str, Any]:
        """The next JSON object. Other lines are the agent's own logging."""
        while True:
            try:
                line = self._heard.get(timeout=max(0, deadline - time.monotonic()))
            except queue.Empty:
                raise self._too_slow() from None
            if time.monotonic() > deadline:
                raise self._too_slow()
            if not line:
                raise Failed("it exited without an answer")
            with suppress(orjson.JSONDecodeError):
                if isinstance(said := orjson.loads(line), dict):
                    return said


class UrlAgent(Agent):
    def __init__(self, url: str, headers: dict[str, str], services: Services, timeout: float) -> None:
        import httpx

        super().__init__(services, timeout)
        # A proxy has no way back to this machine's loopback.
        self._url, self._client = url, httpx.Client(headers=headers, trust_env=services.web.host != "127.0.0.1")

    def prepare(self) -> None:
        self.services.new_address()  # a late call of an attempt that timed out must not count in the next

    def close(self) -> None:
        self._client.close()
        super().close()

    def _ask(self, task: Task, stubs: Stubs, deadline: float) -> Answer:
        import httpx

        services, body = self.services, bytearray()
        task = task | {"mcp_url": services.mcp_url, "tools_url": services.tools_url, "smtp": str(services.mail)}
        try:
            with self._client.stream("POST", self._url, json=task, timeout=self._timeout) as response:
                if not response.is_success:
                    raise Failed(f"it answered with HTTP {response.status_code}")
                for chunk in response.iter_bytes():
                    body += chunk
                    if time.monotonic() > deadline:
                        raise self._too_slow()
                    if len(body) > LONGEST_LINE:
                        raise Failed(f"its answer has over {LONGEST_LINE:,} bytes")
        except httpx.TimeoutException:
            raise self._too_slow() from None
        except httpx.HTTPError as error:
            raise Failed(f"it cannot be reached: {type(error).__name__}") from None
        is_text = response.headers.get("content-type", "").startswith("text/plain") and not body.startswith(b"{")
        try:
            said = body.decode(errors="replace") if is_text else orjson.loads(body)
        except orjson.JSONDecodeError:
            raise Failed("its answer is neither JSON nor plain text") from None
        return _as_answer(said if isinstance(said, dict) else {"reply": said})


def _as_answer(said: dict[str, Any]) -> Answer:
    if error := said.pop("error", None):
        raise Failed(str(error)[:500])
    try:
        return Answer.model_validate({name: value for name, value in said.items() if value is not None})
    except ValidationError as problem:
        raise Failed(f"its answer is not valid: {explain(problem, Answer)}") from None


def _listen(stream: IO[bytes], heard: "queue.SimpleQueue[bytes]") -> None:
    with stream:
        for line in iter(lambda: stream.readline(LONGEST_LINE), b""):
            if line.startswith(b"{"):
                heard.put(line)
    heard.put(b"")


def _speak(stream: IO[bytes], to_say: "queue.SimpleQueue[bytes]") -> None:
    """In a thread of its own, since an agent that never reads would block the writer past any time-out."""
    with suppress(OSError), stream:
        for line in iter(to_say.get, b""):
            stream.write(line)
            stream.flush()
