"""Training corpora as rows of text and ids: chat records, instructions, plain text, id lists or any ticket source."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from goldcase.errors import BadInput
from goldcase.schemas.settings import FileOptions
from goldcase.schemas.ticket import JsonObject
from goldcase.sources import inputs, records
from goldcase.sources.cells import id_of, simplified
from goldcase.sources.inputs import Input
from goldcase.sources.mail import message
from goldcase.text.roles import ROLES

WINDOW_CHARS = 16_000

_NAMED_IDS = frozenset(
    "ticketid ticketids ticket ticketnumber conversationid conversationids threadid threadids thread caseid casenumber "
    "complaintid sourceid sourceids".split()
)
_SIGNS_OF_A_TICKET = frozenset("createdat created datereceived subject requester requesterid customer".split())
_NOT_TEXT = frozenset({"role", "from", "type", "id", "created_at", "sent_at", "to", "tools"})
_BESIDE_A_BODY = _NOT_TEXT | {"html_body", "plain_body"}
_READ_WHOLE = "The corpus must be read whole, or overlap would be missed."
_COMMENT = re.compile(r"(?:^|\s)#(?![\w-]*\d).*")

Row = tuple[int, list[str], list[str]]
"""A row's number, the ids that it names, and its texts with the customer's turns first."""


@dataclass(frozen=True)
class Section:
    """A file of the corpus, or one byte range of a large one."""

    file: Input
    span: tuple[int, int] | None = None

    @property
    def size(self) -> int:
        return self.span[1] - self.span[0] if self.span else self.file.size


def plan(paths: Iterable[str], base: Path) -> list[Section]:
    found = [file for path in paths for file in inputs.find(path, base, whole=True)]
    for file in found:
        if file.size < 300 and file.head(30).startswith(b"version https://git-lfs"):
            raise BadInput(f"{file.name} is a Git LFS pointer, not the training data. Run `git lfs pull`.")
    return [
        Section(file, span)
        for file in found
        for span in (file.ranges() if records.can_split(file, FileOptions()) else [None])
    ]


def read(section: Section) -> Iterator[Row]:
    """A range numbers its rows from its own start, and gives blank ones too, so that its last number is its length."""
    file, prompts = section.file, set[str]()
    if section.span:
        lines = enumerate(records.lines_in_range(file, section.span), 1)
        return (
            (number, [], []) if line.isspace() else _row(section, number, records.parse(line), prompts)
            for number, line in lines
        )
    if file.format in message.FORMATS or (file.format == "text" and file.head(5) == b"From "):
        return map(_mail_row, message.read(file))
    if file.format == "text" or (file.format == "csv" and _is_id_list(file)):
        return _plain_text(file)
    return (_row(section, number, record, prompts) for number, record in records.read(file, FileOptions()))


def _mail_row(one: message.Mail) -> Row:
    if one.problem and one.problem != message.ANONYMOUS:
        raise BadInput(f"{one.file}, line {one.line}: {one.problem}. {_READ_WHOLE} Remove that mail.")
    return one.line, list(filter(None, (one.id, *one.parents))), [one.body, one.subject]


def _row(section: Section, number: int, record: Any, prompts: set[str]) -> Row:
    if type(record) is not dict:
        if isinstance(record, records.Broken):
            line = number + (records.lines_before(section.file, section.span[0]) if section.span else 0)
            raise BadInput(f"{section.file.name}, line {line}: {record.reason}. {_READ_WHOLE} Fix or remove that line.")
        return number, [id_of(record)] if not isinstance(record, list) else [], list(_texts(record))
    turns = record.get("messages") or record.get("conversations")
    if len(record) == 1 and type(turns) is list:
        return number, [], _turns(turns, prompts)
    rest = {key: value for key, value in record.items() if value is not turns}
    texts = [*(_turns(turns, prompts) if type(turns) is list else _texts(turns)), *_texts(rest)]
    tokens = record.get("input_ids") or record.get("token_ids")
    # Padding aside, a text has more characters than tokens.
    if type(tokens) is list and len(set(map(str, tokens))) > sum(map(len, texts)) + 5:
        raise BadInput(f"{section.file.name} holds token ids and no text. Name the corpus as it was before tokenising.")
    return number, _ids(record), texts


def _turns(turns: list[Any], prompts: set[str]) -> list[str]:
    """The customer's turns together, so that a ticket split over several reads as one.

    A system prompt is often most of a row, and need be searched only once: `prompts` holds those already given.
    Plain turns are told apart here, since `_texts` takes seven times as long over them.
    """
    asked: list[str] = []
    others: list[str] = []
    for turn in turns:
        if type(turn) is not dict:
            others += _texts(turn)
            continue
        speaker, content = turn.get("role") or turn.get("from"), turn.get("content")
        if type(content) is not str or len(turn) != 2:
            side = asked if type(speaker) is str and ROLES.get(speaker) == "customer" else others
            side += _texts(turn)
        elif speaker == "system":
            if content not in prompts:
                others.append(content)
                if len(prompts) < 100:
                    prompts.add(content)
        elif speaker == "user" or (type(speaker) is str and ROLES.get(speaker) == "customer"):
            asked.append(content)
        else:
            others.append(content)
    return asked + others


def _texts(value: Any) -> Iterator[str]:
    todo = [value]
    while todo:
        item = todo.pop()
        if type(item) is str:
            yield item
        elif type(item) is dict:
            passed_over = _BESIDE_A_BODY if "body" in item else _NOT_TEXT
            todo += [inner for key, inner in reversed(item.items()) if key not in passed_over]
        elif type(item) is list:
            todo += reversed(item)


def _ids(record: JsonObject) -> list[str]:
    metadata = record.get("metadata")
    fields = {
        simplified(key): value
        for key, value in [*(metadata.items() if type(metadata) is dict else ()), *record.items()]
    }
    found = [one for name in _NAMED_IDS & fields.keys() for one in _named_ids(fields[name])]
    own = id_of(fields.get("id"))
    # Chat records are often numbered 1, 2, 3, which says nothing about tickets 1, 2 and 3.
    if own and (not (own.isdigit() and len(own) < 6) or len(fields) == 1 or _SIGNS_OF_A_TICKET & fields.keys()):
        found.append(own)
    return found


def _named_ids(value: Any) -> Iterator[str]:
    for item in value if type(value) is list else [value]:
        one = item.get("id") if type(item) is dict else item
        if not isinstance(one, dict | list):
            yield from {id_of(one), id_of(one).lstrip("#")}


def _listed_ids(line: str) -> list[str]:
    return [
        id_of(one) for word in re.split(r"[,;\s]+", _COMMENT.sub("", line)) if (one := word.strip('"<>').lstrip("#"))
    ]


def _holds_only_ids(line: str, file_format: str) -> bool:
    """One id, or in a text file several, if each has a digit."""
    ids = _listed_ids(line)
    are_several = file_format == "text" and all(re.search(r"\d", one) for one in ids)
    return all(map(str.isascii, ids)) and (are_several or (len(ids) < 2 and len(line) < 200 and "," not in line))


def _is_id_list(file: Input) -> bool:
    """Under any heading. A stray remark among numbered ids does not make prose of them."""
    with file.open_text() as text:
        lines = [line for line in text.read(20_000).splitlines()[:200] if line.strip()]
    fitting = [line for line in lines[1:] or lines if _holds_only_ids(line, file.format)]
    numbered = sum(bool(re.search(r"\d", line)) for line in fitting)
    return len(fitting) == len(lines[1:] or lines) or (file.format == "text" and numbered > 0.6 * (len(lines) - 1) > 0)


def _plain_text(file: Input) -> Iterator[Row]:
    """An id list a line at a time; other text in overlapping windows of lines, since a ticket may span many."""
    is_list = _is_id_list(file)
    with file.open_text() as text:
        lines = enumerate(iter(lambda: text.readline(inputs.MAX_LINE_BYTES), ""), 1)
        if is_list:
            for number, line in lines:
                if ids := _listed_ids(line):
                    yield number, ids, [] if _holds_only_ids(line, file.format) else [line]
            return
        window: list[str] = []
        first, size = 1, 0
        for _, line in lines:
            window.append(line)
            size += len(line)
            if size > WINDOW_CHARS:
                yield first, [], window
                leaving = len(window) * 2 // 3 + 1
                first, window = first + leaving, window[leaving:]
                size = sum(map(len, window))
        yield first, [], window
