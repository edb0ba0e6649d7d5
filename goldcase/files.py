"""Writing files so that a crash leaves the old content or the new, never half."""

import hashlib
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from goldcase.errors import BadInput


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block succeeds."""
    if path.is_symlink() or (path.exists() and not path.is_file()):
        yield path  # /dev/stdout, a pipe or a link: renaming over it would replace the wrong thing
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write(path: Path, content: bytes | str, *, durable: bool = False) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def write_lines(path: Path, records: Iterable[Any]) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.writelines(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records)


def pretty_json(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def md5(content: bytes) -> str:
    """The hash under which DVC stores a file."""
    return hashlib.md5(content, usedforsecurity=False).hexdigest()


def digest(value: Any, length: int = 16) -> str:
    """A short, stable fingerprint of any JSON value."""
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS, default=str)).hexdigest()[:length]


def refuse_to_overwrite(output: Path, inputs: Iterable[Path]) -> None:
    """Under any name: through a link, or in other capitals where the disk ignores them."""
    if output.exists() and any(one.exists() and output.samefile(one) for one in inputs):
        raise BadInput(f"{output} is read by this command, and would be lost. Name another file with -o.")
