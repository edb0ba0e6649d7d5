"""erased.json: the files that were purged, and the people who must not be drawn again."""

from typing import Literal

from pydantic import Field, ValidationError

from goldcase import files
from goldcase.errors import BadInput
from goldcase.schemas.documents import Strict
from goldcase.versioning.git import Git

FILE_NAME = "erased.json"


class Erased(Strict):
    format: Literal[1] = 1
    files: set[str] = Field(default_factory=set)
    cases: set[str] = Field(default_factory=set)
    barred: set[str] = Field(default_factory=set)

    def __or__(self, other: "Erased") -> "Erased":
        return Erased(files=self.files | other.files, cases=self.cases | other.cases, barred=self.barred | other.barred)


def parse(content: bytes | None) -> Erased:
    try:
        return Erased.model_validate_json(content) if content else Erased()
    except ValidationError:
        raise BadInput(
            f"{FILE_NAME} is damaged. Restore it from git; after a merge conflict, keep both sides' lines."
        ) from None


def to_bytes(erased: Erased) -> bytes:
    return files.pretty_json({name: sorted(value) if isinstance(value, set) else value for name, value in erased})


class ErasureRecords:
    def __init__(self, git: Git) -> None:
        self._git, self._root = git, git.folder

    def read(self) -> Erased:
        """Read from the tip of every branch, so that an old checkout still knows of later erasures."""
        tips = self._git.read_many([(ref, FILE_NAME) for ref in self._git.refs("refs/heads", "refs/remotes")])
        here = self._root / FILE_NAME
        known = parse(here.read_bytes() if here.exists() else None)
        for content in set(tips):
            known |= parse(content)
        return known

    def add(self, more: Erased) -> None:
        files.write(self._root / FILE_NAME, to_bytes(self.read() | more), durable=True)
