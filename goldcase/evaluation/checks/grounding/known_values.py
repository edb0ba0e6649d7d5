"""The values that a case's records hold. A bare number takes its unit from its key: `total`, `days_since_delivery`."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from goldcase.evaluation.checks.toolbox import words_of
from goldcase.evaluation.wording import sentences
from goldcase.evaluation.wording.sentences import Sentence, stems
from goldcase.evaluation.wording.values import DAYS_IN, Value

_MONEY = stems(
    "price total subtotal amount cost fee balance refund paid charge shipping tax credit discount value fare due "
    "payment deposit limit cents usd eur gbp calculate monthly annual yearly premium rent owed".split()
)
_COUNT = stems("count quantity qty nights seats bags baggages passengers items units".split())
_PERCENT = stems("percent percentage pct rate discount".split())
_NUMERIC = re.compile(r"-?\d{1,9}(?:\.\d+)?")
_MAY_HOLD_VALUE = re.compile(r"[\d@ ]|\.\w")
_LARGEST = 1e12
MOST_TIMES = 12


@dataclass
class Known:
    values: dict[str, list[Value]] = field(default_factory=lambda: defaultdict(list))
    """By unit, with the periods that have gone by under `elapsed`."""
    counts: set[int] = field(default_factory=set)
    """By which a price may be multiplied."""
    groups: list[list[float]] = field(default_factory=list)
    """The prices of like things, such as an order's lines."""
    currencies: set[str] = field(default_factory=set)
    words: set[str] = field(default_factory=set)

    def add(self, value: Value) -> None:
        self.values[value.unit].append(value)
        if value.unit == "money" and value.name:
            self.currencies.add(value.name)
        elif value.unit == "number" and value.high in range(2, MOST_TIMES + 1):
            self.counts.add(int(value.high))
        elif value.unit == "number" and not value.high.is_integer():
            self.values["money"].append(value._replace(unit="money"))

    def add_text(self, text: list[Sentence]) -> None:
        for sentence in text:
            self.words.update(sentence.words)
            for value in sentence.values.values():
                self.add(value)

    def add_records(self, record: Any, keys: tuple[str, str] = ("", "")) -> None:
        """`keys` are the last two on the way to the record."""
        if isinstance(record, dict) and len(record) > 1 and all(isinstance(item, dict) for item in record.values()):
            self._add_list([{key: item} for key, item in record.items()], keys, are_counted=False)
        elif isinstance(record, dict):
            for key, item in record.items():
                self.add_records(item, (keys[1], key))
        elif isinstance(record, list):
            self._add_list(record, keys)
        elif isinstance(record, str) and keys[1].lower() == "currency":
            self.currencies.add(record.upper())
        elif isinstance(record, str) and not _NUMERIC.fullmatch(record):
            if _MAY_HOLD_VALUE.search(record):
                self.add_text(_read(record))
            else:
                self.words.add(record.lower())
        elif record is not None and not isinstance(record, bool) and abs(float(record)) < _LARGEST:
            self._add_number(abs(float(record)), keys, has_decimals="." in str(record))

    def _add_list(self, items: list[Any], keys: tuple[str, str], *, are_counted: bool = True) -> None:
        prices = []
        for item in items:
            before = len(self.values["money"])
            self.add_records(item, keys)
            prices.append([value.high for value in self.values["money"][before:]])
        if 1 < len(items) <= MOST_TIMES:
            self.counts.update([len(items)] if are_counted else [])
            self.groups += map(list, zip(*filter(None, prices), strict=False))

    def _add_number(self, number: float, keys: tuple[str, str], *, has_decimals: bool) -> None:
        unit = _unit_of(keys)
        if unit in DAYS_IN:
            is_past = not {"since", "ago", "age", "old", "elapsed"}.isdisjoint(words_of(keys[1]))
            self.values["elapsed" if is_past else "period"].append(Value("period", number, number, unit))
        elif unit == "count":
            self.add(Value("number", number, number))
        elif unit == "percent":
            for figure in (number, round(number * 100, 6)) if number <= 1 else (number,):
                self.add(Value("percent", figure, figure))
            self.add(Value("money" if "discount" in keys[1] else "number", number, number))
        elif unit or has_decimals:
            amount = number / 100 if unit == "cents" else number
            self.add(Value("money", amount, amount))
        else:
            self.values["number"].append(Value("number", number, number))


@lru_cache(2**14)
def _read(text: str) -> list[Sentence]:
    return sentences.read(text)


@lru_cache(2**12)
def _unit_of(keys: tuple[str, str]) -> str:
    """The nearer key decides. `refunds_90d` counts refunds, and is no amount."""
    for key in reversed(keys):
        words = words_of(key)
        found = stems(words)
        if period := next((unit for unit in DAYS_IN if unit in words or f"{unit}s" in words), None):
            return period
        if re.search(r"\d", key) or words[-1:] in (["id"], ["number"]):
            return ""
        if found & _COUNT and stems(words[-1:]).isdisjoint(_MONEY):
            return "count"
        if found & _PERCENT:
            return "percent"
        if found & _MONEY:
            return "cents" if "cents" in words else "money"
    return "" if any(keys) else "money"
