"""Carrying an item from labelled cases over to another, whose order, amount or name is not theirs."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import orjson

from goldcase.erasure.fixes import Documents
from goldcase.schemas.calls import CALLS
from goldcase.schemas.documents import leaves
from goldcase.schemas.label import FIELDS, Label
from goldcase.text import amounts

Example = tuple[Documents, Any]
"""A labelled case, and an item of its label."""
Origin = tuple[str, Any]
"""Where a value comes from, in terms that hold for any case."""


def items(label: Label) -> Iterator[tuple[tuple[str, Hashable], Any]]:
    """Each item with what it has in common with its like in other labels. For an action, that is the tool."""
    for name, value in label.compact().items():
        for item in (value if isinstance(value, list) else [value]) if name != "case" else ():
            yield (name, item["tool"] if FIELDS[name].shape == "actions" else orjson.dumps(item)), item


def _offered(documents: Documents) -> dict[Origin, Any]:
    case, evidence = documents
    fixtures = {name: value for name, value in case["fixtures"].items() if name != CALLS}
    offered: dict[Origin, Any] = {("record", path): leaf for path, leaf in leaves([fixtures, case["state"]])}
    for who, messages in (("the thread", case["input"]["messages"]), ("what followed", evidence["messages"])):
        found = {amount.value for message in messages for amount in amounts.find(message["body"])}
        if len(found) == 1:
            value = found.pop()
            offered["the amount in", who] = int(value) if float(value).is_integer() else value
    return offered


def action(examples: Sequence[Example], documents: Documents) -> dict[str, Any]:
    """With the arguments that most of the examples take from one place. The others are left open."""
    votes: dict[str, Counter[Origin]] = {}
    for example, item in examples:
        offered = _offered(example)
        for name, value in item.get("args", {}).items():
            origins = [origin for origin, other in offered.items() if other == value and value is not True]
            # A figure that one label gives is that case's own.
            if len(examples) > 1 or not (origins or re.fullmatch(r"[\d.]+", str(value))):
                origins.append(("always", orjson.dumps(value)))
            votes.setdefault(name, Counter()).update(origins)
    here, arguments = _offered(documents), {}
    for name, origins_of in votes.items():
        usual = [origin for origin, count in origins_of.most_common() if count > len(examples) / 2]
        if origin := next((one for one in usual if one in here or one[0] == "always"), None):
            arguments[name] = here[origin] if origin in here else orjson.loads(origin[1])
    return {"tool": examples[0][1]["tool"], **({"args": arguments} if arguments else {})}
