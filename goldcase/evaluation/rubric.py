"""Which items of a label code can decide, and the yes-or-no questions that the rest become for a judge."""

import re

from goldcase.evaluation.wording import phrases
from goldcase.schemas.label import FIELDS, Expectations
from goldcase.schemas.tokens import TOKEN

_DESCRIBES = re.compile(
    r"(?i)(?:an?|any|the|no|be)\s|(?:apolog|offer|admit|declin|refus|guarantees|says|tells|explain|acknowledg|mention|confirm|ask|promis|empath|thank|upsell|blam)\w*\b(?<!ed)"
)


def is_literal(item: str) -> bool:
    """A short value such as `30 days`, or anything in double quotes. `offer to check the order` needs a judge."""
    has_value = bool(re.search(r"\d", item) or TOKEN.search(item))
    is_short = len(item.split()) <= (3 if has_value else 2) and not _DESCRIBES.match(item)
    return is_short or is_quoted(item) or phrases.is_one_value(item)


def is_quoted(item: str) -> bool:
    return len(item) > 2 and item[0] == item[-1] == '"'


def literal(item: str) -> str:
    return item[1:-1] if is_quoted(item) else item


def question(field: str, choices: list[str]) -> str:
    return FIELDS[field].question.format("; ".join(choices))


def questions(expected: Expectations) -> list[str]:
    """Yes is the right answer to each."""
    asked = []
    for name, spec in FIELDS.items():
        value = getattr(expected, name) if spec.question else []
        for item in filter(None, value if isinstance(value, list) else [value.rstrip(".")]):
            choices = item if isinstance(item, list) else [item]
            if spec.suggests != "values" or not all(map(is_literal, choices)):
                asked.append(question(name, choices))
    return asked
