"""erased.json: what must go. It names cases, people and fixes, and never the places where copies happened to be."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import orjson
from pydantic import Field, ValidationError

from goldcase import files
from goldcase.errors import BadInput
from goldcase.schemas.documents import Strict
from goldcase.schemas.manifest import Entry
from goldcase.schemas.record import Record
from goldcase.versioning.git import Git, sides

FILE_NAME = "erased.json"


class FixedCopy(Strict):
    """The files of a case with its fixes in them, for any set or branch that still names the old ones."""

    id: str
    hash: str
    evidence: str
    source: str
    edits: list[str]
    failed: str = ""

    @property
    def hashes(self) -> set[str]:
        return {self.hash, self.evidence}


Copy = Entry | FixedCopy


class Erased(Strict):
    """Records are only ever added, so that two clones' records merge by taking both."""

    format: Literal[1, 2] = 1
    files: set[str] = Field(default_factory=set)
    """The hashes of the purged files that versions name. They follow from the rest."""
    cases: set[str] = Field(default_factory=set)
    barred: set[str] = Field(default_factory=set)
    """Keyed hashes of the people who are erased, and must not be drawn again."""
    fixes: dict[str, dict[str, Record]] = Field(default_factory=dict)
    """By case and then by id, the fixes without which no copy of the case may be kept."""
    fixed_copies: dict[str, FixedCopy] = Field(default_factory=dict)

    def __or__(self, other: "Erased") -> "Erased":
        return Erased(
            files=self.files | other.files,
            cases=self.cases | other.cases,
            barred=self.barred | other.barred,
            fixes={one: self.fixes.get(one, {}) | other.fixes.get(one, {}) for one in {*self.fixes, *other.fixes}},
            fixed_copies=self.fixed_copies | other.fixed_copies,
        )

    @classmethod
    def of_fixes(cls, fixes: Mapping[str, list[Record]]) -> "Erased":
        return cls(fixes={case_id: {fix.id: fix for fix in own} for case_id, own in fixes.items() if own})

    def demands(self) -> set[str]:
        """An id for each thing that must go, by which a clone remembers what it has seen to."""
        return self.files | self.cases | self.barred | {fix_id for own in self.fixes.values() for fix_id in own}

    def outdates(self, copy: Copy) -> bool:
        return copy.id in self.cases or not self.fixes.get(copy.id, {}).keys() <= set(copy.edits)

    def condemns(self, copy: Copy) -> bool:
        return self.outdates(copy) or not self.files.isdisjoint(copy.hashes)

    def stamps(self, case_id: str) -> set[str]:
        """The fixes that a sound file of the case lists. Those of format 1 left no such mark."""
        return {fix.id for fix in self.fixes.get(case_id, {}).values() if "places" in fix.details}

    def hides(self, entry: Entry) -> bool:
        """Whether the case is gone from the version that has this entry, or is about to be."""
        return entry.id in self.cases or entry.hash in self.files or not self.stamps(entry.id) <= set(entry.edits)

    def to_bytes(self) -> bytes:
        stored = {"format": 1, "files": sorted(self.files), "cases": sorted(self.cases), "barred": sorted(self.barred)}
        if self.fixes or self.fixed_copies:
            stored |= self.model_dump(include={"fixes", "fixed_copies"}, exclude_defaults=True) | {"format": 2}
        return files.pretty_json(
            {"format": stored["format"]} | orjson.loads(orjson.dumps(stored, None, orjson.OPT_SORT_KEYS))
        )


def parse(content: bytes | None) -> Erased:
    """A file with a merge conflict in it says what both sides say."""
    if content and content not in (both := sides(content)):
        return parse(both[0]) | parse(both[1])
    try:
        return Erased.model_validate_json(content) if content else Erased()
    except ValidationError:
        raise BadInput(f"{FILE_NAME} is damaged, or from a newer goldcase. Upgrade, or restore it from git.") from None


class ErasureRecords:
    def __init__(self, git: Git, private: Path) -> None:
        self._git = git
        # The private copy is written first, and outlives a `git reset` or a deleted branch.
        self._paths = (private / FILE_NAME, git.folder / FILE_NAME)
        self.first_read: set[str] | None = None
        """The demands as this command first saw them, which is all that its output can be known to meet."""

    def read(self) -> Erased:
        """Also from the tip of every branch, so that an old checkout still knows of later erasures."""
        known = self.at("refs/heads", "refs/remotes")
        for content in {path.read_bytes() for path in self._paths if path.exists()}:
            known |= parse(content)
        if self.first_read is None:
            self.first_read = known.demands()
        return known

    def stamp(self) -> list[int]:
        """Changes with any erasure or fix here, and is cheap enough to ask at every turn."""
        return [path.stat().st_size for path in self._paths if path.exists()]

    def at(self, *patterns: str) -> Erased:
        known = Erased()
        for content in set(self._git.read_many([(ref, FILE_NAME) for ref in self._git.refs(*patterns)])):
            known |= parse(content)
        return known

    def add(self, more: Erased) -> Erased:
        """Returns all that is now on record."""
        known = self.read() | more
        content = known.to_bytes()
        for path in self._paths if known.demands() else ():
            if not path.exists() or path.read_bytes() != content:
                files.write(path, content, durable=True)
        return known
