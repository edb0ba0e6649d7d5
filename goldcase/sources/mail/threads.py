"""Threading mails into tickets, and telling the customer from the people who answer."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from goldcase.schemas.ticket import JsonObject, Role
from goldcase.sources.mail.message import Mail
from goldcase.sources.mail.writers import Staff, public_lists
from goldcase.sources.normalise import party
from goldcase.sources.skips import STARTS_WITH_STAFF, Skipped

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
    addressed = earlier.address in mail.recipients or mail.address in earlier.recipients
    same_list = mail.subject.startswith(("[", "Re: [")) and len(mail.subject) > 30
    return recent and (addressed or same_list or mail.address == earlier.address)


def tickets(threads: list[list[Mail]], staff: Staff) -> Iterator[tuple[JsonObject, str] | Skipped]:
    """Each thread as a loose ticket, with the reason why it is no request, if it isn't."""
    present, public = {mail.id for mails in threads for mail in mails}, public_lists(threads, staff)
    for mails in threads:
        first, messages = mails[0], []
        on_list = not staff.is_known or any(mail.group in public for mail in mails)
        for mail in mails:
            role = _role_on_list(mail, first, staff) if on_list else _role_in_mailbox(mail, staff)
            if mail is not first and ("bounce" in mail.tags or ("auto-reply" in mail.tags and role != "customer")):
                yield Skipped(*mail.place, "an automatic reply or bounce within a thread")
            else:
                messages.append(_message(mail, role))
        midway = _is_reply(first) or (
            any(parent not in present for parent in first.parents)
            and not re.search(r"(?i)\b(?:fwd?|wg|tr|rv):", first.subject)
        )
        reason = "thread starts mid-way" if midway else STARTS_WITH_STAFF if first.address in staff else ""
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


def _role_on_list(mail: Mail, first: Mail, staff: Staff) -> Role:
    """Whoever else writes is answering."""
    is_starter = (mail.address and mail.address == first.address) or (mail.name and mail.name == first.name)
    return "customer" if is_starter and mail.address not in staff else "agent"


def _role_in_mailbox(mail: Mail, staff: Staff) -> Role:
    """Anyone who is not staff is asking. What staff send to no outsider is a note."""
    if mail.address not in staff:
        return "customer"
    return "agent" if any(to not in staff and to != mail.group for to in mail.recipients) else "note"


def _message(mail: Mail, role: Role) -> JsonObject:
    return {
        "role": role,
        "sent_at": mail.sent_at,
        "from": party({"name": mail.name, "email": mail.address}),
        "to": [party({"name": name, "email": address}) for name, address in mail.to],
        "cc": [party({"name": name, "email": address}) for name, address in mail.cc],
        "body": mail.body,
        "attachments": mail.attachments,
    }
