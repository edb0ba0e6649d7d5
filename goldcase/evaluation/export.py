"""A version in the shapes that evaluation harnesses read. Customer text stays text in all of them."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

import orjson

from goldcase import files
from goldcase.evaluation import rubric
from goldcase.evaluation.cases import as_json, open_version
from goldcase.evaluation.surrogates import with_surrogates
from goldcase.schemas.case import Case
from goldcase.schemas.documents import map_strings
from goldcase.schemas.label import FIELDS, Label, Spec
from goldcase.text.display import as_text, counted, spreadsheet_text
from goldcase.versioning.workspace import Workspace

# These only grade, so a case without a label that holds would pass there unexamined.
_GRADED = ("inspect", "promptfoo", "deepeval", "threads", "rubric")
_COMPANIONS = {"inspect": "task", "deepeval": "test"}


@dataclass
class Exported:
    version: str
    cases: int
    files: list[Path]
    notes: list[str]


def export(
    workspace: Workspace, set_name: str, version: str | None, form: str, output: Path, *, surrogates: bool = False
) -> Exported:
    opened = open_version(workspace, set_name, version)
    cases, name, notes = opened.cases(surrogates=surrogates), opened.manifest.set, []
    if gone := opened.purged:
        have = counted(len(gone), "case has", "cases have")
        notes.append(f"{have} been purged from this version since its release: {', '.join(gone[:10])}.")
    usable = [case for case in cases if case.label and not case.stale]
    if form in _GRADED and len(usable) < len(cases):
        left_out = f"Left out as unlabelled, disputed or stale: {counted(len(cases) - len(usable), 'case')}."
        notes.append(left_out if usable else "No case has a label that holds, so the export has inputs and no checks.")
        cases = usable or [case.model_copy(update={"label": None}) for case in cases]
    if form == "jsonl":
        documents = map(with_surrogates, opened.documents) if surrogates else opened.documents
        records = [{**document, **_rules(case)} for document, case in zip(documents, cases, strict=True)]
    else:
        records = [_SHAPES[form](case, name) for case in cases]
    count, written = len(records), [output]
    if form == "langfuse":
        left = {gone.id for gone in opened.manifest.retired} | set(opened.purged)
        records += [_archived(case_id, name) for case_id in sorted(left - {case.id for case in cases})]
    if form == "csv":
        files.write(output, _as_csv(records))
    elif form == "rubric":
        files.write(output, files.pretty_json({"role": name, "cases": records}))
    elif output.suffix == ".jsonl" or form == "jsonl" or (form in ("inspect", "langfuse") and output.suffix != ".json"):
        files.write_lines(output, records)
    else:
        files.write(output, files.pretty_json(records))
    if form in _COMPANIONS and output.is_file():
        written.append(output.with_name(f"{re.sub(r'[^A-Za-z0-9]', '_', output.stem)}_{_COMPANIONS[form]}.py"))
        source = package_files("goldcase.evaluation").joinpath(f"{form}.py.txt").read_text(encoding="utf-8")
        if not written[1].exists():  # the user's agent goes in it
            files.write(written[1], source.replace('"DATASET"', repr(output.name)))
    return Exported(opened.manifest.tag, count, written, notes)


def _label(case: Case) -> Label:
    """With what the rules add to it, since other harnesses know no rules."""
    if case.label is None:
        return Label(case=case.id, escalation="either")
    fields = case.label.compact()
    for rule in case.rules:
        for name, value in rule.compact().items():
            if name in FIELDS:
                fields[name] = _stricter(FIELDS[name], fields[name], value) if name in fields else value
    return Label.model_validate(fields) if case.rules else case.label


def _stricter(spec: Spec, own: Any, ruled: Any) -> Any:
    if spec.effect == "limits":
        return min(own, ruled)
    if spec.effect == "restricts":
        return [item for item in own if item in ruled] or own
    return own + [item for item in ruled if item not in own] if isinstance(own, list) else own


def _rules(case: Case) -> dict[str, Any]:
    return {"rules": [rule.compact() for rule in case.rules]} if case.rules else {}


def _email(case: Case) -> str:
    return as_text(as_json(case.input))


def _literals(items: list[str]) -> list[str]:
    return [rubric.literal(item) for item in items if rubric.is_literal(item)]


def _checks(case: Case) -> dict[str, Any]:
    label = _label(case)
    wanted, banned = _literals(label.must_include), _literals(label.must_not_include)
    checks: dict[str, Any] = {"must_contain": wanted, "must_not_contain": banned, "rubric": rubric.questions(label)}
    if choices := [_literals(items) for items in label.must_include_any if all(map(rubric.is_literal, items))]:
        checks["must_contain_any"] = choices
    if label.max_words is not None:
        checks["max_words"] = label.max_words
    return checks | _rules(case)


def _facts(case: Case) -> dict[str, Any]:
    return {name: getattr(case, name) for name in ("intent", "period", "tail", "weight", "stale")}


def _context(case: Case) -> dict[str, Any]:
    return {name: getattr(case, name) for name in ("now", "state", "fixtures")}


def _csv(case: Case, _: str) -> dict[str, Any]:
    row = {"id": case.id, **_facts(case), "thread": _email(case), **_context(case), "label": as_json(case.label)}
    return row | _rules(case)


def _inspect(case: Case, _: str) -> dict[str, Any]:
    metadata = _facts(case) | _context(case) | _checks(case) | {"label": as_json(case.label)}
    return {"id": case.id, "input": _email(case), "target": _label(case).escalation, "metadata": metadata}


def _promptfoo(case: Case, _: str) -> dict[str, Any]:
    """promptfoo renders every string as a template and loads those that start with `file://`. So no string here holds
    `{{`, `{%` or `{#`, or starts with a user's text."""

    def inert(text: str) -> str:
        return re.sub(r"\{(?=[{%#])", "{\u2060", text)

    def as_value(text: str) -> str:
        return '{{ "" }}' + inert(text) if text.startswith(("file:", "package:")) else inert(text)

    checks = _checks(case)
    assertions: list[dict[str, Any]] = [
        *({"type": "icontains", "value": as_value(item), "metric": "facts"} for item in checks["must_contain"]),
        *({"type": "not-icontains", "value": as_value(item), "metric": "facts"} for item in checks["must_not_contain"]),
        *(
            {"type": "llm-rubric", "value": inert(f"Pass only if the answer is yes. {question}"), "metric": "rubric"}
            for question in checks["rubric"]
        ),
    ]
    for items in checks.get("must_contain_any", ()):
        assertions.append({"type": "icontains-any", "value": list(map(as_value, items)), "metric": "facts"})
    if "max_words" in checks:
        counted = f"output.split(/\\s+/).filter(Boolean).length <= {checks['max_words']}"
        assertions.append({"type": "javascript", "value": counted, "metric": "facts"})
    variables = {
        "email": inert(_email(case)),
        "now": case.now,
        **{name: inert(orjson.dumps(getattr(case, name)).decode()) for name in ("state", "fixtures")},
    }
    metadata = _facts(case) | {
        "intent": as_value(case.intent),
        "label": inert(orjson.dumps(as_json(case.label)).decode()),
    }
    return {"description": case.id, "vars": variables, "assert": assertions, "metadata": metadata}


