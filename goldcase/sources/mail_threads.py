"""Threading mails into tickets, and telling the customer from the people who answer."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache

from goldcase.schemas.settings import Company
from goldcase.schemas.ticket import JsonObject
from goldcase.sources.mail import Mail
from goldcase.sources.normalise import party

SAME_SUBJECT_WITHIN = timedelta(days=30)

_PREFIXES = re.compile(
    r"(?i)^(?:\s*(?:\[[^\]]{0,40}\]|(?:re|aw|sv|antw|res|r|fwd?|wg|tr|rv|external|ext|回复|答复)\s?(?:\[\d+\])?[:：]))+\s*"
)
_REPLY = re.compile(r"(?i)(?:^|[\s\]:])(?:re|aw|sv|antw|res|回复|答复)\s?(?:\[\d+\])?[:：]")


def thread(mails: list[Mail]) -> list[list[Mail]]:
    """Mails that refer to one another, oldest first. A reply that lost its references joins by subject."""
    root: dict[str, str] = {}

    def find(key: str) -> str:
        while root.setdefault(key, key) != key:
            root[key] = root[root[key]]
            key = root[key]
        return key

    mails = sorted(mails, key=lambda mail: (mail.sent_at, mail.id))
    latest: dict[str, Mail] = {}
    for mail in mails:
        topic = _PREFIXES.sub("", mail.subject).lower()
        related = list(mail.parents)
        earlier = latest.get(topic)
        if not related and topic and earlier and _is_reply(mail) and _continues(mail, earlier):
            related = [earlier.id]
        for key in related:
            root[find(key)] = find(mail.id)
        latest[topic] = mail
    threads = defaultdict(list)
    for mail in mails:
        threads[find(mail.id)].append(mail)
    return list(threads.values())


def _is_reply(mail: Mail) -> bool:
    prefixes = _PREFIXES.match(mail.subject)
    return bool(prefixes and _REPLY.search(prefixes[0]))


def _continues(mail: Mail, earlier: Mail) -> bool:
    """Two customers may both write `Refund`, so the subject alone is not enough."""
    recent = datetime.fromisoformat(mail.sent_at) - datetime.fromisoformat(earlier.sent_at) < SAME_SUBJECT_WITHIN
    addressed = earlier.address in _recipients(mail) or mail.address in _recipients(earlier)
    same_list = mail.subject.startswith(("[", "Re: [")) and len(mail.subject) > 30
    return recent and (addressed or same_list or mail.address == earlier.address)


def _recipients(mail: Mail) -> set[str]:
    return {address for _, address in (*mail.to, *mail.cc)}


def tickets(threads: list[list[Mail]], company: Company) -> Iterator[tuple[JsonObject, str]]:
    """Each thread as a loose ticket, with the reason why it is no request, if it isn't."""
    staff = {address.lower() for address in company.staff}
    present = {mail.id for mails in threads for mail in mails}
    owns = cache(company.owns)

    def is_staff(mail: Mail) -> bool:
        return mail.address in staff or owns(mail.address.rpartition("@")[2])

    for mails in threads:
        first = mails[0]
        on_list = any(mail.group for mail in mails) or not company.domains
        customers = {first.address or first.name}
        customers |= {address for address in _recipients(first) if address != first.group and not on_list}
        messages = []
        for mail in mails:
            # On a public list, whoever else writes is answering. In a mailbox, anyone who is not staff is asking.
            asks = not is_staff(mail) and (
                not on_list or (mail.address or mail.name) in customers or (bool(mail.name) and mail.name == first.name)
            )
            among_staff = (
                is_staff(mail)
                and not on_list
                and bool(_recipients(mail))
                and all(owns(to.rpartition("@")[2]) for to in _recipients(mail))
            )
            messages.append(
                {
                    "role": "customer" if asks else "note" if among_staff else "agent",
                    "sent_at": mail.sent_at,
                    "from": party({"name": mail.name, "email": mail.address}),
                    "to": [party({"name": name, "email": address}) for name, address in mail.to],
                    "cc": [party({"name": name, "email": address}) for name, address in mail.cc],
                    "body": mail.body,
                    "attachments": mail.attachments,
                }
            )
        midway = _is_reply(first) or (
            any(parent not in present for parent in first.parents)
            and not re.search(r"(?i)\b(?:fwd?|wg|tr|rv):", first.subject)
        )
        reason = "thread starts mid-way" if midway else "thread starts with staff" if is_staff(first) else ""
        ticket = {
            "id": first.id,
            "created_at": first.sent_at,
            "thread": first.parents[0] if first.parents else first.id,
            "subject": first.subject,
            "customer": {"name": first.name, "email": first.address},
            "tags": first.tags,
            "messages": messages,
        }
        yield ticket, reason
