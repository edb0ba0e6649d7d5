"""Noticing that one sender stands for many people, as a list or a form that hides its writers does."""

from collections import Counter
from collections.abc import Iterable

SAMPLE, FEWEST_TICKETS, SHARE = 2000, 20, 1 / 3


def notes(customers: Iterable[str | None]) -> list[str]:
    """From each ticket's customer. The sender is not spelt out, since it may be a person."""
    counts = Counter(customers)
    most = max((count for customer, count in counts.items() if customer), default=0)
    if most < FEWEST_TICKETS or most < SHARE * counts.total():
        return []
    return [
        f"One sender is the customer of {most / counts.total():.0%} of the tickets. If it is a list or a form that "
        "hides its writers, they count as one person, and answers sent through it count as the customer's. In a "
        "table, map `customer.id` or `customer.email` to the real writer's column. For mail, export it with the real "
        "senders, or leave those mails out of the source."
    ]
