"""What a subject line says about a mail's place in its thread."""

import re

_PREFIXES = re.compile(
    r"(?i)^(?:\s*(?:\[[^\]]{0,40}\]|(?:re|aw|sv|antw|res|r|fwd?|wg|tr|rv|external|ext|回复|答复)\s?(?:\[\d+\])?[:：]))+\s*"
)
_REPLY = re.compile(r"(?i)(?:^|[\s\]:])(?:re|aw|sv|antw|res|回复|答复)\s?(?:\[\d+\])?[:：]")
PREFIXES, REPLY = _PREFIXES.pattern, _REPLY.pattern
"""They have no look-around, so polars can use them too."""
_FORWARD = re.compile(r"(?i)\b(?:fwd?|wg|tr|rv):")


def topic(subject: str) -> str:
    """What the subjects of a thread have in common."""
    prefixes = _PREFIXES.match(subject)
    return (subject[prefixes.end() :] if prefixes else subject).lower()


def is_reply(subject: str) -> bool:
    prefixes = _PREFIXES.match(subject)
    return bool(prefixes and _REPLY.search(prefixes[0]))


def is_forward(subject: str) -> bool:
    return bool(_FORWARD.search(subject))
