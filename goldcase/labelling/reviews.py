"""Where a case stands in the redaction review, going by its records."""

from goldcase.schemas.record import Record


def rejecter(records: list[Record]) -> str | None:
    """A rejection stands until someone approves the case."""
    return _standing(records, "reject", undone_by=("approve",))


def approver(records: list[Record]) -> str | None:
    """An approval is of the text as it was, so a later fix undoes it too."""
    return _standing(records, "approve", undone_by=("reject", "fix"))


def _standing(records: list[Record], verdict: str, undone_by: tuple[str, ...]) -> str | None:
    last = next((record for record in reversed(records) if record.type in (verdict, *undone_by)), None)
    return last.by if last and last.type == verdict else None
