"""Sharing a whole number of cases out in proportion, within bounds, and rounding without bias."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping
from random import Random
from typing import Any, TypeVar

K = TypeVar("K", bound=Hashable)
Table = dict[tuple[Any, Any], float]
_TOLERANCE = 1e-7


def share_out(
    total: float, weights: Mapping[K, float], lower: Mapping[K, float], upper: Mapping[K, float]
) -> dict[K, float]:
    """Each key's lower bound, and the rest of `total` in proportion to the weights, within the upper bounds."""
    shares = {key: float(min(lower.get(key, 0), upper[key])) for key in weights}
    rest, weight = total - sum(shares.values()), sum(weights.values())
    for key in sorted(weights, key=lambda key: (upper[key] - shares[key]) / weights[key]):
        extra = max(0.0, min(upper[key] - shares[key], rest * weights[key] / max(weight, weights[key])))
        shares[key] += extra
        rest, weight = rest - extra, weight - weights[key]
    return shares


def fit(capacity: Mapping[tuple[Any, Any], float], rows: Mapping[Any, float], columns: Mapping[Any, float]) -> Table:
    """A table with these row totals and, as nearly as capacity allows, these column totals: proportional fitting."""
    by_row: dict[Any, dict[Any, float]] = defaultdict(dict)
    for (row, column), size in capacity.items():
        if rows.get(row) and size:
            by_row[row][column] = size
    factors = dict.fromkeys(columns, 1.0)
    for _ in range(150):
        table, totals = {}, dict.fromkeys(columns, 0.0)
        for row, sizes in by_row.items():
            for column, share in share_out(
                rows[row], {column: size * factors[column] for column, size in sizes.items()}, {}, sizes
            ).items():
                table[row, column] = share
                totals[column] += share
        if all(abs(totals[column] - target) < 0.01 for column, target in columns.items()):
            break
        for column, total in totals.items():
            factors[column] = min(1e6, max(1e-6, factors[column] * (columns[column] + 1e-9) / (total + 1e-9)))
    return table


def round_table(table: Table, random: Random) -> dict[tuple[Any, Any], int]:
    """Round every entry, row total and column total up or down, each staying what it was on average.

    Cox (1987), "A constructive procedure for unbiased controlled rounding", JASA 82.
    """
    values: Table = {((0, row), (1, column)): value for (row, column), value in table.items()}
    # A slack column and a slack row make every total whole, so that each fraction lies on a cycle of fractions.
    for side, slack in ((0, (1, ...)), (1, (0, ...))):
        totals: dict[Any, float] = defaultdict(float)
        for edge, value in values.items():
            totals[edge[side]] += value
        for node, total in totals.items():
            values[(slack, node) if side else (node, slack)] = math.ceil(total - _TOLERANCE) - total
    open_edges: dict[Any, dict[tuple[Any, Any], None]] = defaultdict(dict)
    for edge, value in values.items():
        if abs(value - round(value)) > _TOLERANCE:
            open_edges[edge[0]][edge] = open_edges[edge[1]][edge] = None
    for start in list(open_edges):
        while open_edges[start]:
            cycle = _cycle(start, open_edges)
            _shift(cycle, values, random)
            for edge in cycle:
                if len(cycle) == 1 or abs(values[edge] - round(values[edge])) <= _TOLERANCE:
                    del open_edges[edge[0]][edge], open_edges[edge[1]][edge]
    return {(row, column): round(values[(0, row), (1, column)]) for row, column in table}


def _cycle(node: Any, open_edges: dict[Any, dict[tuple[Any, Any], None]]) -> list[tuple[Any, Any]]:
    """A cycle of fractional entries, or a single entry that only rounding error keeps open."""
    path: list[tuple[Any, Any]] = []
    visited = {}
    while node not in visited:
        visited[node] = len(path)
        edge = next((edge for edge in open_edges[node] if not path or edge != path[-1]), None)
        if edge is None:
            return path[-1:]
        path.append(edge)
        node = edge[edge[0] == node]
    return path[visited[node] :]


def _shift(cycle: list[tuple[Any, Any]], values: Table, random: Random) -> None:
    if len(cycle) == 1:
        return
    room = [values[edge] % 1 if number % 2 else 1 - values[edge] % 1 for number, edge in enumerate(cycle)]
    up, down = min(room), 1 - max(room)
    step = up if random.random() < down / (up + down) else -down
    for number, edge in enumerate(cycle):
        values[edge] += -step if number % 2 else step
