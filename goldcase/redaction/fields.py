"""Walking every string of a ticket in token order, knowing from each field's name what it holds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import regex

from goldcase.redaction.passage import DIGIT, Style
from goldcase.schemas.ticket import Message, Ticket


@dataclass(frozen=True)
class Field:
    place: str
    style: Style
    kind: str = ""
    """The type of the whole value where the field's name tells it; KEEP for a product's name and the like."""
    by_staff: bool = False


Change = Callable[[str, Field], str]

_PARTY = (
    "customer|user|client|member|contact|recipient|buyer|owner|holder|cardholder|requester|agent|assignee|author|sender|person|guest"
    "|passenger|patient|employee|driver|courier|payer|payee|beneficiary|subscriber|manager|rep|by|signer|spouse"
)
_THING = "product|item|sku|plan|tier|brand|model|category|variant|carrier|tool|feature|service|package|line"
_KINDS = [
    (kind, regex.compile(rf"(?:^|[._])(?:{pattern})s?$"))
    for kind, pattern in [
        (
            "KEEP",
            rf"(?:{_THING})(?:s?[._](?:name|title|id|code))?|error_code|currency|country(?:_code)?|(?:address|shipping|billing)\.(?:state|region)",
        ),
        ("SECRET", "password|passcode|pin|otp|secret|token|api_key|access_key|cvv|cvc|security_answer"),
        ("BIRTH_DATE", "dob|birth_?date|date_of_birth|birthday|born"),
        ("EMAIL", "e_?mail(?:_address)?"),
        ("PHONE", "(?:tele)?phone(?:_number|_no)?|mobile(?:_number)?|cell|fax|tel|msisdn"),
        ("IP", "ip(?:_addr(?:ess)?)?"),
        ("DEVICE", "mac_address|imei|udid|serial(?:_number|_no)?|device[._]id|vin|plate|fingerprint"),
        ("CARD", "last_?(?:4|four)(?:_digits)?|card(?:[._](?:number|no))?|pan"),
        ("BANK", "iban|bic|swift|routing(?:_number)?|sort_code|bank_account(?:_number)?"),
        ("GOVERNMENT_ID", "ssn|nino|tax_id|vat(?:_id|_number)|passport(?:_number)?|national_id|licen[sc]e_number"),
        (
            "ADDRESS",
            r"address(?:_?\d)?|street(?:_?\d|_name)?|(?:address_)?line_?\d|city|town|zip(?:_?code)?|post(?:al)?_?code|house_number|apartment|lat(?:itude)?|lng|lon(?:gitude)?",
        ),
        ("USERNAME", "user_?name|login|handle|screen_name"),
        ("FILE", r"file_?name|attachment(?:s?\.name)?"),
        ("TRACKING", "tracking(?:[._](?:number|no|id|code))?|shipment[._]id"),
        ("ORDER", "orders?(?:[._](?:id|number|no|ref|name))?"),
        ("ACCOUNT", "(?:account|customer|user|member|client|subscription)(?:[._](?:id|number|no))?"),
        (
            "ID",
            "id|uuid|guid|ref|reference|(?:invoice|ticket|case|booking|receipt|confirmation)(?:_(?:number|no|code))?",
        ),
        ("ORG", "employer|(?:company|organi[sz]ation)(?:[._]name)?"),
    ]
]
_PERSON = regex.compile(
    rf"(?:^|[._])(?:(?:first|last|full|given|family|middle|sur|nick|maiden|display|legal)_?name|(?:{_PARTY}|shipping|billing|address|account|to)s?[._]name|name_on_card)$"
)
_MAYBE_PERSON = regex.compile(rf"(?:^|[._])(?:name|{_PARTY}|ship_to|bill_to)s?$")
_MEASURE = regex.compile(
    r"(?:^|[._])(?:total|amount|price|cost|balance|fee|cents|count|quantity|qty|size|bytes|at|time|timestamp|date|created|updated|points|value|spend|revenue|limit)s?(?:_|$)"
)
_WORDS_OR_ADDRESS = regex.compile(r"\p{L}{3} \p{L}|@")
_NEEDS_DIGITS = frozenset({"ORDER", "ACCOUNT", "ID", "TRACKING", "CARD", "PHONE", "BIRTH_DATE"})


def rewrite(ticket: Ticket, cut: int, change: Change) -> Ticket:
    """A copy with `change` applied to each string: first what an agent is shown, then what came after the cut."""
    done: dict[str, Any] = dict(ticket)
    if "subject" in ticket:
        done["subject"] = change(ticket["subject"], Field("subject", "value"))
    done["messages"] = [_message(message, number, change) for number, message in enumerate(ticket["messages"][:cut])]
    for name in ("state", "fixtures"):
        if name in done:
            done[name] = _json(done[name], name, "", change)
    done["messages"] += [
        _message(message, number, change) for number, message in enumerate(ticket["messages"][cut:], cut)
    ]
    if "customer" in ticket:
        kinds = {"id": "ACCOUNT", "email": "EMAIL", "phone": "PHONE"}
        done["customer"] = {
            name: value
            and change(value, Field(f"customer.{name}", "person" if name == "name" else "value", kinds.get(name, "")))
            for name, value in ticket["customer"].items()
        }
    if "thread" in ticket:
        done["thread"] = change(ticket["thread"], Field("thread", "value", "ID"))
    if "intent" in ticket:
        done["intent"] = change(ticket["intent"], Field("intent", "key"))
    if "tags" in ticket:
        done["tags"] = [change(tag, Field("tags", "key")) for tag in ticket["tags"]]
    return done  # type: ignore[return-value]


def _message(message: Message, number: int, change: Change) -> Message:
    done, place = message.copy(), f"messages[{number}]"
    if "from" in message:
        done["from"] = change(message["from"], Field(f"{place}.from", "sender"))
    for header in ("to", "cc"):
        if header in message:
            done[header] = [change(party, Field(f"{place}.{header}", "recipient")) for party in message[header]]
    done["body"] = change(message["body"], Field(f"{place}.body", "body", by_staff=message["role"] != "customer"))
    return done


def _json(value: Any, place: str, path: str, change: Change) -> Any:
    """`place` is built from redacted keys and may be shown; `path` has the real ones."""
    if isinstance(value, dict):
        done = {}
        for key, item in value.items():
            new_key = change(key, Field(f"{place} (a key)", "key"))
            while new_key in done:
                new_key += " "  # two spellings of one value got one token, and both entries must survive
            done[new_key] = _json(item, f"{place}.{new_key}", f"{path}.{key}", change)
        return done
    if isinstance(value, list):
        return [_json(item, f"{place}[{number}]", path, change) for number, item in enumerate(value)]
    if value is None or isinstance(value, bool):
        return value
    style, kind, measures = _meaning(path)
    text = str(value)
    if kind in _NEEDS_DIGITS and not (
        DIGIT.search(text) and (kind == "BIRTH_DATE" or not _WORDS_OR_ADDRESS.search(text))
    ):
        style, kind = ("recipient" if kind == "ACCOUNT" else style), ""
    if not isinstance(value, str) and not kind and (measures or isinstance(value, float)):
        return value
    changed = change(text, Field(place, style, kind))
    return value if changed == text else changed


def is_personal(name: str) -> bool:
    """Whether a field's name says that it holds personal data."""
    style, kind, _ = _meaning(name)
    return style != "value" or kind not in ("", "KEEP")


@lru_cache(maxsize=4096)
def _meaning(path: str) -> tuple[Style, str, bool]:
    name = regex.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z])", "_", path).lower()
    if _PERSON.search(name):
        return "person", "", False
    kind = next((kind for kind, pattern in _KINDS if pattern.search(name)), "")
    return (
        "recipient" if not kind and _MAYBE_PERSON.search(name) else "value",
        kind,
        bool(_MEASURE.search(name.rsplit(".")[-1])),
    )
