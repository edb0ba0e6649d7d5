"""People answering the judge's questions on a sample of a run: on a page, or in a file that they are sent."""

import threading
from pathlib import Path
from typing import Any

import orjson

from goldcase import files
from goldcase.erasure import outputs
from goldcase.errors import BadInput, CheckFailed
from goldcase.evaluation import masking
from goldcase.evaluation.calibration import report
from goldcase.evaluation.calibration.rounds import Calibration
from goldcase.evaluation.judging import briefs, questions, verdicts
from goldcase.evaluation.scoring import refuse_to_replace_a_run, score_run
from goldcase.labelling.local_server import Conflict, Server
from goldcase.labelling.names import person_key, person_name
from goldcase.labelling.page import notice
from goldcase.reports import pages
from goldcase.versioning.workspace import Workspace

OUTDATED = "A case has been erased or fixed. Start `goldcase calibrate` again."


class Answering:
    """A run's round. It is also the page's API."""

    actions: tuple[str, ...] = ("load", "save")

    def __init__(
        self, workspace: Workspace, set_name: str, run_path: Path, verdicts_path: Path, version: str | None
    ) -> None:
        self._workspace, self._set_name, self._turn = workspace, set_name, threading.Lock()
        self._erasures = workspace.erasures.stamp()
        self._run = score_run(workspace, set_name, run_path, version)
        self._run.require_cases()
        self._judged = verdicts.read(verdicts_path, self._run)
        if not self._judged.are_own:
            raise BadInput(f"{verdicts_path} was not written by `goldcase judge`, so its questions are not known.")
        self._calibration = Calibration(workspace, set_name)
        self.picks = own.picks if (own := self._calibration.round_of(self._judged)) else []

    def report(self) -> report.JudgedScore:
        return report.score(self._workspace, self._set_name, self._judged)

    def page(self, person: str | None, *, is_pack: bool) -> str:
        """It holds no verdict, and its order says nothing of how a reply came to be drawn."""
        if not (own := self._calibration.start_round(self._judged)):
            raise CheckFailed("Every reply is decided by the checks already, so people have nothing to answer.")
        self.picks = own.picks
        if doubted := masking.held_back(self._workspace, self._run) & {one.case for one in self.picks}:
            raise CheckFailed(f"Personal data was found in case {min(doubted)}. Run `goldcase release`, and replay.")
        wanted = {pick.key for pick in self.picks}
        replies = [one.reply for one in self._judged.replies if wanted & {q.id for q in questions.about(one.reply)}]
        shown = briefs.of_replies(self._workspace, self._run.opened, sorted(replies, key=lambda reply: reply.id))
        draw, person = self.picks[0].draw, person and person_name(person)
        return pages.render("calibrate.html", "calibrate.js", briefs=shown, draw=draw, person=person, is_pack=is_pack)

    def server(self, person: str | None, port: int) -> Server:
        content, outdated = self.page(person, is_pack=False).encode(), notice(OUTDATED, "What was saved is safe.")
        return Server(self, lambda: content if self._workspace.erasures.stamp() == self._erasures else outdated, port)

    def write_pack(self, person: str, output: Path | None) -> Path:
        path = output or Path(f"{self._set_name}-calibration-{person_key(person_name(person))}.html")
        refuse_to_replace_a_run(path)
        files.write(path, self.page(person, is_pack=True))
        outputs.note(self._workspace, path)
        return path

    def take_in(self, path: Path) -> int:
        """The file that a pack saves. Returns for how many replies it holds new answers."""
        try:
            saved = orjson.loads(path.read_bytes())
            person, answers = str(saved["person"]), dict(saved["answers"])
        except (orjson.JSONDecodeError, KeyError, TypeError, ValueError):
            raise BadInput(f"{path} is not a file that the page of `calibrate --pack` saved.") from None
        return self._calibration.save(self.picks, person_name(person), answers)

    def answer(self, action: str, person: str, request: dict[str, Any]) -> Any:
        with self._turn:
            person = person_name(person)
            if action == "save":
                erased = Workspace(self._workspace.root).erasures.read().cases
                if any(pick.case in erased for pick in self.picks if pick.key in request["answers"]):
                    raise Conflict("This case has been erased.")
                self._calibration.save(self.picks, person, request["answers"])
            return self._calibration.answers_by_person().get(person_key(person), {})
