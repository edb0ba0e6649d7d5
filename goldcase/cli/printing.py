"""Plain tables and JSON on standard output."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import orjson

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(text: str = "") -> None:
    """Intents and labels are users' text, and must not steer the terminal."""
    print(_CONTROL.sub("", text))


def show(result: Any, as_json: bool, render: Callable[[Any], None]) -> None:
    if as_json:
        print(
            orjson.dumps(
                result, lambda model: model.model_dump(), orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY
            ).decode()
        )
    else:
        render(result)


def table(header: Sequence[str], rows: Iterable[Sequence[Any]], *, widest: int = 60) -> None:
    """Columns of numbers are aligned to the right."""
    cells = [[_cell(value, widest) for value in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    numeric = [all(re.fullmatch(r"[\d,.%±+/ ·-]*", cell) for cell in column[1:]) for column in zip(*cells, strict=True)]
    for row in cells if any(header) else cells[1:]:
        say(
            "  "
            + "  ".join(
                cell.rjust(width) if right else cell.ljust(width)
                for cell, width, right in zip(row, widths, numeric, strict=True)
            ).rstrip()
        )


def percent(share: float | None, sign: str = "") -> str:
    return "-" if share is None else f"{sign}{share:.0%}"


def notes(lines: Iterable[str]) -> None:
    for line in lines:
        say(f"Note: {line}")


def some(names: Sequence[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def _cell(value: Any, widest: int) -> str:
    text = f"{value:,}" if isinstance(value, int) else "-" if value is None else " ".join(str(value).split())
    return text if len(text) <= widest else text[: widest - 1] + "…"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    for row in (header, None, *rows):
        cells = ["---"] * len(header) if row is None else [as_markdown_text(_cell(value, 300)) for value in row]
        say(f"| {' | '.join(cells)} |")


def as_markdown_text(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~@#$]|(?<!\w)_|_(?!\w)|:(?=//)", r"\\\g<0>", text)
