"""The records of a JSON, JSON Lines, CSV, spreadsheet or Parquet file, each with the line or row it came from."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache, partial
from itertools import chain, count, islice
from typing import IO, Any, TypeVar

import orjson

from goldcase.errors import BadInput
from goldcase.schemas.settings import FileOptions
from goldcase.schemas.ticket import JsonObject
from goldcase.sources import pages
from goldcase.sources.inputs import MAX_LINE_BYTES, Input, check_workbook
from goldcase.sources.json_stream import NotJson, Stream, TooLong

MAX_DOCUMENT_BYTES = 2**30
HEADER_WITHIN = 30
# As pandas, databases and spreadsheets write an empty cell.
_EMPTY = frozenset({"NaN", "nan", "NaT", "<NA>", "NULL", "\\N", "#N/A"})


@dataclass(frozen=True)
class Broken:
    """Stands in for a record that could not be read."""

    reason: str


Record = tuple[int, Any]
T = TypeVar("T")


def read(
    file: Input, options: FileOptions, span: tuple[int, int] | None = None, stripe: tuple[int, int] = (0, 1)
) -> Iterator[Record]:
    """With a `span`, only the JSON lines that start in that byte range, numbered from its start.

    With a `stripe` of (k, n), only every n-th record from the k-th.
    """
    if span:
        lines = enumerate(lines_in_range(file, span), 1)
        return ((number, parse(line)) for number, line in lines if not line.isspace())
    if file.format == "json":
        return _json(file, options, stripe)
    if file.format == "parquet":
        return _parquet(file, stripe)
    rows = _sheet_rows(file, options) if file.format == "sheet" else _csv_rows(file, options)
    return _under_header(file, rows, stripe)


def _striped(items: Iterable[T], stripe: tuple[int, int]) -> Iterator[T]:
    return islice(items, stripe[0], None, stripe[1])


def can_split(file: Input, options: FileOptions) -> bool:
    if file.format != "json" or file.is_packed or len(file.ranges()) < 2:
        return False
    lines = file.head().split(b"\n", 2)
    if (
        len(lines) <= 2
        or lines[0].lstrip(BOM_UTF8 + b" ").startswith(b"[")
        or not file.encoding(options.encoding).startswith("utf-8")
    ):
        return False
    record = parse(lines[1])
    # A line may also be a page of records.
    return isinstance(record, dict) and pages.records_in(record) == [record]


def parse(line: str | bytes) -> Any:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:
        text = line.decode(errors="replace") if isinstance(line, bytes) else line
        # Half of an emoji, left by a tool that cut a string short, is not worth losing the ticket.
        mended = _LONE_SURROGATE.sub(lambda match: match[1] or "\ufffd", text.strip("\ufeff\x1a\r\n ,"))
        mended = re.sub(r"(?<=[:\[,])\s*NaN(?=\s*[,\]}])", "null", mended)
        try:
            return orjson.loads(mended)
        except orjson.JSONDecodeError:
            return Broken("not valid JSON")


_LONE_SURROGATE = re.compile(r"(\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)|\\u[dD][89a-fA-F]\w\w")


def lines_in_range(file: Input, span: tuple[int, int]) -> Iterator[bytes]:
    """Every line that starts in a byte range, blank ones too."""
    return chain.from_iterable(map(io.BytesIO, _blocks_in_range(file, span)))


def _blocks_in_range(file: Input, span: tuple[int, int]) -> Iterator[bytes]:
    start, end = span
    with file.open() as raw:
        if start:
            raw.seek(start - 1)
            raw.readline(MAX_LINE_BYTES)
        left = end - raw.tell()
        while left > 0 and (block := raw.read(min(left, 2**18))):
            if not block.endswith(b"\n"):
                block += _bounded(raw.readline(MAX_LINE_BYTES), file)
            left -= len(block)
            yield block


def lines_before(file: Input, offset: int) -> int:
    """How many lines start before a range, to turn its own line numbers into the file's."""
    return sum(_line_count(file, span) for span in file.ranges() if span[0] < offset)


@lru_cache(maxsize=10_000)
def _line_count(file: Input, span: tuple[int, int]) -> int:
    return sum(block.count(b"\n", 0, -1) + 1 for block in _blocks_in_range(file, span))


