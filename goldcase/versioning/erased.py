"""erased.json: the files that were purged, and the people who must not be drawn again."""

from typing import Literal

from pydantic import Field, ValidationError

from goldcase import files
from goldcase.errors import BadInput
from goldcase.schemas.documents import Strict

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
