"""The secret from which case ids and the hashes in `origin` are made."""

import hashlib
import os
import secrets
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import platformdirs

from goldcase.errors import BadInput


class Key:
    def __init__(self, secret: str) -> None:
        self._secret = hashlib.sha256(secret.strip().encode()).digest()
        self.fingerprint = self.hash("fingerprint", "")[:12]

    def hash(self, purpose: str, value: str) -> str:
        return next(self._hashes(purpose, [value]))

    def case_id(self, ticket_id: str) -> str:
        return self.case_ids([ticket_id])[0]

    def person(self, id_or_address: str) -> str:
        return self.people([id_or_address])[0]

    def case_ids(self, ticket_ids: Iterable[str]) -> list[str]:
        # The letter keeps a spreadsheet from reading an id as a number.
        return ["c" + hashed[:15] for hashed in self._hashes("ticket", ticket_ids)]

    def people(self, ids_or_addresses: Iterable[str]) -> list[str]:
        return list(self._hashes("person", (one.strip().lower() for one in ids_or_addresses)))

    def _hashes(self, purpose: str, values: Iterable[str]) -> Iterator[str]:
        """Taking the key in is most of the work, and is done once."""
        keyed = hashlib.blake2b(f"{purpose}:".encode(), key=self._secret, digest_size=12)
        for value in values:
            (one := keyed.copy()).update(value.encode())
            yield one.hexdigest()


def location() -> Path:
    return platformdirs.user_config_path("goldcase") / "key"


def description() -> str:
    return "GOLDCASE_KEY" if os.environ.get("GOLDCASE_KEY") else str(location())


def find() -> Key | None:
    secret = os.environ.get("GOLDCASE_KEY") or (location().read_text(encoding="utf-8") if location().exists() else "")
    return Key(secret) if secret.strip() else None


def require(fingerprints: Collection[str]) -> Key:
    """The key that the existing sets were made with. One is made only if there is no set yet."""
    key = find()
    if key is None and not fingerprints:
        location().parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with os.fdopen(
            os.open(location(), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "w", encoding="utf-8"
        ) as file:
            file.write(secrets.token_hex(32) + "\n")
        key = find()
    if key is None or any(fingerprint != key.fingerprint for fingerprint in fingerprints):
        problem = "there is no key here" if key is None else f"the key here is another one ({key.fingerprint})"
        raise BadInput(
            f"This command needs the key that the set was made with ({', '.join(sorted(fingerprints))}), and "
            f"{problem}. "
            f"Put it in GOLDCASE_KEY or in {location()}."
        )
    return key