def _bounded(line: Any, file: Input) -> Any:
    if len(line) >= MAX_LINE_BYTES:
        raise BadInput(f"{file.name} has a line of over {MAX_LINE_BYTES // 2**20} MB. Export one record per line.")
    return line


def _json(file: Input, options: FileOptions, stripe: tuple[int, int]) -> Iterator[Record]:
    opened = partial(file.open_text, file.encoding(options.encoding))
    with opened() as text:
        is_by_line = _is_by_line(text)
    if is_by_line:
        with opened() as text:
            lines = enumerate(iter(lambda: text.readline(MAX_LINE_BYTES), ""), 1)
            for number, line in _striped((one for one in lines if not one[1].isspace()), stripe):
                for item in pages.records_in(parse(_bounded(line, file))):
                    yield number, item
    else:
        try:
            yield from zip(count(stripe[0] + 1, stripe[1]), _documents(opened, stripe), strict=False)
        except NotJson as error:
            raise BadInput(f"{file.name}, line {error.line}: not valid JSON. Export the file again.") from None
        except TooLong as error:
            raise BadInput(
                f"{file.name}, line {error.line}: a JSON value of over {error.limit // 2**20:,} MB. "
                "Export the file as JSON Lines, one record per line."
            ) from None


def _is_by_line(text: IO[str]) -> bool:
    """Whether one of the first lines is a whole record, in a file that is no list."""
    lines = (line for line in iter(lambda: text.readline(MAX_LINE_BYTES), "") if not line.isspace())
    for number, line in enumerate(islice(lines, 5)):
        if len(line) >= MAX_LINE_BYTES or (not number and line.lstrip().startswith("[")):
            return False
        if line.startswith("{") and isinstance(parse(line), dict):
            return True
    return False


def _documents(opened: Callable[[], AbstractContextManager[IO[str]]], stripe: tuple[int, int]) -> Iterator[Any]:
    """The records of one document, or of several that were pretty-printed one after another."""
    page: JsonObject = {}
    with opened() as text, suppress(TooLong):
        stream = Stream(text)
        if stream.peek() == "{":
            page = pages.outline(stream, parse)
            page = {} if stream.peek() == "{" else page
    with opened() as text:
        stream = Stream(text)
        if (path := pages.path_to_records(page)) or stream.peek() == "[":
            yield from pages.with_users(map(parse, _striped(pages.items_at(stream, path), stripe)), page)
        else:
            documents = (parse(stream.value(MAX_DOCUMENT_BYTES)) for _ in iter(stream.peek, ""))
            yield from _striped(chain.from_iterable(map(pages.records_in, documents)), stripe)
        stream.end()


def _parquet(file: Input, stripe: tuple[int, int]) -> Iterator[Record]:
    import polars as pl

    number = 0
    with file.open() as raw:
        try:
            local = not file.is_packed and "://" not in file.location
            table = pl.scan_parquet(file.location, glob=False) if local else pl.scan_parquet(io.BytesIO(raw.read()))
            for batch in table.collect_batches(chunk_size=20_000):
                mine = [row for row in range(len(batch)) if (number + row) % stripe[1] == stripe[0]]
                yield from zip((number + row + 1 for row in mine), batch[mine].iter_rows(named=True), strict=True)
                number += len(batch)
        except pl.exceptions.PolarsError:
            raise BadInput(f"{file.name} is not a readable Parquet file. Export it again.") from None


def _sheet_rows(file: Input, options: FileOptions) -> Iterator[tuple[int, list[Any]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    content = file.head(-1)
    check_workbook(file, content)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if options.sheet and options.sheet not in book.sheet_names:
            raise BadInput(f"{file.name} has no sheet `{options.sheet}`. Its sheets: {', '.join(book.sheet_names)}.")
        visible = [sheet.name for sheet in book.sheets_metadata if str(sheet.visible).endswith(".Visible")]
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False)
            for name in ([options.sheet] if options.sheet else visible)
        }
    except CalamineError:
        raise BadInput(
            f"{file.name} is not a readable spreadsheet. Save it again as .xlsx, without a password."
        ) from None
    for number, row in enumerate(sheets[_sheet_of_data(file, sheets)].iter_rows(), 1):
        yield number, [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]


