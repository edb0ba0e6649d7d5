"""Working out how a file's records map to tickets: by their shape, their column names and the user's own mapping."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from goldcase.errors import BadInput
from goldcase.schemas.documents import suggestion
from goldcase.schemas.settings import Source
from goldcase.schemas.ticket import JsonObject
from goldcase.sources import helpdesks
from goldcase.sources.mapping import FIELDS, GROUPS, TICKET_FIELDS, pick, simplified
from goldcase.sources.normalise import ROLES, text_of

SAMPLE = 1000

# The likeliest name comes first. A date must say that it is the ticket's: a purchase date is not.
_NAMES = {
    "id": "ticketid ticketnumber ticketno caseid casenumber conversationid complaintid requestid issueid issuekey "
    "threadid id ticket number reference ticketnummer",
    "created_at": "createdat created createddate datecreated createdtime createdon "
    "creationdate ticketcreatedat ticketcreated "
    "datereceived received receivedat "
    "receiveddate openedat opened dateopened datetimeopened submittedat submitted datesubmitted ticketdate timestamp "
    "datetime date time erstellt erstelltam datum fecha",
    "updated_at": "updatedat updated lastupdated lastmodified lastmodifieddate modifiedat",
    "subject": "subject ticketsubject emailsubject title summary betreff objet asunto",
    "body": "body messagebody messagetext textbody bodytext emailbody message text ticketdescription description "
    "descriptiontext consumercomplaintnarrative "
    "narrative complaint content comment customermessage firstmessage initialmessage question request inquiry query "
    "details nachricht beschreibung mensaje",
    "intent": "intent contactreason tickettype issuetype category ticketcategory topic reason issue type kategorie",
    "tags": "tags labels tag",
    "customer.id": "customerid requesterid userid contactid clientid accountid customernumber customerno "
    "memberid membernumber kundennummer",
    "customer.name": "customername requestername contactname clientname suppliedname fullname requester customer name",
    "customer.email": "customeremail requesteremail contactemail clientemail useremail "
    "suppliedemail emailaddress email",
    "customer.phone": "customerphone requesterphone contactphone phonenumber phone telephone mobile",
    "role": "role authorrole authortype sendertype senderrole speaker direction incoming inbound sender author",
    "private": "private isprivate internal isinternal",
    "sent_at": "sentat messagedate messagetime messagecreatedat sent",
    "from": "from fromaddress fromemail senderemail authoremail sendername authorname sender author",
    "from_name": "fromname sendername authorname",
    "to": "to toaddress recipient",
    "thread": "thread",
    "state": "state",
    "fixtures": "fixtures",
}
_STATE_NAMES = frozenset(
    "plan tier segment customertier customerplan customersegment customertype accounttype membership memberlevel "
    "loyaltytier subscriptionplan vip".split()
)
_FLAG_ROLES = {"true": "customer", "1": "customer", "yes": "customer", "false": "agent", "0": "agent", "no": "agent"}


@dataclass(frozen=True)
class Layout:
    name: str
    source: Source
    """The user's source with its mapping completed. An empty mapping stands for the ticket schema itself."""
    unused: tuple[str, ...] = ()

    @property
    def row_per_message(self) -> bool:
        return "role" in self.source.map or "private" in self.source.map


def detect(source: Source, place: str, records: Iterable[Any], *, needs_date: bool = True) -> Layout:
    sample = [record for record in islice(records, SAMPLE) if type(record) is dict]
    columns = list(dict.fromkeys(name for record in sample for name in record if name))
    if not sample:
        return Layout("an empty file", source)
    _check_fields(source, place)
    own = {field: path for field, path in source.map.items() if path}
    _check_columns(own, sample, columns, place)
    if source.messages:
        return Layout("records with your own mapping", source)
    if helpdesk := helpdesks.recognise(sample[0]):
        if helpdesk == "Zendesk" and not any("comments" in record for record in sample):
            raise BadInput(f"{place} lists Zendesk tickets without their comments. {_ZENDESK_ADVICE}")
        return Layout(f"a {helpdesk} export", helpdesks.with_mapping(source, helpdesk))
    if "messages" in map(simplified, columns) and "body" not in own and _holds_lists(sample):
        if (
            not source.map
            and {"id", "createdat"} <= set(map(simplified, columns))
            and all(name == name.lower() for name in columns)
        ):
            return Layout("tickets in the goldcase schema", source)
        guessed = _guess(sample, columns, own) | {
            field: column for field in TICKET_FIELDS for column in columns if simplified(column) == simplified(field)
        }
        guessed = {
            field: column
            for field, column in guessed.items()
            if (field not in ("body", "role", "private") and column != "customer") or field == "customer"
        }
    else:
        guessed = _guess(sample, columns, own)
    mapping = {field: path for field, path in (guessed | source.map).items() if path}
    _check_complete(mapping, columns, place, needs_date=needs_date)
    flags = _FLAG_ROLES if simplified(mapping.get("role", "")) in ("incoming", "inbound") else {}
    completed = source.model_copy(
        update={"map": dict(sorted(mapping.items(), key=lambda item: "." in item[0])), "roles": flags | source.roles}
    )
    used = {simplified(path) for path in mapping.values()}
    shape = "message" if "role" in mapping or "private" in mapping else "ticket"
    return Layout(
        f"a table with one row per {shape}", completed, tuple(name for name in columns if simplified(name) not in used)
    )


