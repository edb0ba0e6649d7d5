"""Recent tickets as cases that belong to no set: drawn at random, cut, redacted and checked for leaks."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from goldcase.cases import cutting, describing, redacting, showing
from goldcase.cases.cutting import Cut
from goldcase.cases.raw_tickets import RawTickets
from goldcase.erasure.fixes import Documents
from goldcase.errors import CheckFailed
from goldcase.evaluation.surrogates import with_surrogates
from goldcase.sampling import periods
from goldcase.sampling.describe import Described
from goldcase.schemas.case import Case
from goldcase.schemas.manifest import Stratification
from goldcase.schemas.settings import Sampling
from goldcase.schemas.ticket import Message
from goldcase.schemas.tools import Rulebook
from goldcase.versioning.workspace import Workspace

MOST_TRIED = 3
"""Times the size. If fewer than one ticket in so many can become a case, more would only cost time."""


@dataclass(frozen=True)
class Wanted:
    size: int = 100
    days: int = 7
    seed: int = 0
    as_of: date | None = None


@dataclass
class Recent:
    ticket: str
    case: Case
    reply: Message | None
    """The first that the customer really got."""
    has_calls: bool
    """Whether the ticket records the calls that were made for it."""


@dataclass
class Sample:
    cases: list[Recent]
    first: date
    last: date
    eligible: int
    passed_over: Counter[str]


def draw(workspace: Workspace, tickets: RawTickets, wanted: Wanted, book: Rulebook, *, surrogates: bool) -> Sample:
    """Every ticket of those days has the same chance, so a share of the sample estimates that share of the traffic."""
    last = wanted.as_of or tickets.newest_day()
    sample = Sample([], last - timedelta(days=wanted.days - 1), last, 0, Counter())
    described = _describe(workspace, tickets, wanted, sample)
    in_line, sample.eligible = described.rows.lowest(MOST_TRIED * wanted.size, "draw_order"), len(described.rows)
    rules, barred = workspace.house_rules(), workspace.erasures.read().barred
    while len(rows := in_line.head(wanted.size - len(sample.cases))):
        in_line, cuts = in_line[len(rows) :], cutting.cut(tickets, described, rows)
        showable = showing.redact(workspace, [cut.ticket for cut in cuts], [cut.shown for cut in cuts])
        sample.passed_over += showable.passed_over
        for cut in (cut for cut in cuts if cut.ticket["id"] in showable.by_id):
            made = redacting.as_documents(cut, showable.by_id[cut.ticket["id"]], rules, tickets.key, barred)
            if isinstance(made, str):
                sample.passed_over[made] += 1
            else:
                sample.cases.append(_recent(cut, made, book, surrogates=surrogates))
    if not sample.cases:
        reasons = ", ".join(f"{count} {why}" for why, count in sample.passed_over.items())
        raise CheckFailed(f"No ticket from {sample.first} to {last} could become a case: {reasons}.")
    return sample


def _describe(workspace: Workspace, tickets: RawTickets, wanted: Wanted, sample: Sample) -> Described:
    sampling: Sampling = workspace.settings.sampling.model_copy(update={"preset": None, "seed": wanted.seed})
    days = Stratification(sample.first, sample.last, [periods.span(sample.first, sample.last)], [])
    return describing.describe_cleanly(workspace, tickets, sampling, sample.last, days, cases=wanted.size)


def _recent(cut: Cut, documents: Documents, book: Rulebook, *, surrogates: bool) -> Recent:
    stored: dict[str, Any] = dict(documents.case)
    # The customer may have written again before anyone answered, and the reply is then to more than the agent saw.
    reply = next((one for one in documents.evidence["messages"] if one["role"] != "note"), None)
    reply = reply if reply and reply["role"] == "agent" else None
    if surrogates:
        stored, reply = with_surrogates(stored), with_surrogates(stored | {"input": reply})["input"]
    case = Case.from_stored(stored, None, book.rules_for(stored["intent"]))
    return Recent(cut.raw["id"], case, reply, "calls" in cut.raw)
