"""One run, or two side by side, as a page on which a person can see why each case failed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from goldcase.evaluation import marking, masking, replies
from goldcase.evaluation.calibration.report import JudgedScore
from goldcase.evaluation.cases import as_json
from goldcase.evaluation.checks.trial import Finding
from goldcase.evaluation.gate import Decision, Failure
from goldcase.evaluation.judging.verdicts import JudgedRun
from goldcase.evaluation.masking import Masked
from goldcase.evaluation.rates import by_provenance, production, rates
from goldcase.evaluation.replies import Reply
from goldcase.evaluation.score_log import Kept
from goldcase.evaluation.scoring import Scored, ScoredRun
from goldcase.labelling import cells
from goldcase.reports import pages, plots
from goldcase.schemas.label import FIELDS, Expectations
from goldcase.schemas.run import DIMENSIONS, Verdict
from goldcase.versioning.workspace import Workspace

_ORDER = ("broke", "worse", "failed", "unscored", "better", "fixed", "same", "unchanged", "passed", "not compared")


@dataclass
class Side:
    name: str
    run: ScoredRun
    judged: JudgedRun | None = None
    judged_score: JudgedScore | None = None

    def verdicts_on(self, reply: Reply) -> list[Verdict]:
        own = self.judged.cases[reply.case_id] if self.judged else []
        return next((one.verdicts for one in own if one.reply.id == reply.id), [])


class Mark(NamedTuple):
    outcome: str
    what: str


@dataclass
class ShownReply:
    repeats: int
    passed: bool
    sentences: list[tuple[str, list[Mark]]]
    calls: list[tuple[dict[str, Any], list[Mark]]]
    told: dict[str, Any]
    elsewhere: list[Mark]
    verdicts: list[Verdict]


@dataclass(eq=False)
class Row:
    scored: Scored
    """In the last run."""
    sides: list[list[ShownReply]]
    change: str
    stops: list[tuple[str, str]]
    """The rules of the gate that it breaks, and how."""
    headline: str
    dimensions: list[str]

    @property
    def thread(self) -> dict[str, Any]:
        found: dict[str, Any] = as_json(self.scored.trials[0].case.input)
        return found

    @property
    def expectations(self) -> list[tuple[str, str]]:
        return [line for expected in self.scored.trials[0].expectations for line in _lines(expected)]


def render(workspace: Workspace, sides: Sequence[Side], decision: Decision | None, scores: list[Kept]) -> str:
    last = sides[-1].run
    held_back = {one for side in sides for one in masking.held_back(workspace, side.run)}
    failures, changes = decision.failures if decision else [], decision.differences if decision else []
    stops: dict[str, list[Failure]] = {one: [] for one in last.cases if one not in held_back}
    for failure in failures:
        stops.get(failure.case or "", []).append(failure)
    found = {
        case_id: [replies.of_case(side.run.cases[case_id]) if case_id in side.run.cases else [] for side in sides]
        for case_id in stops
    }
    remarked = (
        (reply, _remarks(reply, side.verdicts_on(reply), stops[case_id]))
        for case_id, by_side in found.items()
        for side, own in zip(sides, by_side, strict=True)
        for reply in own
    )
    masked, outcomes = masking.mask(workspace, last.opened, remarked), {one.case: one.outcome for one in changes}
    rows = [
        _row(sides, own, masked, stops[case_id], outcomes.get(case_id, "unchanged") if decision else None)
        for case_id, own in found.items()
    ]
    rows.sort(key=lambda row: (not row.stops, _ORDER.index(row.change), row.scored.entry.intent, row.scored.entry.id))
    reasons = Counter(detail for row in rows for detail in dict.fromkeys(detail for _, detail in row.stops))
    # The page opens with one example of each of the commonest reasons.
    examples = [next(row for row in rows if reason in dict(row.stops).values()) for reason, _ in reasons.most_common(3)]
    rows = list(dict.fromkeys([*examples, *rows]))
    return pages.render(
        "run.html",
        "run.js",
        sides=sides,
        rates=[rates(list(side.run.cases.values())) for side in sides],
        by_provenance=[by_provenance(list(side.run.cases.values())) for side in sides],
        estimates=[production(side.run.opened.manifest, list(side.run.cases.values())) for side in sides],
        decision=decision,
        reasons=reasons.most_common(),
        opened=examples or [row for row in rows[:3] if row.headline],
        general=[failure for failure in failures if not failure.case],
        rows=rows,
        held_back=len(held_back & last.cases.keys()),
        dimensions=[name for name in (*DIMENSIONS, "judge") if any(name in row.dimensions for row in rows)],
        plots=plots.of_scores(scores) if len(scores) > 1 else [],
    )


def _remarks(reply: Reply, verdicts: list[Verdict], stops: list[Failure]) -> list[str]:
    """All that the page says about a reply and that may quote it."""
    said = [str(finding) for finding in reply.findings if finding.outcome != "passed"]
    return said + [text for one in verdicts for text in (one.item, one.reason)] + [one.detail for one in stops]


def _row(
    sides: Sequence[Side], found: list[list[Reply]], masked: dict[str, Masked], stops: list[Failure], change: str | None
) -> Row:
    scored = found[-1][0].scored
    said = {text: clean for reply in found[-1] for text, clean in masked[reply.id].remarks.items()}
    shown = [
        [_shown(reply, masked[reply.id], side.verdicts_on(reply)) for reply in own]
        for side, own in zip(sides, found, strict=True)
    ]
    is_denied = any(not verdict.met for reply in shown[-1] for verdict in reply.verdicts)
    if change is None:
        change = "failed" if scored.failed else "unscored" if scored.doubts else "passed"
    return Row(
        scored,
        shown,
        change if all(found) else "not compared",
        [(failure.rule, said[failure.detail]) for failure in stops],
        "; ".join(said[text] for text in [failure.detail for failure in stops] or scored.faults()),
        scored.dimensions("failed") + (["judge"] if is_denied else []),
    )


def _shown(reply: Reply, masked: Masked, verdicts: list[Verdict]) -> ShownReply:
    def marks(findings: list[Finding]) -> list[Mark]:
        return list(dict.fromkeys(Mark(one.outcome, masked.remarks[str(one)]) for one in findings))

    places, sentences = marking.find(reply), marking.sentences_of(masked.text)
    if len(sentences) != len(marking.sentences_of(reply.trial.text)):  # masking has moved them
        places.elsewhere += [one for own in places.sentences.values() for one in own]
        places.sentences = {}
    return ShownReply(
        reply.repeats,
        reply.passes_checks,
        [(text, marks(places.sentences.get(number, []))) for number, text in enumerate(sentences)],
        [(call, marks(places.calls.get(number, []))) for number, call in enumerate(masked.calls)],
        masked.told,
        marks(places.elsewhere),
        [
            one.model_copy(update={name: masked.remarks[getattr(one, name)] for name in ("item", "reason")})
            for one in verdicts
        ],
    )


def _lines(expected: Expectations) -> list[tuple[str, str]]:
    return [(FIELDS[name].title, text) for name, text in cells.of_label(expected).items() if text]
