"""Finding the files behind a path, folder, glob, archive or S3 address, and opening them."""

import glob
import gzip
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path, PurePath
from typing import IO, Any

from goldcase.errors import BadInput

MAX_UNPACKED_BYTES = 50 * 2**30
MAX_EXPANSION = 250
MAX_LINE_BYTES = 64 * 2**20
RANGE_BYTES = 32 * 2**20

FORMATS = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "json"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "sheet"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".mbox", ".mbx"), "mbox"),
    **dict.fromkeys((".txt", ".md", ".text", ".ids"), "text"),
    ".eml": "eml",
    ".msg": "msg",
}
_CONVERSIONS = {
    **dict.fromkeys((".pst", ".ost"), "Convert it to mbox first, as `readpst -o FOLDER FILE` does"),
    ".olm": "Drag its folders out of Outlook for Mac, which gives .mbox files",
    ".emlx": "In Apple Mail, choose Mailbox > Export Mailbox",
    ".xml": "Export the tickets as JSON or CSV",
    **dict.fromkeys((".tar", ".tgz", ".7z", ".rar", ".xz", ".bz2", ".zst", ".zip"), "Unpack it first"),
}
_NEVER_DATA = frozenset(
    ".dvc .lock .log .yaml .yml .toml .cfg .ini .py .pyc .ipynb .sh .md5 .sha256 .crc .png .jpg .jpeg .gif .svg "
    ".msf".split()
)
_BOOKKEEPING = tuple(". dovecot thumbs.db desktop.ini table_of_contents msgfilterrules popstate maildirfolder".split())
_MAIL_HEADER = re.compile(rb"(?i)(?:received|return-path|delivered-to|message-id|mime-version|from|date): ")


@dataclass(frozen=True)
class Input:
    location: str
    size: int
    stamp: str
    """Changes whenever the content does."""
    member: str = ""
    known_format: str = ""

    @property
    def name(self) -> str:
        return f"{self.location}:{self.member}" if self.member else self.location

    @property
    def is_packed(self) -> bool:
        return bool(self.member) or self.location.lower().endswith(".gz")

    @property
    def plain_path(self) -> PurePath:
        return PurePath((self.member or self.location).lower().removesuffix(".gz"))

    @property
    def format(self) -> str:
        if self.known_format:
            return self.known_format
        # A Maildir may have a million files, and pathlib would take longer over them than parsing does.
        folder, name = os.path.split((self.member or self.location).lower().removesuffix(".gz"))
        by_suffix = FORMATS.get(os.path.splitext(name)[1])  # noqa: PTH122
        return by_suffix or ("eml" if os.path.split(folder)[1] in ("cur", "new") else "mbox" if name == "mbox" else "")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with ExitStack() as stack:
            try:
                file: Any = stack.enter_context(
                    _archive(self.location, self.stamp).open(self.member) if self.member else _open(self.location)
                )
                if self.name.lower().endswith(".gz"):
                    file = io.BufferedReader(_Bounded(gzip.GzipFile(fileobj=file), self), 2**20)
                yield file
            except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError):
                raise BadInput(f"{self.name} is a damaged or incomplete archive. Export it again.") from None
            except UnicodeError:
                raise BadInput(
                    f"{self.name} mixes text encodings. Save it as UTF-8, or set `encoding` on its source (cp1252, "
                    "say)."
                ) from None

    def head(self, size: int = 2**20) -> bytes:
        with self.open() as file:
            return file.read(size)

    def encoding(self, stated: str | None = None) -> str:
        from charset_normalizer import from_bytes

        if stated:
            return stated
        head = self.head(2**22)
        sample = head if len(head) < 2**22 or b"\0" in head[:99] else head[: head.rfind(b"\n")]
        found = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=9, preemptive_behaviour=False)
        fitting = {name for match in found for name in match.could_be_from_charset}
        return "utf-16" if "utf_16" in fitting and b"\0" in head else "cp1252" if fitting == {"cp1252"} else "utf-8-sig"

    @contextmanager
    def open_text(self, encoding: str | None = None) -> Iterator[IO[str]]:
        encoding = self.encoding(encoding)
        with self.open() as file:
            try:
                yield io.TextIOWrapper(file, encoding, newline=None)
            except LookupError as error:
                if type(error) is not LookupError:
                    raise
                raise BadInput(f"`encoding: {encoding}` is not known. Use a name such as utf-8 or cp1252.") from None

    def ranges(self) -> list[tuple[int, int]]:
        return [(start, min(start + RANGE_BYTES, self.size)) for start in range(0, self.size, RANGE_BYTES)]


class _Bounded(io.RawIOBase):
    """A gzip stream states no size that can be trusted, so it is counted as it unpacks."""

    def __init__(self, stream: gzip.GzipFile, source: Input) -> None:
        self._stream, self._source = stream, source

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        _check_unpacked(self._source.name, self._stream.tell(), self._source.size)
        return self._stream.readinto(buffer)


def _check_unpacked(name: str, unpacked: int, packed: int) -> None:
    if unpacked > min(MAX_UNPACKED_BYTES, max(2**28, MAX_EXPANSION * packed)):
        raise BadInput(
            f"{name} unpacks to more than {MAX_EXPANSION} times its size or {MAX_UNPACKED_BYTES // 2**30} GB. "
            "If you trust it, unpack it yourself and name the files inside."
        )


