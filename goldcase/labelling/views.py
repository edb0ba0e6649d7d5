"""What the page shows one person. It is built from redacted cases alone, and holds no answer that they must not see."""

import math
import re
from collections import Counter
from functools import cached_property
from itertools import groupby
from typing import Any

from goldcase.erasure.fixes import ENTITIES
from goldcase.labelling import assignment, resolve, reviews
from goldcase.labelling.intake import Intake
from goldcase.labelling.store import same_person
from goldcase.schemas.case import CaseJson
from goldcase.schemas.manifest import Entry
from goldcase.schemas.record import Record
from goldcase.schemas.ticket import Message
from goldcase.text.markers import HISTORY_START

SUGGESTED_CLAUSES = 4
_HISTORY = re.compile(f"(?im)^{HISTORY_START}")


def folded(body: str) -> list[dict[str, Any]]:
    """A message in parts, with the quoted ones to be folded. A forward is the message, so it stays open."""
    lines, quoted, in_history = body.splitlines(keepends=True), list[bool](), False
    for number, line in enumerate(lines):
        ahead = "".join(part[:300] for part in lines[number : number + 4])
        is_marker = not in_history and bool(line.strip()) and bool(_HISTORY.match(ahead))
        if is_marker and "orward" in line:
            quoted += [False] * (len(lines) - number)
            break
        in_history = in_history or (is_marker and "\n>" not in ahead)
        continues_quote = not line.strip() and quoted[-1:] == [True]
        quoted.append(in_history or is_marker or line.startswith(">") or continues_quote)
    if all(quoted):
        quoted = [False] * len(lines)
    return [
        {"quoted": flag, "text": "".join(line for line, _ in group)}
        for flag, group in groupby(zip(lines, quoted, strict=True), key=lambda pair: pair[1])
    ]


def _stems(text: str) -> Counter[str]:
    return Counter(word[:6] for word in re.findall(r"[^\W\d_]{4,}", text.lower()))


class Views:
    def __init__(self, intake: Intake) -> None:
        self.intake = intake
        self._settings = intake.workspace.settings
        policy = intake.resolver.policy
        self._clauses = [clause for clause in policy.clauses if clause.wording] if policy else []

    def overview(self, person: str) -> dict[str, Any]:
        intake = self.intake
        entries, assignments = assignment.cases_for(intake, None), assignment.Assignments(intake)
        queues: dict[str, list[dict[str, Any]]] = {"label": [], "relabel": [], "disputes": [], "review": []}
        for entry in entries:
            records = intake.records.get(entry.id, [])
            resolution = intake.resolver.resolve(records, entry.intent)
            row = {"id": entry.id, "intent": entry.intent, "done": False}
            have_mine = any(record.label and same_person(record.by, person) for record in records)
            if resolution.status in ("stale", "disputed"):
                queues["relabel" if resolution.status == "stale" else "disputes"].append(row)
            if resolution.status != "stale" and (have_mine or assignments.asks(person, entry.id, resolution)):
                queues["label"].append(row | {"done": have_mine})
        for entry in sorted(entries, key=lambda entry: (-entry.risk, entry.id)):
            is_done = bool(self._verdict(intake.records.get(entry.id, [])))
            queues["review"].append({"id": entry.id, "intent": entry.intent, "done": is_done})
        manifest = intake.draft.manifest
        return {
            "title": f"{manifest.set} (draft)" if intake.draft.is_held else manifest.tag,
            "is_draft": intake.draft.is_held,
            "edition": intake.resolver.edition,
            "queues": queues,
            "tools": assignment.known_tools(intake),
            "intents": sorted({entry.intent for entry in entries}),
            "clauses": {clause.id: {"heading": clause.heading, "text": clause.text} for clause in self._clauses},
            "entities": ENTITIES,
        }

    def case(self, case_id: str, person: str) -> dict[str, Any]:
        intake, entry = self.intake, self.intake.entries[case_id]
        records = intake.records.get(case_id, [])
        case, evidence = intake.view(case_id, records)
        resolution = intake.resolver.resolve(records, entry.intent)
        ranked = (*records, *intake.resolver.live(records, entry.intent))
        mine = [record for record in ranked if record.label and same_person(record.by, person)][-1:]
        is_open = resolution.status in ("stale", "disputed")
        open_to_all = [record for record in resolution.records if is_open or (mine and record.settles)]

        def described(record: Record) -> dict[str, Any]:
            return {"id": record.id, "by": record.by, "label": intake.resolver.in_todays_terms(record).compact()}

        def shown(messages: list[Message]) -> list[dict[str, Any]]:
            return [
                {**{name: value for name, value in message.items() if name != "body"}, "parts": folded(message["body"])}
                for message in messages
            ]

        return {
            **{name: dict(case)[name] for name in ("id", "intent", "state", "fixtures", "tail", "now")},
            "subject": case["input"]["subject"],
            "messages": shown(case["input"]["messages"]),
            "evidence": shown(evidence["messages"]),
            "suggested": self._likely_clauses(entry, case),
            "mine": described(mine[0]) if mine else None,
            "others": [described(record) for record in open_to_all],
            "differs": resolve.disagreements([record.label for record in open_to_all if record.label]),
            "changes": list({change.id: change.report() | {"why": why} for change, why in resolution.doubts}.values()),
            "risk": entry.risk,
            "flags": entry.flags,
            "verdict": self._verdict(records),
            "revision": self.revision(case_id, person),
        }

    def revision(self, case_id: str, person: str) -> str:
        """Changes when this person, or anyone settling the case, saves a label; not with a blind second label."""
        records = self.intake.records.get(case_id, [])
        saves = [one.id for one in records if one.label and (one.settles or same_person(one.by, person))]
        return saves[-1] if saves else ""

    @staticmethod
    def _verdict(records: list[Record]) -> str | None:
        if by := reviews.rejecter(records):
            return f"Rejected by {by}"
        return f"Approved by {by}" if (by := reviews.approver(records)) else None

    @cached_property
    def _clause_words(self) -> dict[str, dict[str, float]]:
        own = {clause.id: _stems(f"{clause.text} {f'{clause.id} ' * 4}") for clause in self._clauses}
        spread = Counter(stem for stems in own.values() for stem in stems)
        return {
            one_id: {
                stem: math.log(1 + count) * math.log(1 + len(own) / spread[stem]) / len(stems) ** 0.25
                for stem, count in stems.items()
            }
            for one_id, stems in own.items()
        }

    def _likely_clauses(self, entry: Entry, case: CaseJson) -> list[str]:
        """By the words that a clause shares with the case and its intent, and by the `governs` setting."""
        bodies = [message["body"][:3000] for message in case["input"]["messages"] if message["role"] == "customer"]
        said = _stems(" ".join([case["input"]["subject"], *bodies]))
        intent = _stems(entry.intent)
        governed = [key for key, intents in self._settings.policy.governs.items() if entry.intent in intents]
        scores = {
            one_id: sum(weights.get(stem, 0) for stem in said)
            + 2 * sum(weights.get(stem, 0) for stem in intent)
            + (100 if any(f"{one_id}/".startswith(f"{key}/") for key in governed) else 0)
            for one_id, weights in self._clause_words.items()
        }
        return sorted(filter(scores.__getitem__, scores), key=lambda one_id: -scores[one_id])[:SUGGESTED_CLAUSES]
