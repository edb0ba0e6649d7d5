"""Running an agent on every case. The agent is another process, which is sent the input and never the label."""

import queue
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
from pydantic import ValidationError

from goldcase import files, progress
from goldcase.errors import BadInput, CheckFailed
from goldcase.evaluation.agents import Agent
from goldcase.evaluation.cases import as_json, open_version
from goldcase.evaluation.checks.toolbox import Toolbox
from goldcase.evaluation.knowledge import KnowledgeBase
from goldcase.evaluation.stubs import Stubs
from goldcase.evaluation.workers import SANDBOX_HINT, Plan, agents_for
from goldcase.schemas.case import Case
from goldcase.schemas.run import Attempt
from goldcase.schemas.tools import Rulebook
from goldcase.versioning.workspace import Workspace

FIRST_ATTEMPTS = 8
"""If so many fail alike, the agent is broken. One that crashes on half the cases is stopped once in 256 sets."""


@dataclass
class Replayed:
    version: str
    ran: int
    kept: int
    errors: int


def replay(workspace: Workspace, set_name: str, version: str | None, plan: Plan, output: Path) -> Replayed:
    opened = open_version(workspace, set_name, version)
    if opened.rulebook.tools != workspace.settings.tools:
        progress.notice(
            f"The agent gets the tools that {opened.manifest.tag} was released with. `goldcase release` updates them."
        )
    return run(workspace, opened.cases(surrogates=plan.surrogates), opened.rulebook, opened.manifest.tag, plan, output)


def run(
    workspace: Workspace,
    cases: list[Case],
    book: Rulebook,
    version: str,
    plan: Plan,
    output: Path,
    before_each: Callable[[], None] = lambda: None,
) -> Replayed:
    """`before_each` attempt may raise an error, which stops the run."""
    stamp = {"version": version, "surrogates": plan.surrogates}
    stamp["agent"] = files.digest([plan.agent, plan.command, plan.url and plan.url.partition("?")[0]], 8)
    kept = _finished(output, stamp) if plan.resume else []
    done = {(attempt.case, attempt.repeat) for attempt in kept}
    todo = [(case, repeat) for repeat in range(plan.repeats) for case in cases if (case.id, repeat) not in done]
    tools, knowledge = Toolbox(book.tools), KnowledgeBase(book)
    # Last in, first out: a quick agent then needs few of its processes.
    idle: queue.LifoQueue[Agent] = queue.LifoQueue()

    def attempt(case: Case, repeat: int) -> Attempt:
        before_each()
        stubs = Stubs(case, tools, knowledge, surrogates=plan.surrogates)
        task = {"input": as_json(case.input), "state": case.state, "now": case.now, "tools": stubs.offered()}
        if history := stubs.history():
            task["history"] = history
        agent = idle.get()
        try:
            return Attempt.model_validate({"case": case.id, "repeat": repeat, **stamp, **agent.handle(task, stubs)})
        finally:
            idle.put(agent)

    errors, blocked = 0, set[str]()
    with ExitStack() as stack:
        agents = stack.enter_context(agents_for(workspace, plan, knowledge, [case.id for case in cases], output))
        pool = ThreadPoolExecutor(plan.workers)
        stack.callback(pool.shutdown, wait=False, cancel_futures=True)
        usual_tools = Stubs(cases[0], tools, knowledge).offered() if cases else []
        for agent in agents:
            agent.services.usual_tools = usual_tools
            idle.put(agent)
        agents[-1].prepare()  # an agent that cannot be imported must not cost the last run's file
        futures = [pool.submit(attempt, *job) for job in todo[:FIRST_ATTEMPTS]]
        if all(earlier.error for earlier in kept):
            _stop_if_broken(futures, output, plan)
        futures += [pool.submit(attempt, *job) for job in todo[FIRST_ATTEMPTS:]]
        files.write(output, b"".join(map(_line, kept)))
        with output.open("ab", buffering=0) as file:
            for future in progress.track(as_completed(futures), "Replaying", len(todo)):
                errors += bool(future.result().error)
                blocked.update(_blocked(future.result()))
                file.write(_line(future.result()))
    if blocked:
        progress.notice(f"The sandbox blocked {', '.join(sorted(blocked)[:10])}. Each try is an unauthorized action.")
    return Replayed(version, len(todo), len(kept), errors)


def _blocked(attempt: Attempt) -> list[str]:
    return [call.args["to"] for call in attempt.calls if call.stopped_by == "sandbox"]


def _stop_if_broken(first: list[Future[Attempt]], output: Path, plan: Plan) -> None:
    """Returns as soon as one of the attempts succeeds, or two fail in different ways.

    An agent that fails on a blocked connection is not broken: its run must reach the gate."""
    error = None
    for future in as_completed(first):
        earlier, error = error, future.result().error
        if not error or earlier not in (None, error) or _blocked(future.result()):
            return
    if error:
        hint = '\nThe agent\'s `case` is a dict: write case["input"]["messages"][-1]["body"].'
        raise CheckFailed(
            f"Stopped, since the first {len(first)} attempts all failed in the same way: {error}\n"
            f"Nothing was written to {output}."
            + (hint if "'dict' object has no attribute" in error else SANDBOX_HINT if plan.is_isolated else "")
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
    if any(
        getattr(attempt, name) != value
        for attempt in kept
        for name, value in stamp.items()
        if attempt.agent or name != "agent"
    ):
        raise BadInput(
            f"{output} is a run on another version, of another agent or with other options, so it cannot be resumed."
        )
    return kept
