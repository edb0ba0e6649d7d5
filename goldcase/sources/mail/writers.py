"""Who really wrote a mail, and whether they are staff."""

import re
from collections import Counter
from typing import NamedTuple

import polars as pl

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
        self._company, self._listed = company, {address.lower() for address in company.staff}
        self._hosts = {"exchange.invalid": True}

    def __contains__(self, address: str) -> bool:
        host = address.rpartition("@")[2]
        if host not in self._hosts:
            self._hosts[host] = self._company.owns(host)
        return self._hosts[host] or address in self._listed


def credit_form_writer(mail: Mail, staff: Staff, *, answers_many: bool) -> None:
    """A contact form sends from the company's or a service's address. Put the person who filled it in there."""
    if mail.parents:
        return
    recipients = mail.recipients
    is_machine = _MACHINE.search(mail.address.partition("@")[0]) or mail.address in recipients
    if mail.address in staff:
        # A colleague's own mail stays theirs, whatever its Reply-To.
        is_form = is_machine or is_shared_mailbox(mail.address)
    else:
        is_form = is_machine or answers_many or mail.reply_to[0] not in ("", mail.name)
    if is_form and all(to in staff or is_shared_mailbox(to) for to in recipients) and (writer := _writer(mail, staff)):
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


class Answers(NamedTuple):
    threads: Counter[str]
    """How many each group has."""
    by_outsiders: pl.DataFrame
    """Who answered whom on which group, as hashes."""


def answers_in(threads: list[list[Mail]], staff: Staff) -> Answers:
    sizes, found = Counter[str](), []
    for first, *later in threads:
        helpers = {mail.address for mail in later if mail.address not in staff and mail.address != first.address}
        for group in {mail.group for mail in (first, *later) if mail.group}:
            sizes[group] += 1
            found += [(group, helper, first.address) for helper in helpers]
    frame = pl.DataFrame(found, dict.fromkeys(("group", "helper", "asker"), pl.String), orient="row")
    return Answers(sizes, frame.with_columns(pl.col("group").cast(pl.Categorical), pl.col("helper", "asker").hash()))


def public_lists(shares: list[Answers]) -> set[str]:
    """The groups on which outsiders answer one another. Any other group is the company's shared inbox."""
    if not shares:
        return set()
    sizes = Counter[str]()
    for share in shares:
        sizes.update(share.threads)
    helped = pl.concat(share.by_outsiders for share in shares).unique().group_by("group", "helper").len()
    answers = helped.filter(pl.col("len") > 1).group_by("group").agg(pl.sum("len"))
    return {group for group, count in answers.iter_rows() if count >= PUBLIC_SHARE * sizes[group]}