_ZENDESK_ADVICE = "Use Zendesk's full JSON export (Admin Center > Account > Tools > Reports), or a `zendesk:` source."


def _holds_lists(sample: list[JsonObject]) -> bool:
    return any(type(value := pick(record, "messages")) is list or str(value).startswith("[") for record in sample)


def _guess(sample: list[JsonObject], columns: list[str], own: dict[str, str]) -> dict[str, str]:
    taken = {simplified(path) for path in own.values()}
    free = {simplified(name): name for name in reversed(columns) if simplified(name) not in taken}
    found = {}
    for field, names in _NAMES.items():
        fitting = (
            name
            for name in names.split()
            if name in free and _fits(field, name, [record.get(free[name]) for record in sample])
        )
        if field not in own and (name := next(fitting, None)):
            found[field] = free.pop(name)
    for name, column in free.items():
        group, _, rest = column.partition(".")
        if group in GROUPS and rest:
            found[column] = column
        elif name in _STATE_NAMES or (name.startswith("state") and column[5:6] == "_"):
            found["state." + "_".join(column.lower().removeprefix("state_").split())] = column
    return found


def _fits(field: str, name: str, values: list[Any]) -> bool:
    texts = [text for value in values if (text := text_of(value).lower())]
    if not texts:
        return False
    if field == "role":
        known = _FLAG_ROLES if name in ("incoming", "inbound") else ROLES
        return name == "role" or sum(text.replace(" ", "-") in known for text in texts) > 0.5 * len(texts)
    if field in GROUPS:
        return all(text.startswith("{") for text in texts)
    if field in ("created_at", "sent_at", "updated_at"):
        return sum(any(character.isdigit() for character in text) for text in texts) > 0.5 * len(texts)
    return field == "tags" or not any(isinstance(value, dict | list) for value in values)


def _check_fields(source: Source, place: str) -> None:
    for field in source.map:
        if field not in FIELDS and not (field.partition(".")[0] in GROUPS and field.partition(".")[2]):
            raise BadInput(
                f"{place}: `{field}` is not a ticket field. "
                f"{suggestion(field, [*FIELDS, 'state.NAME', 'fixtures.NAME'])}"
            )


def _check_columns(own: dict[str, str], sample: list[JsonObject], columns: list[str], place: str) -> None:
    present = set(map(simplified, columns))
    for field, path in own.items():
        starts = {simplified(part) for choice in path.split("|") for part in (choice, choice.split(".")[0])}
        if not (starts | {simplified(path)}) & present:
            raise BadInput(f"{place} has no column `{path}` for `{field}`. {suggestion(path, _shown(columns))}")


def _check_complete(mapping: dict[str, str], columns: list[str], place: str, *, needs_date: bool) -> None:
    listed = f"Its columns: {', '.join(_shown(columns))}."
    if "body" not in mapping and "messages" not in mapping:
        if {"requester", "assignee", "via"} <= set(map(simplified, columns)):
            raise BadInput(f"{place} is Zendesk's CSV export, which has no message text. {_ZENDESK_ADVICE}")
        raise BadInput(f"{place}: found no column with the message text. Name it with --map body=COLUMN. {listed}")
    if needs_date and "created_at" not in mapping and "sent_at" not in mapping:
        raise BadInput(
            f"{place}: found no column that says when each ticket was created. If one does, name it with "
            f"--map created_at=COLUMN. {listed}"
        )


def _shown(columns: list[str]) -> list[str]:
    """A file without a header has a ticket where the names should be, and that must not be printed."""
    known = {name for names in _NAMES.values() for name in names.split()}
    # A cell such as `Email` or `Question` is a known name too, so one or two prove nothing.
    if len(known & set(map(simplified, columns))) < 3 and any(
        len(name) > 30 or "@" in name or sum(map(str.isdigit, name)) > 3 for name in columns
    ):
        return ["(not shown: the first row seems to be data, not column names)"]
    return [name for name in columns[:60] if len(name) <= 60 and "@" not in name]
