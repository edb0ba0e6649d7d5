"""What the page shows one person. It is built from redacted cases alone, and holds no answer that they must not see."""

from typing import Any

from goldcase.erasure import fixes
from goldcase.erasure.fixes import ENTITIES
from goldcase.errors import BadInput
from goldcase.labelling import assignment, edits, resolve, reviews, rules, state
from goldcase.labelling.drafts.for_set import Drafts
from goldcase.labelling.drafts.proposal import Proposal
from goldcase.labelling.intake import NO_POLICY, Intake
from goldcase.labelling.names import count_people
from goldcase.labelling.state import CaseState
from goldcase.schemas.calls import CALLS
from goldcase.schemas.label import FIELDS, Label
from goldcase.schemas.manifest import Entry
from goldcase.schemas.record import Record
from goldcase.schemas.ticket import Message
from goldcase.text.display import folded, later_messages


def _shown(messages: list[Message]) -> list[dict[str, Any]]:
    return [
        {**{name: value for name, value in message.items() if name != "body"}, "parts": folded(message["body"])}
        for message in messages
    ]


def _event(record: Record) -> dict[str, Any]:
    """Who did what and when, without the answer."""
    what = "settle" if record.settles else record.type
    subject = record.details.get("name") or record.details.get("intent")
    return {"id": record.id, "by": record.by, "at": record.written or record.at, "type": what, "subject": subject}


