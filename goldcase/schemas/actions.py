"""An action: the calls of one tool that a label requires, permits or forbids."""

import math
from typing import Any

from pydantic import ConfigDict, Field, model_validator

from goldcase.schemas.documents import Strict


class Range(Strict):
    """Both ends count, and either may be left out."""

    model_config = ConfigDict(allow_inf_nan=False)

    min: int | float | None = None
    max: int | float | None = None

    @model_validator(mode="before")
    @classmethod
    def _a_number_is_enough(cls, value: Any) -> Any:
        return value if isinstance(value, dict | Range) else {"min": value, "max": value}

    @model_validator(mode="after")
    def _holds_something(self) -> "Range":
        if (self.min is None and self.max is None) or self.low > self.high:
            raise ValueError("a range needs `min`, `max` or both, with `min` no larger than `max`")
        return self

    @property
    def low(self) -> float:
        return -math.inf if self.min is None else self.min

    @property
    def high(self) -> float:
        return math.inf if self.max is None else self.max

    def lies_within(self, other: "Range") -> bool:
        return other.low <= self.low and self.high <= other.high

    def __str__(self) -> str:
        return "..".join("" if end is None else str(end) for end in (self.min, self.max))


class Action(Strict):
    tool: str = Field(min_length=1, max_length=200)
    args: dict[str, Any] = Field(default_factory=dict)
    ranges: dict[str, Range] = Field(default_factory=dict)
    times: Range | None = None
    """Without it, a write may be made once, and a lookup any number of times."""

    @model_validator(mode="before")
    @classmethod
    def _a_name_is_enough(cls, value: Any) -> Any:
        return {"tool": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _counts_in_whole_numbers(self) -> "Action":
        if self.times and any(end not in (None, *range(101)) for end in (self.times.min, self.times.max)):
            raise ValueError("`times` takes whole numbers from 0 to 100")
        return self

    def narrows(self, other: "Action") -> bool:
        """Whether every call that meets this action meets the other too, however often it is made."""

        def stays_within(name: str, outer: Range) -> bool:
            if isinstance(value := self.args.get(name), int | float):
                return outer.low <= value <= outer.high
            return name in self.ranges and self.ranges[name].lies_within(outer)

        same = self.tool == other.tool and other.args.items() <= self.args.items()
        return same and all(stays_within(*pair) for pair in other.ranges.items())
