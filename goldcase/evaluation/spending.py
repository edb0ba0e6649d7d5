"""What a run cost, and how long its answers took."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from goldcase.schemas.run import Attempt

# As Anthropic and OpenAI's Responses name them, then OpenAI's Chat Completions, then Gemini.
_INPUT = ("input_tokens", "prompt_tokens", "prompt_token_count")
_OUTPUT = ("output_tokens", "completion_tokens", "candidates_token_count")


@dataclass
class Spent:
    """A figure is None if no attempt gave it."""

    attempts: int
    cost: float | None
    cost_per_attempt: float | None
    """Among those that gave a cost."""
    input_tokens: int | None
    output_tokens: int | None
    median_seconds: float | None
    p95_seconds: float | None
    models: list[str]


def spent(attempts: Sequence[Attempt]) -> Spent:
    costs = [one.cost for one in attempts if one.cost is not None]
    seconds = sorted(one.seconds for one in attempts if one.seconds is not None)
    median, p95 = (seconds[math.ceil(len(seconds) * share) - 1] if seconds else None for share in (0.5, 0.95))
    return Spent(
        attempts=len(attempts),
        cost=math.fsum(costs) if costs else None,
        cost_per_attempt=math.fsum(costs) / len(costs) if costs else None,
        input_tokens=_tokens(attempts, _INPUT),
        output_tokens=_tokens(attempts, _OUTPUT),
        median_seconds=median,
        p95_seconds=p95,
        models=sorted({one.model for one in attempts if one.model}),
    )


def _tokens(attempts: Sequence[Attempt], names: Sequence[str]) -> int | None:
    given = ([one.usage[name] for name in names if type(one.usage.get(name)) is int] for one in attempts if one.usage)
    counts = [own[0] for own in given if own]
    return sum(counts) if counts else None
