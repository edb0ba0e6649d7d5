"""Files of recorded calls: goldcase's own lines, chat transcripts, and OpenTelemetry's GenAI spans."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from goldcase.errors import BadInput
from goldcase.schemas.calls import parsed
from goldcase.schemas.settings import FileOptions
from goldcase.schemas.ticket import JsonObject
from goldcase.sources import inputs
from goldcase.sources.cells import id_of
from goldcase.sources.dates import DateReader
from goldcase.sources.normalise import Unusable, recorded_call

LARGEST_FILE = 2**30
_OWNERS = ("case", "case_id", "case.id", "goldcase.case", "ticket", "ticket_id", "ticket.id", "goldcase.ticket")
_CONVERSATIONS = ("gen_ai.conversation.id", "session.id")
_ASKING = ("function", "function_call", "tool_call", "tool_use")
_ANSWERING = ("function_call_output", "tool_call_response", "tool_result")
_SPACE = re.compile(r"\s*")


@dataclass
class Recording:
    line: int
    owner: str = ""
    """A ticket's or a case's id."""
    calls: list[JsonObject] = field(default_factory=list)
    asked: list[tuple[str, int]] = field(default_factory=list)
    """In a transcript, each message of the user, and how many calls came before it."""


def read(path: Path) -> list[Recording]:
    found, loose_messages, traces = list[Recording](), list[JsonObject](), defaultdict[str, list[_Span]](list)
    for line, record in _documents(path):
        if not isinstance(record, dict):
            raise BadInput(f"{path}, line {line}: not a call, a transcript or a span.")
        if "tool" in record or record.keys() & {"args", "result"}:
            found.append(Recording(line, _owner(record), [record]))
        elif spans := list(_spans(record, line)):
            for span in spans:
                traces[span.trace].append(span)
        elif messages := [one for name in ("messages", "input", "output") for one in _objects(record.get(name))]:
            owner = _owner(record) or _owner(record.get("metadata")) or id_of(record.get("id"))
            found.append(_transcript(Recording(line, owner), messages))
        elif "role" in record or record.get("type") in (*_ASKING, *_ANSWERING):
            loose_messages.append(record)
        else:
            raise BadInput(f"{path}, line {line}: not a call (`tool`), a transcript (`messages`) or a span.")
    found += [_transcript(Recording(1), loose_messages), *map(_trace, traces.values())]
    dates = DateReader(FileOptions(), str(path))
    for recording in found:
        try:
            recording.calls = [recorded_call(call, dates) for call in recording.calls]
        except Unusable as problem:
            raise BadInput(f"{path}, line {recording.line}: {problem}.") from None
    if not (found := [recording for recording in found if recording.calls]):
        raise BadInput(f"{path} holds no tool call with its result. A trace needs its content to be captured.")
    return found


def _documents(path: Path) -> Iterator[tuple[int, Any]]:
    """JSON Lines, an array, or one indented document after another, as OpenTelemetry's console exporter writes."""
    if not path.is_file() or path.stat().st_size > LARGEST_FILE:
        raise BadInput(f"{path} must be a file of up to 1 GB.")
    encoding = inputs.Input(str(path), path.stat().st_size, "", known_format="json").encoding(None)
    text, decoder = path.read_text(encoding=encoding, errors="replace").lstrip("\ufeff"), json.JSONDecoder()
    line, counted, end = 1, 0, 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        try:
            document, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            raise BadInput(f"{path}, line {line}: not valid JSON.") from None
        yield from ((line, one) for one in (document if isinstance(document, list) else [document]))


