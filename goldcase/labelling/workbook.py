"""The .xlsx file that a labeller fills in, with its drop-down lists."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from goldcase import files
from goldcase.labelling.cells import COLUMNS, DRAFT
from goldcase.schemas.label import FIELDS, Spec


def write(output: Path, rows: list[list[str]], tools: list[str], clauses: list[str]) -> None:
    book = Workbook()
    sheet, lists = book.worksheets[0], book.create_sheet("choices")
    sheet.title, sheet.freeze_panes, lists.sheet_state = "labels", "B2", "hidden"
    wrapped, grey = Alignment(wrap_text=True, vertical="top"), PatternFill("solid", fgColor="F1F1EC")

    def put(target: Any, row: int, column: int, text: str) -> Any:
        cell = target.cell(row, column, ILLEGAL_CHARACTERS_RE.sub("", text) or None)
        cell.data_type = "s" if text else "n"  # so `=` starts no formula
        cell.number_format, cell.alignment = "@", wrapped
        return cell

    for number, row in enumerate([list(COLUMNS), *rows], 1):
        for column, (name, text) in enumerate(zip(COLUMNS, row, strict=True), 1):
            cell = put(sheet, number, column, text)
            if number == 1:
                cell.font = Font(bold=True)
            elif name not in (*FIELDS, "confirm"):
                cell.fill = grey

    def offered(spec: Spec) -> Sequence[str]:
        by_shape = {"flag": ["yes", "no"], "actions": tools, "action sets": tools}
        return clauses if spec.suggests == "clauses" else by_shape.get(spec.shape, spec.choices)

    choices = {"confirm": ["yes", DRAFT], **{name: offered(spec) for name, spec in FIELDS.items()}}
    one_word = ["status", "confirm", *(name for name, spec in FIELDS.items() if spec.shape in ("choice", "flag"))]
    for column, name in enumerate(COLUMNS, 1):
        letter = get_column_letter(column)
        sheet.column_dimensions[letter].width = (
            80 if name in ("thread", "evidence") else 45 if "draft" in name else 12 if name in one_word else 26
        )
        sheet.column_dimensions[letter].hidden = name == "sheet_info"
        for number, choice in enumerate(choices.get(name, ()), 1):
            put(lists, number, column, choice)
        if choices.get(name):
            # Where a cell may hold several items, the list only suggests.
            rule = DataValidation(
                type="list",
                formula1=f"choices!${letter}$1:${letter}${len(choices[name])}",
                allow_blank=True,
                showErrorMessage=name in one_word,
            )
            rule.add(f"{letter}2:{letter}{len(rows) + 2}")
            sheet.add_data_validation(rule)
    with files.replacing(output) as scratch:
        book.save(scratch)
