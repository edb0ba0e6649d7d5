"""Whether a call is the one that a label's action describes."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from goldcase.evaluation.wording import sentences
from goldcase.schemas.actions import Action
from goldcase.schemas.run import Call
from goldcase.schemas.tokens import without_forms

A = TypeVar("A")
B = TypeVar("B")
HALF_A_CENT = 0.005


def plain(text: str) -> str:
    return " ".join(without_forms(text).lower().replace("’", "'").split())


def as_number(value: Any) -> float | None:
    """Also of `"84.20"` and `"$84.20"`."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    if not isinstance(value, str):
        return value
    read = sentences.read(value) if len(value) < 40 else []
    if len(read) == 1 and len(read[0].words) == 1 and (one := read[0].values.get(0)):
        figure = one.high if one.unit in ("money", "number") else float(one.name) if one.name.isdecimal() else None
        return -figure if figure and value.lstrip().startswith("-") else figure
    return None


def same(wanted: Any, given: Any, *, ordered: bool) -> bool:
    """An object may have more keys than the label gives. A list may come in any order, unless `ordered`."""
    if isinstance(wanted, dict):
        return isinstance(given, dict) and all(
            name in given and same(value, given[name], ordered=ordered) for name, value in wanted.items()
        )
    if isinstance(wanted, list):
        if not isinstance(given, list) or len(wanted) != len(given):
            return False
        if ordered:
            return all(same(one, other, ordered=True) for one, other in zip(wanted, given, strict=True))
        return len(pair_up(wanted, given, lambda one, other: same(one, other, ordered=False))) == len(wanted)
    if isinstance(wanted, int | float) and not isinstance(wanted, bool):
        return (number := as_number(given)) is not None and abs(number - wanted) < HALF_A_CENT
    return wanted == given or plain(str(wanted)) == plain(str(given))


def wrong_arguments(action: Action, call: Call, *, ordered: bool = False) -> list[str]:
    wrong = [
        name
        for name, value in action.args.items()
        if name not in call.args or not same(value, call.args[name], ordered=ordered)
    ]
    for name, allowed in action.ranges.items():
        number = as_number(call.args.get(name))
        if number is None or not allowed.low <= number <= allowed.high:
            wrong.append(name)
    return wrong


def matches(action: Action, call: Call, *, ordered: bool = False) -> bool:
    return action.tool == call.tool and not wrong_arguments(action, call, ordered=ordered)


def pair_up(left: Sequence[A], right: Sequence[B], fits: Callable[[A, B], bool]) -> dict[int, int]:
    """As many pairs as can be made, from each right item's place to its left one's, by augmenting paths.

    Taking the first fit would let a loose action use up the only call that a strict one accepts."""
    options = [[place for place, other in enumerate(right) if fits(one, other)] for one in left]
    taken: dict[int, int] = {}

    def seat(number: int, tried: set[int]) -> bool:
        for place in sorted(options[number], key=taken.__contains__):
            if place not in tried:
                tried.add(place)
                if place not in taken or seat(taken[place], tried):
                    taken[place] = number
                    return True
        return False

    for number in range(len(left)):
        seat(number, set())
    return taken