def _objects(value: Any) -> list[JsonObject]:
    return [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []


def _owner(record: Any, names: tuple[str, ...] = _OWNERS) -> str:
    return next((id_of(record[name]) for name in names if isinstance(record, dict) and record.get(name)), "")


def _transcript(recording: Recording, messages: list[JsonObject]) -> Recording:
    """OpenAI's Chat Completions and Responses, Anthropic's Messages and OpenTelemetry's parts differ in names only."""
    waiting: dict[str, JsonObject] = {}
    for message in messages:
        parts = [one for name in ("tool_calls", "content", "parts") for one in _objects(message.get(name))]
        for part in (message, *parts, *_objects([message.get("function_call")])):
            key = str(part.get("tool_call_id") or part.get("tool_use_id") or part.get("call_id") or part.get("id"))
            asked = part["function"] if isinstance(part.get("function"), dict) else part
            is_answer = part.get("role") in ("tool", "function") and "parts" not in part
            if is_answer or part.get("type") in _ANSWERING:
                if call := waiting.pop(key, None):
                    said = next(
                        (part[name] for name in ("content", "output", "response", "result") if name in part), ""
                    )
                    outcome = "error" if part.get("is_error") else "result"
                    recording.calls.append(call | {outcome: _text(said), "at": message.get("at") or call["at"]})
            elif "name" in asked and (part.get("type") in _ASKING or "arguments" in asked):
                args = asked.get("arguments", asked.get("input"))
                waiting[key] = {"tool": asked["name"], "args": args, "at": message.get("at")}
        if message.get("role") == "user" and isinstance(text := _text(message.get("content")), str):
            recording.asked.append((text, len(recording.calls)))
    return recording


def _text(content: Any) -> Any:
    """Content may come as a list of text blocks."""
    blocks = _objects(content)
    is_text = blocks and all(str(one.get("type")).endswith("text") and "text" in one for one in blocks)
    return "".join(str(one["text"]) for one in blocks) if is_text else content


@dataclass
class _Span:
    line: int
    trace: str
    at: str | None
    attributes: JsonObject
    error: str | None


def _spans(record: JsonObject, line: int, inherited: JsonObject | None = None) -> Iterator[_Span]:
    """From OTLP's JSON, or as the Python SDK prints a span."""
    resource = record["resource"] if isinstance(record.get("resource"), dict) else {}
    attributes = (inherited or {}) | _attributes(resource.get("attributes"))
    for name in ("resourceSpans", "resource_spans", "batches", "scopeSpans", "scope_spans", "spans"):
        for inner in _objects(record.get(name)):
            yield from _spans(inner, line, attributes)
    context, status = (one if isinstance(one := record.get(name), dict) else {} for name in ("context", "status"))
    if trace := record.get("traceId") or record.get("trace_id") or context.get("trace_id"):
        attributes |= _attributes(record.get("attributes"))
        has_failed = str(status.get("code", status.get("status_code"))) in ("2", "ERROR", "STATUS_CODE_ERROR")
        why = status.get("message") or status.get("description") or attributes.get("error.type") or "failed"
        at = record.get("start_time")
        if re.fullmatch(r"\d{19}", nanoseconds := str(record.get("startTimeUnixNano"))):
            at = datetime.fromtimestamp(int(nanoseconds) / 1e9, UTC).isoformat(timespec="microseconds")
        yield _Span(line, str(trace), at, attributes, why if has_failed or "error.type" in attributes else None)


def _attributes(value: Any) -> JsonObject:
    if isinstance(value, dict):
        return value
    return {str(pair.get("key")): _any_value(pair.get("value")) for pair in _objects(value)}


def _any_value(value: Any) -> Any:
    """OTLP wraps each value in an object that names its type."""
    kind, inner = next(iter(value.items()), ("", None)) if isinstance(value, dict) else ("", value)
    if kind == "kvlistValue" and isinstance(inner, dict):
        return _attributes(inner.get("values"))
    if kind == "arrayValue" and isinstance(inner, dict):
        return list(map(_any_value, _objects(inner.get("values"))))
    return int(str(inner)) if kind == "intValue" and re.fullmatch(r"-?\d{1,19}", str(inner)) else inner


def _trace(spans: list[_Span]) -> Recording:
    spans.sort(key=lambda span: str(span.at))
    owners = (_owner(span.attributes, names) for names in (_OWNERS, _CONVERSATIONS) for span in spans)
    recording = Recording(spans[0].line, next(filter(None, owners), ""))
    for span in spans:
        said = span.attributes
        if "gen_ai.tool.name" in said and (span.error or "gen_ai.tool.call.result" in said):
            call = {"tool": said["gen_ai.tool.name"], "args": said.get("gen_ai.tool.call.arguments"), "at": span.at}
            recording.calls.append(call | {"result": said.get("gen_ai.tool.call.result"), "error": span.error})
    if recording.calls:
        return recording
    # Without spans of the tools, the model's longest input holds every call so far.
    inputs_of_model = (_objects(parsed(span.attributes.get("gen_ai.input.messages"))) for span in spans)
    return _transcript(recording, max(inputs_of_model, key=len))
