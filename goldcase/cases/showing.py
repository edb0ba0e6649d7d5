"""The one step for tickets that are shown outside a set, as to a shadow run's agents or on a review sheet."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from goldcase.cases import redacting
from goldcase.labelling import reviews
from goldcase.labelling.store import every_fix
from goldcase.schemas.ticket import Ticket
from goldcase.steps import step
from goldcase.versioning import origin
from goldcase.versioning.workspace import Workspace

if TYPE_CHECKING:
    from goldcase.redaction.pipeline import Redacted

WITHHELD = "case erased, fixed or in doubt"


class Showable(NamedTuple):
    by_id: dict[str, "Redacted"]
    passed_over: Counter[str]


@step("redact", lambda showable: f"{len(showable.by_id):,} may be shown")
def redact(workspace: Workspace, tickets: Sequence[Ticket], cuts: Sequence[int] | None = None) -> Showable:
    """A ticket in whose case someone has found personal data is passed over: the redactor would miss it again."""
    from goldcase.redaction import pipeline

    key, rules, erased = workspace.sets.key(), workspace.house_rules(), workspace.erasures.read()
    # The remove list is not among these, since the redactor applies it.
    withheld = {*erased.cases, *erased.fixes, *every_fix(workspace), *reviews.identifiable(workspace)}
    showable = Showable({}, Counter())
    for ticket, result in zip(tickets, pipeline.redact(tickets, rules, cuts), strict=True):
        if origin.as_known(key.case_id, withheld, ticket["id"]) in withheld:
            showable.passed_over[WITHHELD] += 1
        elif reason := redacting.why_unfit(result, redacting.people_in(ticket, result, key), erased.barred):
            showable.passed_over[reason] += 1
        else:
            showable.by_id[ticket["id"]] = result
    return showable
