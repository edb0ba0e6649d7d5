"""`fixtures check`: whether the set's answers still have the shape that the real tools give."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from goldcase.errors import BadInput
from goldcase.evaluation.cases import open_version
from goldcase.evaluation.validation import schema_problems, validator_of
from goldcase.schemas.calls import parsed
from goldcase.schemas.run import Call
from goldcase.schemas.tokens import TOKEN
from goldcase.sources import call_files
from goldcase.versioning.workspace import Workspace

Shape = dict[str, set[str]]
"""For each field, by its dotted path, the types that it has."""
_FIELD_NAME = re.compile(r"[^\W\d]+(?:-[^\W\d]+)*\d?")
_TYPES = {dict: "object", list: "list", str: "text", bool: "boolean", int: "number", float: "number"}


@dataclass
class Drift:
    tool: str
    what: str
    cases: list[str]


@dataclass
class Checked:
    version: str
    checked: int
    unchecked: list[str]
    """The tools that have fixtures, and neither an output schema nor a fresh recording."""
    problems: list[Drift]


def check(workspace: Workspace, set_name: str, version: str | None, recording: Path | None) -> Checked:
    """By today's schemas, since the question is whether the tools have moved on."""
    opened, answers, fresh = open_version(workspace, set_name, version), defaultdict(list), defaultdict(list)
    for case in opened.cases():
        for tool, result in (*case.fixtures.items(), *((call.tool, call.answer) for call in case.calls)):
            if _is_an_answer(result):
                answers[tool].append((case.id, parsed(result)))
    for call in (call for one in (call_files.read(recording) if recording else ()) for call in one.calls):
        if "result" in call and _is_an_answer(call["result"]):
            fresh[call["tool"]].append(_shape(parsed(call["result"])))
    schemas = {tool.name: validator_of(tool.output_schema) for tool in workspace.settings.tools if tool.output_schema}
    if not (tools := answers.keys() & {*schemas, *fresh}):
        raise BadInput("No fixture can be checked. Give the tools an `outputSchema`, or name a fresh recording.")
    found: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for tool in sorted(tools):
        for case_id, result in answers[tool]:
            broken = schema_problems(schemas[tool], result) if tool in schemas else []
            problems = ["its output schema is no JSON Schema"] if broken is None else broken
            for what in (*problems, *_differences(_shape(result), fresh.get(tool, []))):
                found[tool, what][case_id] = None
    drifts = [Drift(tool, what, list(cases)) for (tool, what), cases in found.items()]
    return Checked(opened.manifest.tag, sum(len(answers[one]) for one in tools), sorted(answers.keys() - tools), drifts)


def _is_an_answer(result: Any) -> bool:
    """An error has a shape of its own."""
    return Call(tool="", result=result).succeeded


def _shape(result: Any) -> Shape:
    shape: Shape = defaultdict(set)

    def walk(value: Any, path: str) -> None:
        # A token may stand for a number, and null for anything.
        is_open = value is None or (isinstance(value, str) and TOKEN.fullmatch(value))
        shape[path].update([] if is_open else [_TYPES[type(value)]])
        for item in value if isinstance(value, list) else ():
            walk(item, f"{path}[]")
        for key, item in value.items() if isinstance(value, dict) else ():
            # Any other key is data, such as an id, and is not shown.
            walk(item, f"{path}.{key if _FIELD_NAME.fullmatch(key) else '*'}")

    walk(result, "result")
    return dict(shape)


def _differences(ours: Shape, fresh: list[Shape]) -> Iterator[str]:
    """A field counts as new only if every fresh answer has it, and as gone only if none does."""
    for path in dict.fromkeys([*ours, *(path for shape in fresh for path in shape)]):
        parent, dot, _ = path.rpartition(".")
        could_have = [shape for shape in fresh if "object" in shape.get(parent, ())]
        types = {kind for shape in fresh for kind in shape.get(path, ())}
        if ours.get(path) and types and not ours[path] <= types:
            yield f"`{path}` is now {' or '.join(sorted(types))}"
        elif dot and could_have and not path.endswith(("[]", "*")) and "object" in ours.get(parent, ()):
            if path in ours and not any(path in shape for shape in could_have):
                yield f"`{path}` is gone"
            elif path not in ours and "*" not in path and all(path in shape for shape in could_have):
                yield f"`{path}` is new"
