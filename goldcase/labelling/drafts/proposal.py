"""A draft label, and where each of its items came from."""

from dataclasses import dataclass, field
from typing import Any

from goldcase.labelling import rules
from goldcase.schemas.label import FIELDS


@dataclass
class Item:
    field: str
    value: Any
    sources: list[str]


@dataclass
class Proposal:
    items: list[Item] = field(default_factory=list)
    note: str = ""

    def add(self, name: str, value: Any, source: str) -> None:
        """The first source to speak decides a field that takes one value, and a tool's arguments."""

        def identity(one: Any) -> Any:
            return one["tool"] if FIELDS[name].shape == "actions" else one

        rivals = [item for item in self.items if item.field == name]
        if same := next((item for item in rivals if identity(item.value) == identity(value)), None):
            same.sources += [source] if source not in same.sources else []
        elif not rivals or FIELDS[name].is_list:
            self.items.append(Item(name, value, [source]))

    def label(self) -> dict[str, Any]:
        label: dict[str, Any] = {}
        for item in self.items:
            if FIELDS[item.field].is_list:
                label.setdefault(item.field, []).append(item.value)
            else:
                label[item.field] = item.value
        return label

    def keep_valid(self, known: rules.Known) -> None:
        """No one should have to repair a draft before it can be saved."""
        while problem := next(rules.problems(self.label(), known), None):
            self.items.remove([item for item in self.items if item.field == problem.field][problem.index])
