"""A thread of mails as a ticket, with the customer told from the people who answer."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from operator import attrgetter
from typing import Any

from goldcase.schemas.ticket import AUTOMATIC, READ_RECEIPT, JsonObject, Role
from goldcase.sources.dates import DateReader
from goldcase.sources.mail.message import Mail
from goldcase.sources.mail.writers import Staff
from goldcase.sources.normalise import Unusable, named, normalise
from goldcase.sources.skips import STARTS_WITH_STAFF, Item, Skipped
from goldcase.text import subjects

SAME_SUBJECT_WITHIN = timedelta(days=30)
AGE = attrgetter("sent_at", "id")


def continues(mail: Mail, earlier: Mail) -> bool:
    """For a reply that lost its references. Two customers may both write `Refund`, so the subject is not enough."""
    recent = datetime.fromisoformat(mail.sent_at) - datetime.fromisoformat(earlier.sent_at) < SAME_SUBJECT_WITHIN
    addressed = earlier.address in mail.recipients or mail.address in earlier.recipients
    same_list = mail.subject.startswith(("[", "Re: [")) and len(mail.subject) > 30
    return recent and (addressed or same_list or mail.address == earlier.address)


def ticket(mails: list[Mail], staff: Staff, public: frozenset[str], dates: DateReader) -> Iterator[Item]:
    """The thread as a ticket, after the mails that are left out of it. `public` names the public lists."""
    first, messages, automatic = mails[0], [], []
    on_list = not staff.is_known or (public and any(mail.group in public for mail in mails))
    for mail in mails:
        role = _role_on_list(mail, first, staff) if on_list else _role_in_mailbox(mail, staff)
        if mail is not first and ("bounce" in mail.tags or ("auto-reply" in mail.tags and role != "customer")):
            yield Skipped(mail.file, mail.line, "an automatic reply or bounce within a thread")
            if READ_RECEIPT in mail.tags:
                continue
            if "bounce" in mail.tags:
                automatic.append({"role": "note", "sent_at": mail.sent_at, "body": ""})
            elif role == "agent":
                automatic.append(_message(mail, role))
        else:
            messages.append(_message(mail, role))
    lacks_parents = first.parents and not {mail.id for mail in mails}.issuperset(first.parents)
    midway = subjects.is_reply(first.subject) or (lacks_parents and not subjects.is_forward(first.subject))
    reason = "thread starts mid-way" if midway else STARTS_WITH_STAFF if first.address in staff else ""
    loose = {
        "id": first.id,
        "created_at": first.sent_at,
        "thread": first.parents[0] if first.parents else first.id,
        "subject": first.subject,
        "customer": {"name": first.name, "email": first.address},
        "tags": first.tags,
        "messages": messages,
    }
    try:
        found: Any = normalise(loose, dates)
        if automatic:
            found[AUTOMATIC] = normalise(loose | {"messages": automatic}, dates)["messages"]
        yield found, reason
    except Unusable as error:
        yield Skipped(first.file, first.line, str(error))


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
        "from": named(mail.name, mail.address),
        "to": [named(name, address) for name, address in mail.to],
        "cc": [named(name, address) for name, address in mail.cc],
        "body": mail.body,
        "attachments": mail.attachments,
    }
