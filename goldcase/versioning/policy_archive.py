"""Today's policy, and the earlier texts that labels were made under."""

import re
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from goldcase import files
from goldcase.errors import BadInput
from goldcase.policy import clauses
from goldcase.policy.changes import Changes
from goldcase.policy.clauses import Policy
from goldcase.schemas.manifest import Manifest, PolicyPairing
from goldcase.schemas.settings import Settings
from goldcase.versioning.git import Git

POLICIES = "labels/policies"


class PolicyArchive:
    def __init__(self, git: Git, path: str) -> None:
        self._git, self._root, self._path = git, git.folder, path

    def current(self) -> Policy | None:
        """A new workspace may have no policy. Any other path than the default must lead to one."""
        found = clauses.read(self._root / self._path) if self._path else None
        if found is None and self._path not in ("", Settings().policy.path):
            raise self.not_found()
        return found

    def not_found(self) -> BadInput:
        return BadInput(
            f'There is no policy at `{self._path}`. Correct `policy.path` in goldcase.yaml, or set it to "" if the '
            "sets are to have none."
        )

    def remember(self, current: Policy | None) -> None:
        """Keep the policy's text, so that a later change can be compared with what a labeller saw."""
        if current and not (path := self._root / POLICIES / f"{current.edition}.json").exists():
            files.write(path, files.pretty_json(current.model_dump()))

    def edition(self, edition: str | None, revision: str = "HEAD") -> Policy | None:
        path = f"{POLICIES}/{edition}.json"
        if not edition or not re.fullmatch(r"[\w-]+", edition):
            return None
        content = (self._root / path).read_bytes() if (self._root / path).exists() else self._git.read(revision, path)
        return Policy.model_validate_json(content) if content else None

    def paired(self, manifest: Manifest, revision: str = "HEAD") -> Policy | None:
        return self.edition(manifest.policy.edition, revision) if manifest.policy else None

    def editions(self) -> list[Policy]:
        """The policy texts that `remember` kept, and no other file that lies among them."""
        found = []
        for file in sorted((self._root / POLICIES).glob("*.json")):
            with suppress(ValidationError):
                if (kept := Policy.model_validate_json(file.read_bytes())).edition == file.stem:
                    found.append(kept)
        return found

    def edition_order(self) -> dict[str, int]:
        """For each committed policy text, a number that is higher the later it came."""
        return {Path(path).stem: number for path, number in self._git.order_of_arrival(POLICIES).items()}

    def differs(self, paired: PolicyPairing | None, current: Policy | PolicyPairing | None) -> bool:
        """Two clauses that swap their values leave the version as it was, so editions are compared too."""
        if not (paired and current):
            return bool(paired or current)
        if paired.version != current.version or paired.edition == current.edition:
            return paired.version != current.version
        text = current if isinstance(current, Policy) else self.edition(current.edition)
        return bool(Changes(self.edition(paired.edition), text).all)
