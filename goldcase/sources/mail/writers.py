"""Who really wrote a mail, and whether they are staff."""

import re
from collections import defaultdict

from goldcase.schemas.settings import Company
from goldcase.sources.company import is_shared_mailbox
from goldcase.sources.mail.message import Mail
from goldcase.text import addresses

PUBLIC_SHARE = 0.05

_MACHINE = re.compile(r"no-?_?reply|mailer|form|www|web|wordpress|notif|submission|server")


def _field(labels: str) -> re.Pattern[str]:
    return re.compile(rf"(?im)^[\W_]{{0,4}}(?:(?:your|ihre?|votre|tu|su|full) )?(?:{labels})[* ]*(?::|$)[\s*]*(.+)")


_ADDRESS_FIELD = _field(r"e-?mail(?:[ -]ad+res+e?)?|from|von|courriel|correo(?: electrónico)?")
_NAME_FIELD = _field("name|nom|nombre|from|von")
_TEXT_FIELD = _field(r"message(?: body)?|comments?|body|question|[ei]nquiry|details|nachricht|mensaje|consulta")


class Staff:
    """`is_known` is false where nothing says which domains are the company's, as in the archive of a public list."""

    def __init__(self, company: Company) -> None:
        self.is_known = bool(company.domains)
        self._company, self._answers = company, {address.lower(): True for address in company.staff}

    def __contains__(self, address: str) -> bool:
        if address not in self._answers:
            host = address.rpartition("@")[2]
            self._answers[address] = self._company.owns(host) or host == "exchange.invalid"
        return self._answers[address]


def credit_form_writers(mails: list[Mail], staff: Staff) -> None:
    """A contact form sends from the company's or a service's address. Put the person who filled it in there."""
    answered_to = defaultdict(set)
    for mail in mails:
        answered_to[mail.address].add(mail.reply_to[1])
    for mail in mails:
        if mail.parents or not all(to in staff or is_shared_mailbox(to) for to in mail.recipients):
            continue
        is_machine = _MACHINE.search(mail.address.partition("@")[0]) or mail.address in mail.recipients
        if mail.address in staff:
            # A colleague's own mail stays theirs, whatever its Reply-To.
            is_form = is_machine or is_shared_mailbox(mail.address)
        else:
            is_form = is_machine or len(answered_to[mail.address] - {""}) > 1 or mail.reply_to[0] not in ("", mail.name)
        if is_form and (writer := _writer(mail, staff)):
            mail.name, mail.address = writer


def _writer(mail: Mail, staff: Staff) -> tuple[str, str] | None:
    name, address = mail.reply_to
    if "@" not in address or address in staff or address == mail.address or address in mail.recipients:
        text = mail.body[:5000]
        stated = (one.value for line in _ADDRESS_FIELD.findall(text) for one in addresses.find(line))
        name, address = "", next((one for one in stated if one not in staff), "") if _TEXT_FIELD.search(text) else ""
    if not address or address == mail.address:
        return None
    named = _NAME_FIELD.search(mail.body[:5000])
    return name or (
        named[1].partition("<")[0].strip()[:80] if named and "@" not in named[1].partition("<")[0] else ""
    ), address


def public_lists(threads: list[list[Mail]], staff: Staff) -> set[str]:
    """The groups on which outsiders answer one another. Any other group is the company's shared inbox."""
    public, helped = set(), defaultdict[tuple[str, str], set[str]](set)
    sizes = defaultdict[str, int](int)
    for first, *later in threads:
        for group in {mail.group for mail in (first, *later) if mail.group}:
            sizes[group] += 1
            for mail in later:
                if mail.address not in staff and mail.address != first.address:
                    helped[group, mail.address].add(first.address)
        public |= {mail.group for mail in (first, *later) if mail.via_list_server or not staff.is_known}
    answers = defaultdict[str, int](int)
    for (group, _), askers in helped.items():
        answers[group] += len(askers) if len(askers) > 1 else 0
    return (public | {group for group, count in answers.items() if count >= PUBLIC_SHARE * sizes[group]}) - {""}