def check_workbook(file: Input, content: bytes) -> None:
    """A workbook is an archive too."""
    if zipfile.is_zipfile(io.BytesIO(content)):
        entries = zipfile.ZipFile(io.BytesIO(content)).infolist()
        _check_unpacked(file.name, sum(entry.file_size for entry in entries), len(content))


def find(path: str, base: Path, *, whole: bool = False) -> list[Input]:
    """Every readable file at `path`, which is relative to `base`, in a fixed order.

    With `whole`, a file that may hold data and cannot be read is an error.
    """
    readable, others = survey(path, base, plain_text=whole)
    if whole and others:
        raise BadInput(
            f"{others[0].name} is of a kind that cannot be read, so what it holds would be missed. Unpack it or "
            "convert it to JSON Lines, or name the other files with a glob."
        )
    return readable


def survey(path: str, base: Path, *, plain_text: bool = False) -> tuple[list[Input], list[Input]]:
    """The readable files, and the others that may hold data. With `plain_text`, a file without a suffix may be text."""
    found = _remote(path) if "://" in path else local_files(path, base)
    files = [member for file in found for member in _members(file)]
    is_named = len(files) == 1 and found[0].location.endswith(PurePath(path).name)
    files = [file for file in files if file.format or is_named or _may_hold_data(file)]
    files = [
        file if file.format else replace(file, known_format=_format_by_content(file, plain_text)) for file in files
    ]
    readable, others = [file for file in files if file.format], [file for file in files if not file.format]
    if not readable:
        problem = "no file of a kind that can be read" if found else "no such file or folder"
        raise BadInput(
            f"{path}: {problem}. {f'{others[0].name}: {conversion(others[0])}. ' if others else ''}"
            f"Name a file, folder or glob of {', '.join(sorted(FORMATS))} files, which may be gzipped or zipped."
        )
    return readable, others


def conversion(file: Input) -> str:
    """What to do about a file that cannot be read."""
    return _CONVERSIONS.get(file.plain_path.suffix, "If it holds tickets, save them as CSV, JSON or mbox")


def _may_hold_data(file: Input) -> bool:
    return (
        file.size > 0
        and file.plain_path.suffix not in _NEVER_DATA
        and not file.plain_path.name.startswith(_BOOKKEEPING)
    )


def _format_by_content(file: Input, plain_text: bool) -> str:
    """Thunderbird's mailboxes, for one, have no suffix."""
    head = file.head(200).lstrip(b"\xef\xbb\xbf \r\n")
    for start, file_format in {b"{": "json", b"[": "json", b"From ": "mbox", b"PAR1": "parquet"}.items():
        if head.startswith(start) and not head.startswith(b"{\\rtf"):
            return file_format
    if plain_text and not file.plain_path.suffix and b"\0" not in head:
        return "text"
    return "eml" if _MAIL_HEADER.match(head) else ""


def local_paths(paths: Iterable[str], base: Path) -> Iterator[Path]:
    return (Path(file.location) for path in paths if "://" not in path for file in local_files(path, base))


def local_files(path: str, base: Path) -> list[Input]:
    exact = base / Path(path).expanduser()
    # A name such as `export [1].csv` is a file before it is a pattern.
    matches = [exact] if exact.exists() else [base / match for match in glob.glob(path, root_dir=base, recursive=True)]  # noqa: PTH207
    files = set()
    for match in matches:
        inside = (
            file for file in match.rglob("*") if not file.name.startswith((".", "~$")) and ".git" not in file.parts
        )
        files |= {file for file in inside if file.is_file()} if match.is_dir() else {match}
    stats = [(file.resolve(), file.stat()) for file in sorted(files)]
    return [Input(str(file), stat.st_size, f"{stat.st_mtime_ns}-{stat.st_ctime_ns}") for file, stat in stats]


def _remote(url: str) -> list[Input]:
    import fsspec

    try:
        system, path = fsspec.url_to_fs(url)
        system.invalidate_cache()
        files = system.glob(path, detail=True) if glob.has_magic(path) else system.find(path, detail=True)
    except ImportError:
        raise BadInput(f'{url} needs an optional part. In the goldcase checkout, run: pip install ".[s3]"') from None
    except Exception as error:
        raise BadInput(f"{url} cannot be listed ({type(error).__name__}). Check the address and credentials.") from None
    return [
        Input(system.unstrip_protocol(name), info["size"], str(info.get("ETag") or info.get("LastModified")))
        for name, info in sorted(files.items())
        if info["type"] == "file"
    ]


def _members(file: Input) -> list[Input]:
    if not file.location.lower().endswith(".zip"):
        return [file]
    with file.open() as raw, zipfile.ZipFile(raw) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir() and "__MACOSX" not in entry.filename]
    _check_unpacked(file.name, sum(entry.file_size for entry in entries), file.size)
    if any(entry.flag_bits & 1 for entry in entries):
        raise BadInput(f"{file.name} has a password. Unpack it yourself and name the files inside.")
    return [Input(file.location, entry.file_size, file.stamp, entry.filename) for entry in entries]


@lru_cache(maxsize=1)
def _archive(location: str, _stamp: str) -> zipfile.ZipFile:
    """Opening one reads its whole list of files, which for each of many mails would take quadratic time."""
    return zipfile.ZipFile(_open(location).open() if "://" in location else location)


def _open(location: str) -> Any:
    if "://" not in location:
        return Path(location).open("rb")
    import fsspec

    return fsspec.open(location, "rb")
