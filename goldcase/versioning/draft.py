"""A draft: a set on its way to a release."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import orjson

from goldcase import files
from goldcase.schemas.manifest import Manifest


@dataclass
class Draft:
    """A set on its way to a release: its manifest, and the files that DVC does not have yet, by hash."""

    manifest: Manifest
    objects: dict[str, bytes] = field(default_factory=dict)
    is_held: bool = False
    """Whether it waits in .goldcase/ for a review."""

    def put(self, document: Mapping[str, object]) -> str:
        content = files.pretty_json(document)
        self.objects[files.md5(content)] = content
        return files.md5(content)

    def to_bytes(self) -> bytes:
        used = {md5 for entry in self.manifest.cases for md5 in (entry.hash, entry.evidence)}
        objects = {md5: content.decode() for md5, content in self.objects.items() if md5 in used}
        return orjson.dumps(
            {
                "format": 1,
                "manifest": self.manifest.to_bytes().decode(),
                "objects": objects,
                "leaky": [],  # format 1 has the key
                "is_held": self.is_held,
            }
        )

    @classmethod
    def parse(cls, content: bytes | str, place: str) -> "Draft":
        stored = orjson.loads(content)
        objects = {md5: text.encode() for md5, text in stored["objects"].items()}
        return cls(Manifest.parse(stored["manifest"], place), objects, stored["is_held"])
