"""A sheet's `fixtures` cell: telling whether someone edited it, and what they changed."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import orjson

from goldcase import files
from goldcase.errors import BadInput
from goldcase.labelling.submission import Submission

if TYPE_CHECKING:
    from goldcase.labelling.intake import Intake

CELL_LIMIT = 32_000
MARK = "fixtures:"
"""In `sheet_info`, before the fingerprint of the cell as it was exported."""
EDITED = "fixtures cell"
"""The type of a submission that still has to be compared with its case."""


def as_cell(value: Any) -> str:
    return orjson.dumps(value, option=orjson.OPT_INDENT_2).decode()[:CELL_LIMIT]


def fingerprint(cell: str) -> str:
    """Without what saving a sheet can change: spacing, and letters that its encoding lacks."""
    return files.digest(re.sub(r"[^!-~]|\?", "", cell), 8)


def from_row(place: str, case_id: str, cell: str, info: list[str]) -> list[Submission]:
    """A sheet that someone made from nothing has no `info`, and one from an earlier release no fingerprint."""
    exported = next((word.removeprefix(MARK) for word in info if word.startswith(MARK)), "" if info else None)
    is_untouched = not cell.strip() or fingerprint(cell) == exported
    return [] if is_untouched else [Submission(place, EDITED, {"case": case_id, "cell": cell, "exported": exported})]


def spelt_out(submissions: list[Submission], intake: "Intake") -> list[Submission]:
    """With a submission for each fixture that an edited cell adds, changes or removes."""
    return [one for given in submissions for one in (_changes(given, intake) if given.type == EDITED else [given])]


def _changes(given: Submission, intake: "Intake") -> list[Submission]:
    case_id, cell, exported = (given.content[name] for name in ("case", "cell", "exported"))
    if case_id not in intake.entries:
        # The intake says why a case is not there.
        return [replace(given, type="fixture")]
    now = intake.view(case_id, intake.records.get(case_id, [])).case["fixtures"]
    if fingerprint(cell) == fingerprint(as_cell(now)):
        return []
    try:
        written = dict(orjson.loads(cell).items())
    except (orjson.JSONDecodeError, AttributeError):
        raise BadInput(
            f'{given.place}: write `fixtures` as JSON, such as {{"get_order": {{"status": "shipped"}}}}, or empty it.'
        ) from None
    changes = [
        {"name": name, "value": value}
        for name, value in written.items()
        if name not in now or fingerprint(orjson.dumps(value).decode()) != fingerprint(orjson.dumps(now[name]).decode())
    ]
    changes += [{"name": name, "removed": True} for name in now if name not in written and exported]
    # An old cell could bring back what a colleague has corrected, or a value that `fix` has taken out.
    if changes and exported is not None and exported != fingerprint(as_cell(now)):
        raise BadInput(
            f"{given.place}: `fixtures` differs from the case, which may have changed since this sheet was made. "
            "Empty that cell, or make the edit in a new sheet."
        )
    return [replace(given, type="fixture", content={"case": case_id, **change}) for change in changes]
