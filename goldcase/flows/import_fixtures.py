"""`fixtures import`: recorded calls for cases that exist. Like labels, they wait as records for the next release."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

from goldcase.cases import adding_calls, raw_tickets, recorded_calls
from goldcase.cases.adding_calls import Addition
from goldcase.erasure.fixes import Documents
from goldcase.errors import BadInput, CheckFailed
from goldcase.labelling import edits
from goldcase.labelling.store import Store
from goldcase.redaction import vocabulary
from goldcase.redaction.house_rules import HouseRules
from goldcase.releases.verifying import leaks_in
from goldcase.schemas.calls import CALLS, MOST_RECORDED
from goldcase.schemas.record import Record
from goldcase.schemas.ticket import JsonObject, Ticket
from goldcase.schemas.tokens import tokens_in
from goldcase.sources import call_files
from goldcase.sources.call_files import Recording
from goldcase.versioning import origin, release, setup
from goldcase.versioning.draft import Draft
from goldcase.versioning.key import Key
from goldcase.versioning.workspace import Workspace

_CASE_ID = re.compile(r"c[0-9a-f]{15}")
_LONG_AGO = "1970-01-01T00:00:00Z"
_AUTHOR = "fixtures import"


@dataclass
class Imported:
    calls: int = 0
    cases: int = 0
    unchanged: int = 0
    not_in_the_set: int = 0
    too_late: int = 0
    """Calls that were made long after the cut."""
    notes: list[str] = field(default_factory=list)


def import_fixtures(workspace: Workspace, set_name: str, path: Path, owner: str | None = None) -> Imported:
    """`owner` is the ticket or case of the calls that name none."""
    recordings, report = call_files.read(path), Imported()
    with raw_tickets.changing(workspace):
        draft, store = workspace.sets.require_latest(set_name), Store(workspace, set_name)
        setup.keep_out_of_git(workspace.git, {str(path.resolve())}, may_be_tracked=True)
        by_case = _by_case(workspace, draft, recordings, owner, path, report)
        key, raw = _raw_tickets(workspace, list(by_case))
        if unlinked := sorted(by_case.keys() - raw.keys()):
            report.notes.append(
                "The tickets of these cases are not at hand, so a real value in their calls gets a new token, not the "
                f"one that it has in the mail: {', '.join(unlinked[:10])}."
            )
        cases, evidence, records = workspace.cases.documents(draft), workspace.cases.evidence(draft), store.read()
        additions = []
        for entry in (entry for entry in draft.manifest.cases if entry.id in by_case):
            own = records.get(entry.id, [])
            documents = Documents(edits.corrected(cases[entry.id], edits.pending(entry, own)), evidence[entry.id])
            additions.append(_addition(documents, raw.get(entry.id), by_case[entry.id], own, report))
        done = adding_calls.redact(additions, _rules(workspace, recordings), key)
        new = [record for pair in zip(additions, done, strict=True) if (record := _record(*pair, report))]
        # The release's own check, so that nothing stored here can hold a release up.
        stored = [orjson.dumps({"id": one.case, "fixtures": {CALLS: one.details["value"]}}) for one in new]
        if problems := leaks_in(workspace, draft.manifest, stored, releasing=True):
            raise CheckFailed("Nothing was imported:\n" + "\n".join(sorted(problems)[:10]))
        store.append(new)
        if not draft.is_held:
            release.commit_labels(workspace, "Add recorded calls")
    return report


def _by_case(
    workspace: Workspace, draft: Draft, recordings: list[Recording], owner: str | None, path: Path, report: Imported
) -> dict[str, list[Recording]]:
    ids, by_case, key = {entry.id for entry in draft.manifest.cases}, defaultdict(list), None
    for recording in recordings:
        if not (name := recording.owner or owner):
            raise BadInput(f"{path}, line {recording.line}: no `ticket` or `case`. Add one, or pass --ticket ID.")
        if name not in ids and not _CASE_ID.fullmatch(name):
            key = key or workspace.sets.key()
            name = origin.as_known(key.case_id, ids, name)
        if name in ids:
            by_case[name].append(recording)
        else:
            report.not_in_the_set += len(recording.calls)
    if not by_case:
        raise BadInput(f"No call in {path} is of a ticket or case that {draft.manifest.set} has. Nothing was imported.")
    return by_case


def _raw_tickets(workspace: Workspace, case_ids: list[str]) -> tuple[Key | None, dict[str, Ticket]]:
    """A clone without the sources or the key can still add calls that are written with tokens."""
    try:
        tickets = raw_tickets.pull(workspace)
    except (BadInput, CheckFailed):
        return None, {}
    return tickets.key, tickets.of_cases(case_ids)


def _rules(workspace: Workspace, recordings: list[Recording]) -> HouseRules:
    """With the fields and codes that the file shows for many tickets, also those outside the set."""
    rules = workspace.house_rules()
    tickets: list[Ticket] = [
        {"id": one.owner, "created_at": "", "messages": [], "calls": one.calls}
        for one in recordings[: vocabulary.MOST_TICKETS]
    ]
    rules.vocabulary |= vocabulary.from_tickets(tickets, rules.cues)
    return rules


def _addition(
    documents: Documents, raw: Ticket | None, recordings: list[Recording], records: list[Record], report: Imported
) -> Addition:
    case, later = documents.case, documents.evidence["messages"]
    source = raw and adding_calls.as_at_the_cut(
        raw, documents, recorded_calls.at_the_cut(raw.get("calls", []), case["now"], later)
    )
    shown = source["messages"][: len(case["input"]["messages"])] if source else case["input"]["messages"]
    asked = [message["body"] for message in shown if message["role"] == "customer"]
    given = [call for recording in recordings for call in _with_earlier_ones(recording, asked)]
    calls = recorded_calls.at_the_cut(given, case["now"], later)
    report.too_late += len(given) - len(calls)
    earlier = {value: token for record in records for value, token in record.details.get("tokens", {}).items()}
    known = {*tokens_in([case, documents.evidence]), *tokens_in([call.get("result") for call in calls])}
    if unknown := [token for token in tokens_in([call["args"] for call in calls]) if token not in known]:
        raise BadInput(f"A call for {case['id']} is about {unknown[0]}, which that case lacks. Nothing was imported.")
    return Addition(documents, source, calls, earlier, is_timed=all("at" in call for call in given))


def _with_earlier_ones(recording: Recording, asked: list[str]) -> list[JsonObject]:
    """A transcript has no times, but it shows which calls came before the message at which the case is cut."""
    text, before = recording.asked[len(asked) - 1] if 0 < len(asked) <= len(recording.asked) else ("", 0)
    before = before if asked and text.split() == asked[-1].split() else 0
    return [{"at": _LONG_AGO} | call for call in recording.calls[:before]] + recording.calls[before:]


def _record(addition: Addition, added: adding_calls.Added, report: Imported) -> Record | None:
    case = addition.documents.case
    if not added.is_safe:
        raise CheckFailed(f"The calls for {case['id']} cannot be redacted safely. Nothing was imported.")
    has = case["fixtures"].get(CALLS, [])
    plain = [{name: value for name, value in call.items() if name != "batch"} for call in has]
    if all(call in plain for call in added.calls):
        report.unchanged += len(added.calls)
        return None
    if len(has) + len(added.calls) > MOST_RECORDED:
        raise BadInput(f"{case['id']} would have over {MOST_RECORDED:,} calls. Nothing was imported.")
    report.calls, report.cases = report.calls + len(added.calls), report.cases + 1
    mark: dict[str, Any] = {} if addition.is_timed else {"batch": 1 + max([0, *(one.get("batch", 0) for one in has)])}
    details = {"name": CALLS, "value": [call | mark for call in added.calls], "tokens": added.tokens}
    return Record(type="fixture", case=case["id"], by=_AUTHOR, details=details)
