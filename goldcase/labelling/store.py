"""labels/SET/NAME.jsonl: each person's work, one record a line, only ever appended to."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from filelock import FileLock

from goldcase import files
from goldcase.errors import BadInput
from goldcase.labelling.names import person_key
from goldcase.schemas.record import TAKES_BACK, Record, holds_records, stored_record
from goldcase.schemas.tokens import TOKEN
from goldcase.versioning.workspace import Workspace


def standing(history: list[Record]) -> list[Record]:
    """Without what its own author has undone or withdrawn. A withdrawal can itself be undone."""
    for record_type in ("undo", "withdraw"):
        takers = [record for record in history if record.type == record_type]
        gone = {(one, person_key(record.by)) for record in takers for one in record.details.get(TAKES_BACK, ())}
        if takers:
            history = [one for one in history if one not in takers and (one.id, person_key(one.by)) not in gone]
    return history


class Store:
    def __init__(self, workspace: Workspace, set_name: str) -> None:
        self._workspace, self._folder = workspace, f"labels/{set_name}"

    def read(self, revision: str | None = None) -> dict[str, list[Record]]:
        """Each case's records that count, oldest first: on disk, or as a commit has them."""
        return {case_id: records for case_id, own in self.history(revision).items() if (records := standing(own))}

    def history(self, revision: str | None = None) -> dict[str, list[Record]]:
        """As `read`, with all that was taken back."""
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
        records = _distinct(one for path, content in zip(paths, contents, strict=True) for one in _parse(content, path))
        by_case = defaultdict(list)
        for record in sorted(records, key=lambda record: record.at):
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
            lines[person_key(record.by)].append(record.to_line())
        if not lines:
            return
        self._workspace.require_branch()
        with self.locked():
            for scratch in (self._workspace.root / self._folder).glob(".*.part"):
                scratch.unlink()
            # Two clones' lines then merge without a conflict, even in one person's file.
            if not (attributes := self._workspace.root / "labels" / ".gitattributes").exists():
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
            for scratch in (self._workspace.root / self._folder).glob(".*.part"):
                scratch.unlink()
            for path in (self._workspace.root / self._folder).glob("*.jsonl"):
                before = _distinct(lines := list(_parse(path.read_bytes(), path.name)))
                after = [change(record) for record in before]
                count += sum(old != new for old, new in zip(before, after, strict=True))
                if after != lines:
                    files.write(path, b"".join(record.to_line() for record in after if record), durable=True)
        return count

    def locked(self) -> FileLock:
        return self._workspace.labels_locked()


def _distinct(records: Iterable[Record]) -> list[Record]:
    """A merge can bring back a line that a fix has cleaned. The one with more tokens is the clean one."""
    by_id: dict[str, Record] = {}
    for record in records:
        by_id[record.id] = record if record.id not in by_id else max(by_id[record.id], record, key=_token_count)
    return list(by_id.values())


def _token_count(record: Record) -> int:
    return len(TOKEN.findall(record.to_line().decode()))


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
    wanted = (line for line in lines if b'"fix"' in line or b'"undo"' in line)
    found = {record.id: record for line in wanted if (record := stored_record(line))}
    by_case = defaultdict(list)
    for record in standing(sorted(found.values(), key=lambda record: record.at)):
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
