"""Guessing the company's own mail domains and name from its tickets."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from goldcase.redaction.languages import cues_of
from goldcase.schemas.ticket import Ticket
from goldcase.text import addresses

_NO_COMPANY = re.compile(
    r"(?:gmail|googlemail|yahoo|hotmail|outlook|live|aol|icloud|gmx|proton\w*|googlegroups|exchange"
    # A helpdesk's bots and relays write from the vendor's domain.
    r"|intercom(?:-mail)?|zendesk|freshdesk|helpscout(?:app)?|gorgias|front(?:app)?|hubspot|hs-inbox|salesforce"
    r"|atlassian|service-now)\."
)


@lru_cache(maxsize=2000)
def is_shared_mailbox(address: str) -> bool:
    return bool(cues_of().teams.intersection(re.split(r"[._+-]", address.partition("@")[0])))


def likely_domains(tickets: list[Ticket], *, roles_are_known: bool) -> list[str]:
    """The domains of the shared mailboxes that most requests are sent to, and those that most agents write from."""
    per_ticket = []
    for ticket in tickets:
        request = next((message for message in ticket["messages"] if message["role"] == "customer"), None)
        asked = addresses.find(" ".join(request.get("to", []))) if request else []
        answered = [message.get("from", "") for message in ticket["messages"] if message["role"] == "agent"]
        # A request sent to a person says nothing: their domain need not be the company's.
        hosts = {to.host for to in asked if is_shared_mailbox(to.value)}
        hosts |= {sender.host for sender in addresses.find(" ".join(answered))} if roles_are_known else set()
        if asked or hosts:
            per_ticket.append(hosts)
    return inbox_domains([(hosts, 1) for hosts in per_ticket])


def inbox_hosts(recipients: Iterable[str]) -> set[str]:
    return {to.rpartition("@")[2] for to in recipients if "@" in to and is_shared_mailbox(to)}


def inbox_domains(counted: list[tuple[set[str], int]]) -> list[str]:
    """The domains that many tickets have. Each set of hosts comes with its number of tickets."""
    import tldextract

    split = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    domains = {
        host: split(host).top_domain_under_public_suffix or ".".join(host.split(".")[-2:])
        for host in {host for hosts, _ in counted for host in hosts}
    }
    counts, total = Counter[str](), sum(count for _, count in counted)
    for hosts, count in counted:
        counts.update(dict.fromkeys(sorted({domains[host] for host in hosts}), count))
    return [
        domain for domain, count in counts.most_common() if count >= 0.25 * total and not _NO_COMPANY.match(domain)
    ][:3]


def is_distinctive(domain: str) -> bool:
    """A domain that is a first name must not keep customers' names from being redacted."""
    from faker.providers.person.en import Provider

    label = domain.split(".")[0]
    return len(label) > 3 and label.title() not in {*Provider.first_names, *Provider.last_names, "Example"}
