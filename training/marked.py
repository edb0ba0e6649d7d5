"""Reading marked text: `⟦name|Ilse⟧` is personal, `⟦keep|$84⟧` must stay, and `⟦either|Leeds⟧` may go or stay."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from goldcase.schemas.ticket import Ticket

MARK = re.compile(r"⟦(\w+)\|([^⟦⟧]*)⟧")


class Mark(NamedTuple):
    start: int
    end: int
    label: str


def texts_in(*files: Path) -> Iterator[str]:
    for file in files:
        yield from filter(None, (text.strip("\n") for text in re.split(r"(?m)^=====$", file.read_text("utf-8"))))


def unmarked(marked: str) -> tuple[str, list[Mark]]:
    text, marks, done = "", [], 0
    for match in MARK.finditer(marked):
        text += marked[done : match.start()]
        marks.append(Mark(len(text), len(text) + len(match[2]), match[1]))
        text, done = text + match[2], match.end()
    return text + marked[done:], marks


def as_ticket(text: str, number: int) -> Ticket:
    return {"id": f"m{number}", "created_at": "2026-06-01T00:00:00Z", "messages": [{"role": "customer", "body": text}]}
