"""Which column of a table holds which field, going by its name and its values."""

import re
from typing import Any

from goldcase.schemas.ticket import JsonObject
from goldcase.sources.cells import flag, id_of, pick, simplified, text_of
from goldcase.sources.mapping import GROUPS, PUBLIC_WORDS
from goldcase.sources.normalise import role_of
from goldcase.text.roles import ROLES

# The likeliest name comes first. A date must say that it is the ticket's: a purchase date is not.
NAMES = {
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
    "role": "role authorrole authortype sendertype senderrole speaker direction sender author",
    "private": "private isprivate internal isinternal isnote isinternalnote internalnote privatenote",
    "public": "public ispublic ispublished",
    "sent_at": "sentat messagedate messagetime messagecreatedat sent",
    "from": "from fromaddress fromemail senderemail authoremail sendername authorname sender author",
    "from_name": "fromname sendername authorname",
    "to": "to toaddress recipient",
    "thread": "thread",
    "state": "state",
    "fixtures": "fixtures",
    "calls": "calls",
}
_STATE_COLUMNS = frozenset(
    "plan tier segment customertier customerplan customersegment customertype accounttype membership memberlevel "
    "loyaltytier subscriptionplan vip".split()
)
_OF_A_WRITER = re.compile(r"role|speaker|author|sender")
_OF_A_THREAD = re.compile(
    r"(?:ticket|conv|conversation|chat|case|thread|session|dialog|dialogue)(?:id|no|nr|number|ref|key)?"
)
# What `true` stands for in a column of yes and no.
FLAG_COLUMNS = {
    **dict.fromkeys("incoming inbound isincoming isinbound iscustomer fromcustomer".split(), ("customer", "agent")),
    **dict.fromkeys("outgoing outbound isoutbound isagent fromagent isstaff".split(), ("agent", "customer")),
}


def guess(sample: list[JsonObject], columns: list[str], own: dict[str, str]) -> dict[str, str]:
    """A column for each field that the user's `own` mapping leaves open."""
    taken = {simplified(path) for path in own.values()}
    free = {simplified(name): name for name in reversed(columns) if simplified(name) not in taken}
    values = {name: [cell for record in sample if text_of(cell := record.get(column))] for name, column in free.items()}
    found: dict[str, str] = {}

    def take(field: str, candidates: list[str]) -> None:
        fitting = (name for name in candidates if name in free and values[name] and _fits(field, name, values[name]))
        if field not in own and field not in found and (name := next(fitting, None)):
            found[field] = free.pop(name)

    take("id", NAMES["id"].split())
    take("role", [*NAMES["role"].split(), *FLAG_COLUMNS])
    # With a row for each message, the values give these columns away under any name.
    may_be_messages = "id" not in found | own or ids_repeat(sample, found | own)
    take("role", [name for name in free if (may_be_messages or _OF_A_WRITER.search(name)) and _are_roles(values[name])])
    if "role" in found | own and "id" not in own and not ids_repeat(sample, found):
        # A bare `id` may number the messages, and another column their threads.
        threads = (name for name in free if _OF_A_THREAD.fullmatch(name) and ids_repeat(sample, {"id": free[name]}))
        if name := next(threads, None):
            found["id"] = free.pop(name)
    if ids_repeat(sample, found | own):
        take("private", [*NAMES["private"].split(), *(name for name in free if _tell_notes_from_replies(values[name]))])
    for field, names in NAMES.items():
        take(field, names.split())
    for of_customer, of_writer in (("customer.email", "from"), ("customer.name", "from_name")):
        if of_writer not in found | own and _differs_by_role(sample, (found | own).get("role"), found.get(of_customer)):
            found[of_writer] = found.pop(of_customer)
    for name, column in free.items():
        group, _, rest = column.partition(".")
        if group in GROUPS and rest:
            found[column] = column
        elif name in _STATE_COLUMNS or (name.startswith("state") and column[5:6] == "_"):
            found["state." + "_".join(column.lower().removeprefix("state_").split())] = column
    return {field: found[field] for field in (*NAMES, *found) if field in found}


def ids_repeat(sample: list[JsonObject], mapping: dict[str, str]) -> bool:
    ids = [one for record in sample if (one := id_of(pick(record, mapping.get("id"))))]
    return len(set(ids)) < 0.9 * len(ids)


def _differs_by_role(sample: list[JsonObject], role: str | None, column: str | None) -> bool:
    """Whether a column such as `Email` names each row's writer, and not the ticket's customer."""
    cells = {(role_of(pick(record, role), ROLES), text_of(pick(record, column))) for record in sample}
    agents, customers = ({cell for own, cell in cells if own == wanted and cell} for wanted in ("agent", "customer"))
    return bool(agents and customers) and agents.isdisjoint(customers)


def _are_roles(values: list[Any]) -> bool:
    roles = [role_of(value, ROLES) for value in values]
    return {"customer", "agent"} <= set(roles) and roles.count(None) < 0.2 * len(roles)


def _tell_notes_from_replies(values: list[Any]) -> bool:
    is_note = [role_of(value, ROLES) == "note" for value in values]
    is_public = [text_of(value).lower() in PUBLIC_WORDS for value in values]
    return any(is_note) and any(is_public) and sum(is_note) + sum(is_public) > 0.8 * len(values)


def _fits(field: str, name: str, values: list[Any]) -> bool:
    texts = list(map(text_of, values))
    if field == "role":
        known = (
            flag(value) is not None if name in FLAG_COLUMNS else role_of(value, ROLES) is not None for value in values
        )
        return name == "role" or sum(known) > 0.5 * len(values)
    if field in GROUPS:
        return all(text.startswith("{") for text in texts)
    if field in ("created_at", "sent_at", "updated_at"):
        return sum(any(map(str.isdigit, text)) for text in texts) > 0.5 * len(texts)
    return field in ("tags", "to", "cc") or not any(isinstance(value, dict | list) for value in values)