def _deepeval(case: Case, _: str) -> dict[str, Any]:
    label = _label(case)
    golden = {
        "name": case.id,
        "input": _email(case),
        "expected_output": label.reply_intent or None,
        "context": [orjson.dumps(_context(case)).decode()],
        "expected_tools": [{"name": action.tool, "input_parameters": action.args} for action in label.required_actions],
        "additional_metadata": _facts(case) | _checks(case) | {"label": as_json(case.label)},
    }
    # DeepEval would open the file or link that such a marker names.
    return map_strings(golden, lambda text: text.replace("[DEEPEVAL:", "[\u2060DEEPEVAL:"))


def _langfuse(case: Case, set_name: str) -> dict[str, Any]:
    item = {
        "datasetName": set_name,
        "id": f"{set_name}-{case.id}",
        "status": "ARCHIVED" if case.stale else "ACTIVE",
        "input": {**as_json(case.input), **_context(case)},
        "expectedOutput": as_json(case.label),
        "metadata": _facts(case) | _checks(case),
    }
    return map_strings(item, lambda text: text.replace("@@@langfuseMedia", "@@@\u2060langfuseMedia"))


def _archived(case_id: str, set_name: str) -> dict[str, Any]:
    """Langfuse updates the item that has this id, so the text of an earlier upload is overwritten too."""
    item = {"datasetName": set_name, "id": f"{set_name}-{case_id}", "status": "ARCHIVED"}
    return item | {part: {"removed": True} for part in ("input", "expectedOutput", "metadata")}


