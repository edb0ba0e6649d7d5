"""Guessing the company's own mail domains and name from its tickets."""

import re
from collections import Counter

from goldcase.redaction.vocabulary import MAILBOX
from goldcase.schemas.ticket import Ticket
from goldcase.text import addresses

_PUBLIC_PROVIDER = re.compile(
    r"(?:gmail|googlemail|yahoo|hotmail|outlook|live|aol|icloud|gmx|proton\w*|googlegroups)\."
)


def likely_domains(tickets: list[Ticket], *, roles_are_known: bool) -> list[str]:
    """The domains of the shared mailboxes that most requests are sent to, and those that most agents write from."""
    import tldextract

    split = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    counts, addressed = Counter[str](), 0
    for ticket in tickets:
        first = {message["role"]: message for message in reversed(ticket["messages"])}
        asked = addresses.find(" ".join(first["customer"].get("to", []))) if "customer" in first else []
        answered = first["agent"].get("from", "") if roles_are_known and "agent" in first else ""
        # A request sent to a person says nothing: their domain need not be the company's.
        hosts = {to.host for to in asked if MAILBOX.intersection(re.split(r"[._+-]", to.local))}
        hosts |= {sender.host for sender in addresses.find(answered)}
        counts.update({split(host).top_domain_under_public_suffix or ".".join(host.split(".")[-2:]) for host in hosts})
        addressed += bool(asked or hosts)
    return [
        domain
        for domain, count in counts.most_common(3)
        if count >= max(1, 0.25 * addressed) and not _PUBLIC_PROVIDER.match(domain)
    ]


def is_distinctive(domain: str) -> bool:
    """A domain that is a first name must not keep customers' names from being redacted."""
    from faker.providers.person.en import Provider

    label = domain.split(".")[0]
    return len(label) > 3 and label.title() not in {*Provider.first_names, *Provider.last_names, "Example"}