class Views:
    def __init__(self, intake: Intake) -> None:
        self.intake, self.drafts = intake, Drafts(intake)
        self.edition = intake.resolver.edition or NO_POLICY
        self._searched: dict[str, tuple[int, str]] = {}

    def people(self) -> list[str]:
        """Those in the settings, then those who have saved anything."""
        earlier = (record.by for own in self.intake.records.values() for record in own if record.type != "fix")
        return list(count_people([*self.intake.workspace.settings.labelling.labellers, *earlier]))

    def state(self, entry: Entry, person: str, records: list[Record]) -> CaseState:
        resolver = self.intake.resolver
        resolution = resolver.resolve(records, entry.intent)
        asks = self.drafts.assignments.asks(person, entry.id, resolution)
        return state.of_case(resolver, records, resolution, person, asks=asks)

    def overview(self, person: str) -> dict[str, Any]:
        intake, manifest = self.intake, self.intake.draft.manifest
        entries, records = assignment.cases_for(intake, None), intake.records
        rows = {
            entry.id: self._row(entry, self.state(entry, person, own), own)
            for entry in entries
            for own in [records.get(entry.id, [])]
        }
        queues = {
            name: [{"id": one, "done": row["done"][name]} for one, row in rows.items() if name in row["done"]]
            for name in ("label", "relabel", "disputes", "review")
        }
        queues["review"].sort(key=lambda row: (-intake.entries[row["id"]].risk, row["id"]))
        return {
            "title": f"{manifest.set} (draft)" if intake.draft.is_held else manifest.tag,
            "is_draft": intake.draft.is_held,
            "edition": self.edition,
            "queues": queues | {"all": [row | {"done": row["status"] == "labelled"} for row in rows.values()]},
            "tools": assignment.known_tools(intake),
            "intents": sorted({entry.intent for entry in entries}),
            "clauses": {one.id: {"heading": one.heading, "text": one.text} for one in self.drafts.clauses.values()},
            "citable": list(intake.resolver.policy.by_id) if intake.resolver.policy else [],
            "entities": ENTITIES,
        }

    @staticmethod
    def _row(entry: Entry, standing: CaseState, records: list[Record]) -> dict[str, Any]:
        """`done` has a key for each queue that the case is in."""
        status, mine, verdict = standing.resolution.status, standing.mine, reviews.verdict(entry, records)
        done = {"review": verdict != "unreviewed"}
        if status == "stale":
            done["relabel"] = False
        elif mine or standing.is_asked:
            done["label"] = bool(mine)
        if status == "disputed":
            done["disputes"] = bool(standing.task == "agree" and mine and mine.details.get(resolve.INFORMED))
        intents = [record.details["intent"] for record in edits.pending(entry, records) if record.type == "intent"]
        return {
            "id": entry.id,
            "intent": intents[-1] if intents else entry.intent,
            "status": status,
            "verdict": verdict,
            "events": list(map(_event, records)),
            "done": done,
        }

    def search(self, words: list[str]) -> list[str]:
        """The cases whose text has all the words."""
        history, records = self.intake.history, self.intake.records
        for case_id in self.intake.entries:
            if self._searched.get(case_id, (None,))[0] != (count := len(history.get(case_id, []))):
                strings = self.intake.view(case_id, records.get(case_id, [])).strings().values()
                self._searched[case_id] = count, "\n".join(strings).lower()
        return [case_id for case_id, (_, text) in self._searched.items() if all(word in text for word in words)]

    def case(self, case_id: str, person: str, draft: Proposal | None = None) -> dict[str, Any]:
        """Without `draft`, one is made offline where the case may have one."""
        intake, entry = self.intake, self.intake.entries[case_id]
        history, records = intake.history.get(case_id, []), intake.records.get(case_id, [])
        case, evidence = documents = intake.view(case_id, records)
        standing = self.state(entry, person, records)
        if is_drafted := self.drafts.is_offered(case_id):
            draft = draft or self.drafts.offline(documents)
        undoable = intake.corrections.undoable(case_id, person, history)
        doubts = standing.resolution.doubts if standing.shown else []
        return {
            **{name: dict(case)[name] for name in ("state", "tail", "now")},
            **self._row(entry, standing, records),
            "subject": case["input"]["subject"],
            "messages": _shown(case["input"]["messages"]),
            "evidence": _shown(later_messages(evidence)),
            "tags": evidence["tags"],
            "fixtures": {name: value for name, value in case["fixtures"].items() if name != CALLS},
            "calls": case["fixtures"].get(CALLS, []),
            "suggested": self.drafts.finder.likely(documents),
            "risk": entry.risk,
            "flags": entry.flags,
            "edition": self.edition,
            "seen": [record.id for record in history],
            "events": [
                _event(record) | {"stands": record in records or record in undoable, "can_undo": record in undoable}
                for record in history
                if record.type != "undo"
            ],
            "task": standing.task,
            "start": _fields(standing.start) if standing.start else None,
            "settles": standing.settles,
            "can_withdraw": standing.mine in standing.resolution.records,
            "answers": [
                {"by": record.by, "label": _fields(intake.resolver.in_todays_terms(record))}
                for record in standing.shown
            ],
            "differs": resolve.disagreements([record.label for record in standing.shown if record.label]),
            "changes": list({change.id: change.report() | {"why": why} for change, why in doubts}.values()),
            "outdated": self._outdated(standing.shown or [*filter(None, [standing.mine])]),
            "rejections": [{"by": one.by} | one.details for one in reviews.rejections(records)],
            "draft": draft if is_drafted and draft and draft.items else None,
            "asks_model": is_drafted and bool(self.drafts.chat),
            "is_double": self.drafts.assignments.is_double(case_id),
            "known": {name: own for name, own in intake.validator.known(case).items() if name != "clauses"},
        }

    def _outdated(self, records: list[Record]) -> list[dict[str, Any]]:
        """The items that still ask for a value that the policy has dropped."""
        return [
            {"field": name, "value": item, "why": reason}
            for record in records
            if record.label
            for name in _fields(record.label).keys() - {"escalation"}
            for item in rules.items_of(record.label.compact(), name)
            for alone in [Label.model_validate({"case": "", "escalation": "either", name: _alone(name, item)})]
            for reason in self.intake.resolver.changes_since(record.edition).still_quoted(alone)
        ]

    def preview(self, case_id: str, value: str, entity: str) -> list[dict[str, str]]:
        """Each place that a fix would replace, with the words around it."""
        documents, applied = self.intake.fixed(case_id, self.intake.records.get(case_id, []))
        if not (details := fixes.locate(value, entity, documents, applied)):
            raise BadInput("That value is not in the case as a whole word. Select all of it.")
        texts = documents.texts(applied)
        return [
            {"before": text[max(0, start - 30) : start], "text": text[start:end], "after": text[end : end + 30]}
            for number, _, start, end in details["places"]
            for text in [texts[number].content]
        ]


def _fields(label: Label) -> dict[str, Any]:
    return {name: value for name, value in label.compact().items() if name != "case"}


def _alone(name: str, item: Any) -> Any:
    return [item] if FIELDS[name].is_list else item
