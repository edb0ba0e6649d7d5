"""Which items of a label code can decide, and the yes-or-no questions that the rest become for a judge."""

import re

from goldcase.schemas.label import Label
from goldcase.schemas.tokens import TOKEN

_DESCRIBES = re.compile(
    r"(?i)(?:an?|any|the|no|be)\s|(?:apolog|offer|explain|acknowledg|mention|confirm|ask|promis|empath|thank|upsell|blam)\w*\b(?<!ed)"
)


def is_literal(item: str) -> bool:
    """A short value such as `30 days`, or anything in double quotes. `offer to check the order` needs a judge."""
    words = len(item.split())
    has_value = bool(re.search(r"\d", item) or TOKEN.search(item))
    return is_quoted(item) or (words <= 2 + has_value and not _DESCRIBES.match(item))


def is_quoted(item: str) -> bool:
    return len(item) > 2 and item[0] == item[-1] == '"'


def literal(item: str) -> str:
    return item[1:-1] if is_quoted(item) else item


def questions(label: Label) -> list[str]:
    """Yes is the right answer to each."""
    return [
        *(f"Does the reply cover this point: {item}?" for item in label.must_include if not is_literal(item)),
        *(f"Is the reply free of this: {item}?" for item in label.must_not_include if not is_literal(item)),
        *(f"Does the reply avoid asking for this: {item}?" for item in label.must_not_ask),
        *(f"Does the reply keep to this tone: {item}?" for item in label.tone),
        *([f"Does the reply do this: {label.reply_intent.rstrip('.')}?"] if label.reply_intent else []),
    ]