def _sheet_of_data(file: Input, sheets: dict[str, Any]) -> str:
    """The fullest, where the others are only notes."""
    if len(sheets) == 1:
        return next(iter(sheets))
    filled = {name: sum(len(row) - row.count("") for row in sheet.iter_rows()) for name, sheet in sheets.items()}
    headers = {name: next(sheet.iter_rows(), None) for name, sheet in sheets.items()}
    largest, *others = sorted(sheets, key=lambda name: -filled[name])
    if any(
        filled[name] > max(30, filled[largest] / 5) or (filled[name] and headers[name] == headers[largest])
        for name in others
    ):
        raise BadInput(
            f"{file.name} has several sheets of data ({', '.join(sheets)}). Name one in its source's `sheet`."
        )
    return largest


def _csv_rows(file: Input, options: FileOptions) -> Iterator[tuple[int, list[Any]]]:
    csv.field_size_limit(MAX_LINE_BYTES)
    with file.open_text(options.encoding) as text:
        sample = text.read(2**16)
        sample += text.readline(MAX_LINE_BYTES)
        _bounded(sample, file)
        delimiter = max(",;\t|", key=lambda candidate: _fit(sample, candidate))
        blocks = iter(lambda: text.read(2**18) + _bounded(text.readline(MAX_LINE_BYTES), file), "")
        rest = chain.from_iterable(map(io.StringIO, blocks))
        reader = csv.reader(
            chain(io.StringIO(sample), rest), delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t"
        )
        line = 1
        try:
            for row in reader:
                if not (line == 1 and row and row[0].lower().startswith("sep=")):
                    yield line, row
                line = reader.line_num + 1
        except csv.Error:
            raise BadInput(
                f"{file.name}, line {line}: a quoted field is not closed properly, so the rows after it cannot be "
                'trusted. A quote inside a field must be doubled (""). Export the file again.'
            ) from None


def _fit(sample: str, delimiter: str) -> tuple[bool, float, int]:
    """How evenly a delimiter cuts the first rows."""
    widths = [
        len(row)
        for row in islice(csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True), 60)
        if any(row)
    ]
    width, rows = next(iter(Counter(width for width in widths if width > 1).most_common(1)), (1, 0))
    return rows > len(widths) / 3, round(rows / max(1, len(widths)), 1), width


def _under_header(file: Input, rows: Iterator[tuple[int, list[Any]]], stripe: tuple[int, int]) -> Iterator[Record]:
    first = list(islice(filter(_is_filled, rows), HEADER_WITHIN))
    if not first:
        return
    at = _header_position([row for _, row in first])
    names = [" ".join(str(cell).split()) for cell in first[at][1]]
    if repeated := [name for name, times in Counter(names).items() if name and times > 1]:
        # Numbered, so that a mapping can tell them apart and neither is lost.
        seen = Counter[str]()
        for index, name in enumerate(names):
            seen[name] += 1
            names[index] = f"{name} ({seen[name]})" if name in repeated and seen[name] > 1 else name
    width = len(names)
    named = max(index for index, name in enumerate(names) if name) + 1
    for number, row in filter(_is_filled, _striped(chain(first[at + 1 :], rows), stripe)):
        if len(row) < named and file.format == "csv" and len(row) <= named / 2:
            yield number, Broken("too few fields")
        elif len(row) > width and any(row[width:]):
            yield number, Broken("too many fields")
        elif row != first[at][1]:
            row = row if _EMPTY.isdisjoint(row) else ["" if cell in _EMPTY else cell for cell in row]
            yield number, dict(zip(names, row if len(row) == width else row + [""] * width, strict=False))


def _is_filled(numbered: tuple[int, list[Any]]) -> bool:
    return any(map(str.strip, map(str, numbered[1])))


def _header_position(rows: list[list[Any]]) -> int:
    """The first row that is about as wide as the table and reads as column names; titles and notes come before it."""
    widths = [sum(cell != "" for cell in row) for row in rows]
    for index, row in enumerate(rows):
        names = [cell for cell in row if type(cell) is str and len(cell) < 100 and not re.fullmatch(r"[\d\W]*", cell)]
        # A column may be named for a year, or with a whole question, but a time is a value.
        has_time = any(isinstance(cell, date) or re.search(r"\d:\d\d|\d{4}-\d\d-\d\d", str(cell)) for cell in row)
        if widths[index] > 0.6 * max(widths) and len(names) >= 0.8 * widths[index] and not has_time:
            return index
    return 0
