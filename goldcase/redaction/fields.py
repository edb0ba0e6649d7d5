"""Walking every string of a ticket in token order, knowing from each field's name what it holds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import orjson
import regex

from goldcase.redaction.languages import Cues, cues_of, words_of
from goldcase.schemas import calls
from goldcase.schemas.ticket import AUTOMATIC, Message, Ticket

# body: running text. sender, recipient: a header's names and addresses. person: a field that holds a name.
# value: a subject or a fixture's string. key: a JSON key, tag or intent.
Style = Literal["body", "sender", "recipient", "person", "value", "key"]


@dataclass(frozen=True)
class Field:
    place: str
    style: Style
    entity: str = ""
    """The type of the whole value, where the field's name tells it. FACT for a product's name and the like."""
    role: str = ""
    """Who wrote a body."""


Change = Callable[[str, Field], str]

_MEASURE = regex.compile(
    r"(?i)total|amount|price|cost|balance|fee|cents|count(?<!account)|quantity|qty|size|bytes|(?<![a-z])at$|time|date|created"
    r"|points|value|spend|revenue|limit"
)
_WORDS_OR_ADDRESS = regex.compile(r"\p{L}{3} \p{L}|@")
_NUMBERED = frozenset({"ORDER", "ACCOUNT", "ID", "TRACKING", "CARD", "PHONE", "BIRTH_DATE", "GOVERNMENT_ID", "DEVICE"})


def rewrite(ticket: Ticket, cut: int, change: Change, cues: Cues) -> Ticket:
    """A copy with `change` applied to each string: first what an agent is shown, then what came after the cut."""
    done: dict[str, Any] = {name: value for name, value in ticket.items() if name != AUTOMATIC}
    if "subject" in ticket:
        done["subject"] = change(ticket["subject"], Field("subject", "value"))
    done["messages"] = [_message(message, number, change) for number, message in enumerate(ticket["messages"][:cut])]
    for name in ("state", "fixtures"):
        if name in done:
            done[name] = _json(done[name], name, "", change, cues)
    done["messages"] += [
        _message(message, number, change) for number, message in enumerate(ticket["messages"][cut:], cut)
    ]
    if "calls" in ticket:
        done["calls"] = _calls(ticket["calls"], "calls", change, cues)
    if "customer" in ticket:
        entities = {"id": "ACCOUNT", "email": "EMAIL", "phone": "PHONE"}
        done["customer"] = {
            name: value
            and change(
                value, Field(f"customer.{name}", "person" if name == "name" else "value", entities.get(name, ""))
            )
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
    done["body"] = change(message["body"], Field(f"{place}.body", "body", role=message["role"]))
    return done


def _calls(recorded: list[Any], place: str, change: Change, cues: Cues) -> list[Any]:
    """A result is read like the fixture of its tool. The keys that give a call its shape are left alone."""
    done = []
    for number, call in enumerate(recorded):
        own, paths = f"{place}[{number}]", {"args": "", "result": f".{call['tool']}", "error": ""}
        tool = change(call["tool"], Field(f"{own}.tool", "key"))
        content = {name: calls.parsed(call[name]) for name in calls.CONTENT if name in call}
        content = {name: _json(part, f"{own}.{name}", paths[name], change, cues) for name, part in content.items()}
        for name, part in content.items():
            if isinstance(call[name], str) and isinstance(part, dict | list):
                content[name] = orjson.dumps(part).decode()
        done.append(call | {"tool": tool} | content)
    return done


def _json(value: Any, place: str, path: str, change: Change, cues: Cues) -> Any:
    """`place` is built from redacted keys and may be shown; `path` has the real ones."""
    if isinstance(value, dict):
        done = {}
        for key, item in value.items():
            if (place, key) == ("fixtures", calls.CALLS):
                done[key] = _calls(item, "calls", change, cues)
                continue
            new_key = change(key, Field(f"{place} (a key)", "key"))
            while new_key in done:
                new_key += " "  # two spellings of one value got one token, and both entries must survive
            done[new_key] = _json(item, f"{place}.{new_key}", f"{path}.{key}", change, cues)
        return done
    if isinstance(value, list):
        return [_json(item, f"{place}[{number}]", path, change, cues) for number, item in enumerate(value)]
    if value is None or isinstance(value, bool):
        return value
    text = str(value)
    entity = entity_of(path, text, cues)
    if not isinstance(value, str) and not entity and (isinstance(value, float) or _MEASURE.search(path.split(".")[-1])):
        return value
    if entity in ("PERSON", "PARTY"):
        changed = change(text, Field(place, "person" if entity == "PERSON" else "recipient"))
    else:
        changed = change(text, Field(place, "value", entity))
    return value if changed == text else changed


def entity_of(name: str, value: str, cues: Cues) -> str:
    """What a field of this name holds. PARTY is a person or else a firm, as the words of the value suggest."""
    entity = _meaning(name, cues)
    is_number = any(map(str.isdigit, value)) and (entity == "BIRTH_DATE" or not _WORDS_OR_ADDRESS.search(value))
    if entity in _NUMBERED and not is_number and not regex.fullmatch(r"\p{Lu}{6,}", value):
        return "PARTY" if entity == "ACCOUNT" else ""
    return entity


def is_personal(name: str) -> bool:
    """Whether a field's name says that it holds personal data."""
    return _meaning(name, cues_of()) not in ("", "FACT")


@lru_cache(maxsize=4096)
def _meaning(name: str, cues: Cues) -> str:
    """The last words of a name say most: `order.id` is an order's number, and `order.item.id` a product's."""
    words = words_of(regex.sub(r"(?<=\p{Ll})(?=\p{Lu})", " ", name))
    if words[-1:] in (["name"], ["title"]) and (owner := _named_by(words[:-1], cues)):
        if words[-1] == "name" and (whole := _named_by(words[-2:], cues)) != "PARTY":
            return whole
        if owner in ("FACT", "FILE", "ORG", "ORDER"):
            return owner
        is_a_persons = owner in ("PARTY", "ACCOUNT") or words[-2] == "address"
        return "" if words[-1] == "title" else "PERSON" if is_a_persons else "PARTY"
    is_numbered = False
    while words and not _named_by(words, cues) and (words[-1] in cues.numbering | {"code"} or words[-1].isdigit()):
        is_numbered |= words.pop() in cues.numbering
    entity = _named_by(words, cues)
    return "ID" if is_numbered and entity in ("", "PARTY", "ORG") else entity


def _named_by(words: list[str], cues: Cues) -> str:
    for size in (3, 2, 1):
        phrase = " ".join(words[-size:])
        for spelling in (phrase, phrase.removesuffix("s")):
            if entity := cues.fields.get(spelling) or cues.labels.get(spelling):
                return "FACT" if entity == "BARCODE" else entity
    return ""
