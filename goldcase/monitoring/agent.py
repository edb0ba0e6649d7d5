"""Telling the agent's messages from people's, by their sender."""

import re
from collections.abc import Iterable
from functools import lru_cache

from goldcase.errors import BadInput
from goldcase.schemas.tools import ESCALATE
from goldcase.text import addresses


class Agent:
    """It is known by addresses or, where an export has none or people share its address, by names."""

    def __init__(self, given: Iterable[str], handover_tools: Iterable[str] = ()) -> None:
        self.handover_tools = {ESCALATE, *handover_tools}
        self._known: set[str] = set()
        for text in given:
            if not text.strip():
                raise BadInput("--agent is empty. Give the address that the agent writes from, or its name.")
            self._known.update([one.value for one in addresses.find(text)] or [_name(text)])
        self.wrote = lru_cache(maxsize=10_000)(self._wrote)

    def __bool__(self) -> bool:
        return bool(self._known)

    def _wrote(self, sender: str) -> bool:
        address, name = identity(sender), _name(sender)
        return not self._known.isdisjoint((address, re.sub(r"\+[^@]*@", "@", address), "" if "@" in name else name))


@lru_cache(maxsize=10_000)
def identity(sender: str) -> str:
    """The last address counts, since a display name may hold another."""
    found = addresses.find(sender)
    return found[-1].value if found else _name(sender)


def _name(sender: str) -> str:
    return " ".join(sender.partition("<")[0].strip(" \"'").casefold().split())