def _thread(case: Case, _: str) -> dict[str, Any]:
    label = _label(case)
    steps: list[str] = [*label.next_steps] or ["reply"]
    actions = {"escalate": ["escalate"], "resolve": steps, "either": [*steps, "escalate"]}[label.escalation]
    rest = label.model_dump(exclude_defaults=True, exclude={"case", "escalation", "next_steps"})
    known = [f"{name}: {orjson.dumps(value).decode()}" for name, value in (case.state | case.fixtures).items()]
    return {
        "id": case.id,
        "subject": case.input.subject,
        "thread": [message.body for message in case.input.messages],
        "contact": {"known_facts": known},
        "expect": {"action": actions[0], "allowed_actions": actions, **rest},
    }


def _rubric(case: Case, _: str) -> dict[str, Any]:
    label = _label(case)
    handling = {
        "resolve": "Resolve it without escalating.",
        "escalate": "Escalate it to a person.",
        "either": "Resolve it or escalate it.",
    }
    told = [f"Call {action.tool}." for action in label.required_actions]
    told += [f"Or instead call {' and '.join(one.tool for one in way)}." for way in label.alternative_actions]
    told += [f"It may call {action.tool}." for action in label.optional_actions]
    told += [f"Call {text}." for text in label.call_order]
    told += [
        f"Use at most {limit} {what}."
        for what, limit in (("calls", label.max_calls), ("words", label.max_words))
        if limit is not None
    ]
    told += [f"The reason to escalate is {' or '.join(reasons)}." for reasons in [label.escalation_reasons] if reasons]
    told += [f"Do not call {action.tool}." for action in label.forbidden_actions]
    return {
        "id": case.id,
        "question": _email(case),
        "golden_answer": " ".join(filter(None, [label.reply_intent, handling[label.escalation], *told])),
        "must_include": [*label.must_include, *map(" or ".join, label.must_include_any)],
        "must_not_include": [*label.must_not_include, *(f"a request for {item}" for item in label.must_not_ask)],
        "context": orjson.dumps(_context(case)).decode(),
    }


def _as_csv(records: list[dict[str, Any]]) -> str:
    def cell(value: Any) -> str:
        return spreadsheet_text(value) if isinstance(value, str) else orjson.dumps(value).decode()

    text, names = io.StringIO(), list(dict.fromkeys(name for record in records for name in record))
    csv.writer(text).writerows(
        [names, *([cell(one.get(name)) for name in names] for one in records)] if records else []
    )
    return text.getvalue()


_SHAPES: dict[str, Callable[[Case, str], dict[str, Any]]] = {
    "csv": _csv,
    "inspect": _inspect,
    "promptfoo": _promptfoo,
    "deepeval": _deepeval,
    "langfuse": _langfuse,
    "threads": _thread,
    "rubric": _rubric,
}
