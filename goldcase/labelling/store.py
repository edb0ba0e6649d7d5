"""labels/SET/NAME.jsonl: each person's work, one record a line, only ever appended to."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from filelock import FileLock

from goldcase import files
from goldcase.errors import BadInput
from goldcase.policy.clauses import slug
from goldcase.schemas.record import Record, holds_records, stored_record
from goldcase.versioning.workspace import Workspace


def person_name(name: str) -> str:
    name = " ".join(name.split())
    if not re.fullmatch(r"[\w .'@-]{1,60}", name) or not re.search(r"[^\W_]", name):
        raise BadInput("A labeller's name takes letters, digits, spaces and . ' @ - _, up to 60 of them.")
    return name


def same_person(one: str, other: str) -> bool:
    return slug(one) == slug(other)


class Store:
    def __init__(self, workspace: Workspace, set_name: str) -> None:
        self._workspace, self._folder = workspace, f"labels/{set_name}"

    def read(self, revision: str | None = None) -> dict[str, list[Record]]:
        """Each case's records, oldest first: on disk, or as a commit has them."""
        if revision:
            paths = [path for path in self._workspace.git.files_at(revision, self._folder) if path.endswith(".jsonl")]
            contents = [
                content or b"" for content in self._workspace.git.read_many([(revision, path) for path in paths])
            ]
        else:
            paths = [
                f"{self._folder}/{file.name}" for file in sorted((self._workspace.root / self._folder).glob("*.jsonl"))
            ]
            contents = [(self._workspace.root / path).read_bytes() for path in paths]
        records = {
            record.id: record for path, content in zip(paths, contents, strict=True) for record in _parse(content, path)
        }
        by_case = defaultdict(list)
        for record in sorted(records.values(), key=lambda record: record.at):
            by_case[record.case].append(record)
        return dict(by_case)

    def stamp(self) -> list[tuple[str, int, int]]:
        """Changes whenever a file does."""
        return [
            (file.name, file.stat().st_size, file.stat().st_mtime_ns)
            for file in sorted((self._workspace.root / self._folder).glob("*.jsonl"))
        ]

    def append(self, records: Iterable[Record]) -> None:
        """Returns once the records are on disk. After a crash a file has all of one call's records or none."""
        lines = defaultdict(list)
        for record in records:
            lines[slug(record.by)].append(record.to_line())
        with self.locked():
            for scratch in (self._workspace.root / self._folder).glob(".*.part"):
                scratch.unlink()
            # Two clones' lines then merge without a conflict, even in one person's file.
            if lines and not (attributes := self._workspace.root / "labels" / ".gitattributes").exists():
                files.write(attributes, "*.jsonl merge=union -text\n")
            for name, added in lines.items():
                path = self._workspace.root / self._folder / f"{name}.jsonl"
                earlier = path.read_bytes() if path.exists() else b""
                if earlier and not earlier.endswith(b"\n"):
                    earlier += b"\n"
                files.write(path, earlier + b"".join(added), durable=True)

    def rewrite(self, change: Callable[[Record], Record | None]) -> int:
        """For erasure alone. Returns how many records were changed or dropped."""
        count = 0
        with self.locked():
            for path in (self._workspace.root / self._folder).glob("*.jsonl"):
                before = list(_parse(path.read_bytes(), path.name))
                after = [change(record) for record in before]
                if changed := sum(old != new for old, new in zip(before, after, strict=True)):
                    files.write(path, b"".join(record.to_line() for record in after if record), durable=True)
                    count += changed
        return count

    @contextmanager
    def locked(self) -> Iterator[None]:
        """A lock of its own, so that a long build never holds up a labeller."""
        with FileLock(os.fspath(self._workspace.private / "labels.lock"), is_singleton=True):
            yield


def every_store(workspace: Workspace) -> list[Store]:
    """Also those of sets whose only draft was dropped."""
    names = set(workspace.sets.names())
    names |= {
        file.parent.name
        for file in workspace.root.glob("labels/*/*.jsonl")
        if file.parent.name not in names and holds_records(file.read_bytes())
    }
    return [Store(workspace, name) for name in sorted(names)]


def every_fix(workspace: Workspace) -> dict[str, list[Record]]:
    """Each case's redaction fixes, oldest first. A leak is a leak in every set, whichever it was found in."""
    lines = (line for file in workspace.root.glob("labels/*/*.jsonl") for line in file.read_bytes().splitlines())
    found = {record.id: record for line in lines if b'"fix"' in line and (record := stored_record(line))}
    by_case = defaultdict(list)
    for record in sorted(found.values(), key=lambda record: record.at):
        if record.type == "fix":
            by_case[record.case].append(record)
    return dict(by_case)


def _parse(content: bytes, path: str) -> Iterator[Record]:
    for number, line in enumerate(content.splitlines(), 1):
        if not line.strip():
            continue
        if (record := stored_record(line)) is None:
            raise BadInput(
                f"{path}, line {number}: not a record that this goldcase can read. If the file was put there by hand, "
                "move it away and use `goldcase labels import`. Otherwise upgrade goldcase, or restore it from git."
            )
        yield record
