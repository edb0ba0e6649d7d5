"""Setting up a run's agents, one for each worker, with what each may reach."""

import os
import socket
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from goldcase import progress
from goldcase.errors import BadInput
from goldcase.evaluation import programs
from goldcase.evaluation.agents import Agent, ProcessAgent, UrlAgent
from goldcase.evaluation.knowledge import KnowledgeBase
from goldcase.evaluation.sandbox import access, environment
from goldcase.evaluation.sandbox.box import OpenBox, Sandbox
from goldcase.evaluation.sandbox.routes import Routes
from goldcase.evaluation.services import Services
from goldcase.versioning.workspace import Workspace

SANDBOX_HINT = (
    " In the sandbox, `replay.allow_read`, `allow_write`, `allow_hosts` and `pass_env` in goldcase.yaml give it more."
)
# glibc then asks for names over TCP, which the sandbox answers, and asks for each name as it is written.
_RESOLVER = {"RES_OPTIONS": "use-vc ndots:0", "LOCALDOMAIN": ""}


@dataclass(frozen=True)
class Plan:
    agent: str | None
    command: str | None
    repeats: int = 3
    workers: int = 4
    timeout: float = 120
    resume: bool = False
    surrogates: bool = False
    url: str | None = None
    headers: tuple[str, ...] = ()
    python: str | None = None
    pass_env: tuple[str, ...] = ()
    sandbox: bool = True

    def __post_init__(self) -> None:
        if sum(map(bool, (self.agent, self.command, self.url))) != 1 or (self.agent and ":" not in self.agent):
            raise BadInput(
                "Name the agent with one of --agent MODULE:FUNCTION, --command 'PROGRAM ARGUMENTS' and --url URL."
            )
        if (self.python and not self.agent) or (self.headers and not self.url):
            raise BadInput("--python goes with --agent, and --header with --url.")

    @property
    def is_isolated(self) -> bool:
        return self.sandbox and not self.url


@contextmanager
def agents_for(
    workspace: Workspace, plan: Plan, knowledge: KnowledgeBase, case_ids: Collection[str], output: Path
) -> Iterator[list[Agent]]:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="goldcase-", ignore_cleanup_errors=True)))
        knowledge.write_to(scratch / "knowledge")
        agents = []
        for agent in _behind_url(plan) if plan.url else _processes(workspace, plan, case_ids, output, scratch):
            stack.callback(agent.close)
            agents.append(agent)
        yield agents


def _processes(
    workspace: Workspace, plan: Plan, case_ids: Collection[str], output: Path, scratch: Path
) -> Iterator[Agent]:
    program = programs.for_function(plan.agent, plan.python) if plan.agent else programs.for_command(plan.command or "")
    settings, tracebacks = workspace.settings.replay, dict[str, str]()
    shared = {name: value for name, value in os.environ.items() if name != "GOLDCASE_KEY"}
    if plan.sandbox:
        program.find_libraries()
        shared = environment.passed_on(shared, [*settings.pass_env, *plan.pass_env]) | program.environment | _RESOLVER
        hosts = environment.default_hosts(shared) if settings.allow_hosts is None else settings.allow_hosts
        files = access.plan(workspace, program, case_ids, output, scratch / "knowledge")
    if (scratch / "knowledge").exists():
        shared["GOLDCASE_KNOWLEDGE"] = str(scratch / "knowledge")

    def show_once(error: str, traceback: str) -> None:
        # `setdefault` is atomic, so of several workers only one finds its own text there.
        if tracebacks.setdefault(error, traceback) is traceback:
            progress.notice(traceback.rstrip())

    for number in range(plan.workers):
        agent = ProcessAgent(program.command, plan.agent, plan.timeout, show_once)
        services, agent.box = agent.services, OpenBox()
        agent.environment = shared | {
            "GOLDCASE_MCP_URL": services.mcp_url,
            "GOLDCASE_TOOLS_URL": services.tools_url,
            "SMTP_HOST": services.mail.host,
            "SMTP_PORT": str(services.mail.port),
        }
        if plan.sandbox:
            (home := scratch / str(number)).mkdir()
            routes = Routes([*hosts, str(services.web), str(services.mail)])
            agent.box = Sandbox(replace(files, writable=[*files.writable, str(home)]), routes, agent.blocked)
            agent.environment |= {"HOME": str(home), "TMPDIR": str(home)}
            agent.loading_hint = SANDBOX_HINT
        yield agent


def _behind_url(plan: Plan) -> Iterator[Agent]:
    if not all(":" in header and header.isascii() for header in plan.headers):
        raise BadInput("Write each --header as 'Name: value', in ASCII.")
    headers = {name.strip(): value.strip() for name, _, value in (one.partition(":") for one in plan.headers)}
    host = _our_address_towards(plan.url or "")
    progress.notice("An agent behind --url is not isolated: it can reach and read whatever its own machine lets it.")
    for _ in range(plan.workers):
        yield UrlAgent(plan.url or "", headers, Services(host), plan.timeout)


def _our_address_towards(url: str) -> str:
    """The stubs listen there, so that an agent on another machine can call back. Finding it sends nothing."""
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError
        family, kind, _, _, address = min(socket.getaddrinfo(parts.hostname, parts.port or 443, type=socket.SOCK_DGRAM))
        with socket.socket(family, kind) as probe:
            probe.connect(address)
            return probe.getsockname()[0]
    except ValueError:
        raise BadInput("--url must be like http://localhost:8000/handle.") from None
    except OSError:
        raise BadInput("--url names a host that cannot be found from here.") from None
