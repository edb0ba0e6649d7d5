"""What the labelling page asks of the local server."""

import threading
from contextlib import suppress
from functools import partial
from typing import Any

from goldcase.errors import GoldcaseError
from goldcase.labelling import page, state
from goldcase.labelling.intake import Intake, Outcome, Submission
from goldcase.labelling.local_server import Conflict, Server
from goldcase.labelling.names import person_name, same_person
from goldcase.labelling.store import standing
from goldcase.labelling.views import Views
from goldcase.policy import clauses
from goldcase.versioning.sets import manifest_path
from goldcase.versioning.workspace import Workspace


class PageApi:
    """The page's requests, answered one at a time and always from the workspace as it now is."""

    actions: tuple[str, ...] = ("people", "edition", "overview", "search", "case", "draft", "preview", "save")

    def __init__(self, workspace: Workspace, set_name: str) -> None:
        self._workspace, self._set_name = workspace, set_name
        self._turn = threading.Lock()
        self._stamp = self._watched()
        self.views = self._open()

    def _open(self) -> Views:
        intake = Intake(self._workspace, self._set_name)
        # A tab may save after the policy that it shows has changed.
        self._workspace.policies.remember(intake.resolver.policy)
        return Views(intake)

    def answer(self, action: str, person: str, request: dict[str, Any]) -> Any:
        with self._turn:
            if (stamp := self._watched()) != self._stamp:
                self._workspace = Workspace(self._workspace.root)
                self._stamp, self.views = stamp, self._open()
            views = self.views
            if action == "people":
                return views.people()
            if action == "edition":
                return views.edition
            person = person_name(person)
            if action == "overview":
                spelling = next((name for name in views.people() if same_person(name, person)), person)
                return views.overview(person) | {"person": spelling}
            if action == "search":
                return views.search(str(request.get("text")).lower().split())
            case_id = str(request.get("case"))
            if case_id not in views.intake.entries:
                raise Conflict("This case has left the set.")
            if action == "preview":
                return views.preview(case_id, str(request.get("value")), str(request.get("kind")))
            if action == "save":
                outcome = self._save(case_id, person, request)
                saved = {"record": next((one.id for one in outcome.stored), None), "remarks": list(outcome.remarks)}
                return saved | {"view": views.case(case_id, person)}
            if action == "case" or not (views.drafts.chat and views.drafts.is_offered(case_id)):
                return views.case(case_id, person) if action == "case" else None
            documents = views.intake.view(case_id, views.intake.records.get(case_id, []))
        # A model takes seconds, for which no one's save should wait.
        proposal = views.drafts.ask_model(documents)
        with self._turn:
            return views.drafts.valid(proposal, documents)

    def _save(self, case_id: str, person: str, request: dict[str, Any]) -> Outcome:
        intake, submission = self.views.intake, Submission.of_entry("", request)
        with intake.store.locked():
            if submission.type == "label" and submission.edition != self.views.edition:
                raise Conflict("The policy has changed since you opened this case.")
            history, seen = intake.history.get(case_id, []), submission.seen or []
            shown = self.views.state(intake.entries[case_id], person, standing([r for r in history if r.id in seen]))
            was_blind = shown.task == "label" or submission.type not in ("label", "withdraw", "undo")
            if other := state.unseen(history, seen, person, was_blind=was_blind):
                by = "in another tab" if same_person(other.by, person) else f"by {other.by}"
                raise Conflict(f"This case was saved {by} since you opened it.")
            return intake.submit([submission], person)

    def _watched(self) -> list[tuple[str, int]]:
        workspace = self._workspace
        names = [
            "goldcase.yaml",
            "erased.json",
            manifest_path(self._set_name),
            f".goldcase/drafts/{self._set_name}.json",
            ".goldcase/journal.json",
            ".goldcase/remove.txt",
        ]
        paths = [
            *(workspace.root / name for name in names),
            *(clauses.documents(workspace.root / policy) if (policy := workspace.settings.policy.path) else ()),
        ]
        return [(path.name, path.stat().st_mtime_ns) for path in paths if path.exists()]


def serve(workspace: Workspace, set_name: str, person: str | None, port: int, *, open_browser: bool) -> None:
    workspace.require_branch()
    api = PageApi(workspace, set_name)
    boot = {"person": person and person_name(person), "home": page.home(api.views.intake)}
    server = Server(api, partial(page.render, boot), port)
    print(
        f"Label at {server.url}\nEvery label is on disk once the page says so. Stop with Ctrl-C, then run "
        "`goldcase release`.",
        flush=True,
    )
    if open_browser:
        server.open_browser()
    with server, suppress(KeyboardInterrupt):
        # The second that this takes passes while the browser opens, and would otherwise hold up a save.
        with suppress(GoldcaseError):
            api.views.intake.validator.warm_up()
        server.serve_forever()
