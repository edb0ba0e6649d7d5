"""How a judge's cost, its verdicts and its record against people are told."""

from pathlib import Path
from typing import TYPE_CHECKING

from goldcase.cli.printing import notes, say, table
from goldcase.text.display import counted

if TYPE_CHECKING:
    from goldcase.evaluation.calibration.agreement import Agreement, Share
    from goldcase.evaluation.calibration.report import JudgedScore
    from goldcase.evaluation.judging.asking import Cost
    from goldcase.flows.judge import Judged


def _cost(cost: "Cost") -> str:
    price = "" if cost.price is None else f", costing {cost.price:,.2f}"
    return f"{cost.input_tokens:,} tokens in and {cost.output_tokens:,} out{price}"


def plan(report: "Judged") -> str:
    asked = (
        f"{counted(report.questions, 'question')} on {counted(report.replies, 'distinct reply', 'distinct replies')}"
    )
    if not (cost := report.estimate).requests:
        return f"{asked}. Nothing is left to ask."
    hint = " Set `judge.input_price` and `judge.output_price` to see that in money." if cost.price is None else ""
    return f"{asked}: {counted(cost.requests, 'request')} to {report.model}, with about {_cost(cost)}.{hint}"


def outcome(report: "Judged", run: Path, output: Path) -> None:
    if report.held_back:
        held = counted(report.held_back, "case is", "cases are")
        notes([f"{held} not sent, since personal data was found there. Run `goldcase release`, and replay."])
    if report.spent is None:
        say("Nothing was sent.")
        return
    if report.spent.requests:
        say(f"{report.model} answered {counted(report.spent.requests, 'request')}, with {_cost(report.spent)}.")
    notes(f"{counted(count, 'reply', 'replies')}: {why}" for why, count in report.problems.items())
    if report.answered or not report.questions:
        denied = report.answered - report.met
        say(f"Wrote {counted(report.answered, 'verdict')} to {output}: {report.met:,} yes, {denied:,} no.")
        say(f"Next: goldcase score {run} --verdicts {output}")


def _share(share: "Share | None") -> str:
    return f"{share.rate:.0%} ({share.low:.0%} to {share.high:.0%}), {share.count} of {share.of}" if share else "-"


def _agreement(title: str, rows: "dict[str, Agreement]") -> None:
    cells = ([name, *map(_share, (one.agree, one.too_lenient, one.too_strict))] for name, one in rows.items())
    table([title, "agrees with people", "passes what they deny", "denies what they pass"], cells)


def score(report: "JudgedScore") -> None:
    say(f"Judged by {report.judge}, which only reports")
    table(["dimension", "met", "not met"], ([name, *counts.values()] for name, counts in report.dimensions.items()))
    if report.pass_rate is not None:
        say(f"Pass rate with the judge: {report.pass_rate:.1%}")
    if report.unanswered:
        say(f"Not fully judged: {counted(report.unanswered, 'case')}, for which the others stand in that rate")
    if report.corrected and report.sample:
        say(
            "Corrected by people on {drawn} replies: {rate:.1%} (95% interval {low:.1%} to {high:.1%})".format(
                **report.sample, **report.corrected
            )
        )
    else:
        done = "{answered} of its {drawn} replies are answered".format(**report.sample) if report.sample else None
        say(
            f"Not corrected for the judge's errors: {done or 'no one has answered a sample'}. See `goldcase calibrate`."
        )
    if report.agreement:
        say()
        _agreement("dimension", report.agreement)
    if bias := report.length_bias:
        say(
            f"Length: {bias.verdict} (it is {bias.mean:+.0%} kinder than people to the longer half; 95% interval "
            f"{bias.low:+.0%} to {bias.high:+.0%})"
        )
    if report.by_judge.keys() - {report.judge}:
        say()
        _agreement("judge", report.by_judge)
    if drift := report.drift:
        say(
            f"Drift: of {drift.questions} questions that {drift.earlier_judge} answered too, {drift.now_yes} turned to "
            f"yes and {drift.now_no} to no"
        )
