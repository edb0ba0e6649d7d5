"""What a set covers and where it is blind."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NotRequired, TypedDict, cast

from goldcase.sampling.estimate import worst_margin
from goldcase.sampling.weights import WeightClass, eligible_tickets, weight_class
from goldcase.schemas.manifest import Manifest

THIN = 2


class Count(TypedDict):
    """Tickets beside cases, for the group that the other keys name."""

    intent: NotRequired[str]
    state: NotRequired[str]
    period: NotRequired[str]
    kind: NotRequired[str]
    tickets: int
    cases: int
    margin: NotRequired[float | None]
    why: NotRequired[str]


class Coverage(TypedDict):
    intents: list[Count]
    states: list[Count]
    cells: list[Count]
    periods: list[Count]
    tail: list[Count]
    tail_share: float
    production_tail_share: float
    blind_spots: list[Count]
    margin: float | None


def of_manifest(manifest: Manifest) -> Coverage:
    drawn = [entry for entry in manifest.cases if not entry.pinned]
    return summarise(list(map(weight_class, drawn)), [entry.weight for entry in drawn], eligible_tickets(manifest))


def summarise(cases: Sequence[WeightClass], weights: Sequence[float], tickets: Counter[WeightClass]) -> Coverage:
    def side_by_side(*names: str) -> list[Count]:
        drawn = Counter(tuple(getattr(case, name) for name in names) for case in cases)
        volume: dict[tuple[str, ...], float] = defaultdict(float, dict.fromkeys(drawn, 0))
        for group, size in tickets.items():
            volume[tuple(getattr(group, name) for name in names)] += size
        ordered = sorted(volume, key=lambda key: (-volume[key], key))
        return [
            cast(Count, dict(zip(names, key, strict=True), tickets=round(volume[key]), cases=drawn[key]))
            for key in ordered
        ]

    intents, states, cells = side_by_side("intent"), side_by_side("state"), side_by_side("intent", "state")
    for row in intents:
        own = [weight for case, weight in zip(cases, weights, strict=True) if case.intent == row["intent"]]
        row["margin"] = round(worst_margin(own), 3) if own else None
    present = {(row["intent"], row["state"]) for row in cells}
    absent: list[Count] = [
        {"intent": intent["intent"], "state": state["state"], "tickets": 0, "cases": 0}
        for intent in intents
        for state in states
        if (intent["intent"], state["state"]) not in present
    ]
    return {
        "intents": intents,
        "states": states,
        "cells": cells,
        "periods": side_by_side("period"),
        "tail": [row for row in side_by_side("kind") if row["kind"]],
        "tail_share": round(sum(bool(case.kind) for case in cases) / max(1, len(cases)), 3),
        "production_tail_share": round(
            sum(size for group, size in tickets.items() if group.kind) / max(1, tickets.total()), 3
        ),
        "blind_spots": [
            {**row, "why": "thin" if row["cases"] else "no cases" if row["tickets"] else "no tickets"}
            for row in cells + absent
            if row["cases"] < THIN
        ],
        "margin": round(worst_margin(weights), 3) if cases else None,
    }
