"""How `score`, `gate` and `demo` tell what they found."""

import json
from typing import TYPE_CHECKING, Any

from goldcase.cli import drawn_text, judged_text
from goldcase.cli.printing import as_markdown_text, markdown_table, notes, percent, say, some, table
from goldcase.text.display import counted

if TYPE_CHECKING:
    from goldcase.evaluation.gate import Decision
    from goldcase.evaluation.paired import Difference
    from goldcase.evaluation.rates import Rates, Tally
    from goldcase.evaluation.spending import Spent
    from goldcase.evaluation.summary import Summary


def _rate(counts: "Tally") -> str:
    decided = counts.passed + counts.failed
    return percent(counts.passed / decided if decided else None)


def _left_out(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {why}" for why, count in counts.items() if count) or "none"


def _change(change: "Difference") -> str:
    return (
        f"{change.baseline:.1%} to {change.candidate:.1%}: {change.verdict} "
        f"({change.mean:+.1%}, 95% interval {change.low:+.1%} to {change.high:+.1%})"
    )


def _spent(spent: "Spent") -> str:
    parts = [
        (spent.median_seconds, "{median_seconds:.2f} s an attempt (95th percentile {p95_seconds:.2f} s)"),
        (spent.cost, "cost {cost:,.2f} in all, {cost_per_attempt:.3g} an attempt"),
        (spent.input_tokens, "{input_tokens:,} tokens in"),
        (spent.output_tokens, "{output_tokens:,} tokens out"),
    ]
    return ", ".join([*(text.format(**vars(spent)) for figure, text in parts if figure is not None), *spent.models])


def _breakdowns(report: "Summary") -> list[tuple[str, dict[str, "Rates"]]]:
    tables = {"intent": report.by_intent, "tail": report.by_tail, "failure class": report.by_failure_class}
    return [(title, rows) for title, rows in tables.items() if rows]


def _pass_rates(report: "Summary") -> None:
    """Each rate, and what in it passed on less than full evidence."""
    drawn = (
        "the drawn cases, which favour hard ones" if report.by_failure_class else "the set, which favours hard cases"
    )
    for name, rates in report.by_provenance.items():
        what = drawn if name == "drawn" else counted(rates.cases, "incident" if name == "incident" else "authored case")
        say(f"Pass rate on {what}: {percent(rates.pass_rate)}")
    for title, what, counts in (
        ("Unscored", "a check that code cannot decide", report.unscored),
        ("Not fully tested", "a lookup with no recorded answer", report.unanswered),
    ):
        if counts["cases"]:
            passing = counted(counts["passing"], "of them counts", "of them count")
            say(f"{title}: {counted(counts['cases'], 'case has', 'cases have')} {what}, and {passing} as passing")
    if report.uncaught:
        say(f"Passing these incidents shows nothing, since their labels pass the failure too: {some(report.uncaught)}")


def score(report: "Summary") -> None:
    say(f"{report.version}: {counted(report.scored, 'case')} scored; left out: {_left_out(report.left_out)}\n")
    tallies = ([name, *vars(counts).values(), _rate(counts)] for name, counts in report.dimensions.items())
    table(["dimension", "passed", "failed", "unscored", "rate"], tallies)
    say("\nEscalation: " + ", ".join(f"{name} {percent(share)}" for name, share in report.escalation.items()))
    if any(report.citations.values()):
        say(f"Sources: {_left_out(report.citations)}")
    for title, rows in _breakdowns(report):
        names = [name for name, counts in report.dimensions.items() if counts.failed]
        say()
        cells = (
            [name, row.cases, percent(row.pass_rate), *(_rate(row.dimensions[one]) for one in names)]
            for name, row in rows.items()
        )
        table([title, "cases", "pass", *names], cells, widest=32)
    if report.by_clause:
        say()
        tallies = ([name, *vars(counts).values(), _rate(counts)] for name, counts in report.by_clause.items())
        table(["policy clause", "passed", "failed", "unscored", "rate"], tallies)
    say()
    _pass_rates(report)
    if estimate := report.production:
        say(
            "Production estimate: {rate:.1%} (95% interval {low:.1%} to {high:.1%}) for tickets from {from} to {to}; "
            "{not_covered:.1%} of them are not covered".format(**estimate)
        )
    if report.judged:
        say()
        judged_text.score(report.judged)
        say()
    if report.flaky:
        say(f"Repeats disagree on: {', '.join(report.flaky[:20])}")
    if spent := _spent(report.spent):
        say(f"Spent: {spent}")
    if holes := report.missing_fixtures:
        say(f"\nMissing fixtures ({len(holes)}), to add with `goldcase fixtures import`; --json has them all:")
        asked = ([hole["case"], hole["tool"], json.dumps(hole["args"], ensure_ascii=False)] for hole in holes[:20])
        table(["case", "tool", "arguments"], asked, widest=80)
    say(f"\nFor a person to read ({len(report.borderline)}):")
    table(["case", "why"], ([row["id"], row["why"]] for row in report.borderline), widest=100)
    notes(report.notes)


def gate(report: "Decision", *, markdown: bool = False, most: int = 40) -> None:
    def heading(text: str, level: int = 3) -> None:
        say(f"\n{'#' * level} {as_markdown_text(text)}\n" if markdown else f"\n{text}")

    def listing(header: list[str], rows: list[list[Any]]) -> None:
        if markdown:
            markdown_table(header, rows[:most])
        else:
            table(header, rows[:most], widest=160)
        if len(rows) > most:
            say(f"\nAnd {len(rows) - most} more." if markdown else f"  and {len(rows) - most} more")

    verdict = "passed" if report.passed else "FAILED"
    heading(f"Gate {verdict}: {counted(report.compared, 'case')} compared; left out: {_left_out(report.left_out)}", 2)
    if change := report.difference:
        say(f"Pass rate {_change(change)}")
    if (judged := report.judged) and judged.difference:
        lacking = f"; {counted(judged.unanswered, 'case lacks', 'cases lack')} a verdict" if judged.unanswered else ""
        say(f"With the judge, which never blocks, {_change(judged.difference)}{lacking}")
    if report.untested:
        cases = counted(report.untested, "case")
        say(f"Not fully tested, and not in the pass rate: {cases} with work left undone after a lookup had no answer.")
    if report.unscored:
        have = counted(report.unscored, "case has", "cases have")
        say(f"Unscored: {have} a check that code cannot decide. `goldcase score` lists them.")
    for side, figures in report.spent.items():
        if spent := _spent(figures):
            say(f"{side.capitalize()}: {as_markdown_text(spent) if markdown else spent}")
    for note in report.notes:
        say(f"Note: {as_markdown_text(note) if markdown else note}")
    changed = {name: one for name, one in report.dimensions.items() if one.baseline or one.candidate or one.worse}
    if changed:
        heading("Failing cases by dimension")
        rows = [
            [name, one.baseline, one.candidate, one.worse, "passed" if one.passed else "FAILED"]
            for name, one in changed.items()
        ]
        (markdown_table if markdown else table)(["dimension", "baseline", "candidate", "worse", "gate"], rows)
    for prefix, failures in (("", report.failures), ("Tolerated: ", report.tolerated)):
        for rule in dict.fromkeys(failure.rule for failure in failures):
            own = [failure for failure in failures if failure.rule == rule]
            heading(f"{(prefix + rule).capitalize()} ({len(own)})")
            if any(failure.severity for failure in own):
                listing(
                    ["case", "intent", "severity", "what"],
                    [[one.case, one.intent, one.severity, one.detail] for one in own],
                )
            else:
                listing(["case", "intent", "what"], [[one.case, one.intent, one.detail] for one in own])
    if judged and judged.objections:
        heading(f"What the judge newly denies ({len(judged.objections)})")
        listing(
            ["case", "dimension", "question"], [[one.case, one.dimension, one.question] for one in judged.objections]
        )
    if report.differences:
        heading(f"What the agent did differently ({len(report.differences)})")
        rows = [[row.case, row.outcome, "; ".join(row.changes)] for row in report.differences]
        listing(["case", "outcome", "change"], rows)


def story(report: dict[str, Any]) -> None:
    say(f"Invented {report['tickets']:,} tickets, a training corpus and a policy in {report['workspace']}.\n")
    drawn_text.funnel(report["release"]["funnel"])
    drawn_text.coverage(report["release"]["coverage"])
    say(
        f"Released {report['release']['version']} with policy {report['release']['policy']}, labelled from the "
        "generator's own answers."
    )
    say(
        "\nTwo rule-based agents were replayed on it: the one in production, and a candidate that handles more "
        "requests."
    )
    gate(report["gate"], most=4)
    say(
        "\nThe average rose, and the gate still stops the candidate: it quotes the old return window and skips an "
        "approval."
    )
    say(f"\nSee why, case by case: {report['page']}")
    say(
        f"Next: cd {report['workspace']}, then `goldcase label`, `goldcase report` or `goldcase score "
        f"{report['runs'][1]}`."
    )
