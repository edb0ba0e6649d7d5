"""Checking short texts that are shared outside a case: intents, state values and what labellers write."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from goldcase.redaction.house_rules import HouseRules
from goldcase.redaction.pipeline import redact
from goldcase.schemas.ticket import Ticket
from goldcase.schemas.tokens import TOKEN

SHARED_BY = 5


def clean_categories(examples: Mapping[str, tuple[Ticket, int]], rules: HouseRules) -> dict[str, str]:
    """Each category's name without personal data, judged beside a ticket that has it. Tokens lose their numbers.

    `examples` also gives how many tickets have each. Those that many have are never merged into one.
    """
    shared = sorted(name for name, (_, count) in examples.items() if count >= SHARED_BY)
    carriers: list[Ticket] = [
        {
            "id": "",
            "created_at": "",
            "customer": ticket.get("customer", {}),
            # What many tickets share does not come from one ticket's text.
            "messages": [
                {**message, "body": message["body"][:1000] if count < SHARED_BY else ""}
                for message in ticket["messages"][:2]
            ],
            "tags": [name],
        }
        for name, (ticket, count) in examples.items()
    ]
    cleaned = {
        name: TOKEN.sub(r"[\g<entity>]", result.ticket["tags"][0])
        for name, result in zip(examples, redact(carriers, _without_the_download(rules)), strict=True)
    }
    seen = Counter[str]()
    for name in shared:
        seen[cleaned[name]] += 1
        if (count := seen[cleaned[name]]) > 1:
            cleaned[name] += f" ({count})"
    return cleaned


def personal_data_in(documents: Sequence[Any], rules: HouseRules) -> list[list[tuple[str, str]]]:
    """For each JSON value, the type and value of all that would be redacted in it."""
    carriers: list[Ticket] = [
        {"id": "", "created_at": "", "messages": [], "fixtures": {"": value}} for value in documents
    ]
    results = redact(carriers, _without_the_download(rules))
    # A labeller is stopped only by a name that is more likely than not.
    likely = ([span for span in one.known if span.entity_type != "WITHHELD" and span.score >= 0.5] for one in results)
    return [[(span.entity_type, span.value) for span in spans] for spans in likely]


def _without_the_download(rules: HouseRules) -> HouseRules:
    """Privacy Filter needs sentences to read, and a labeller's machine should not need 3 GB of it."""
    return replace(rules, invented=True)
