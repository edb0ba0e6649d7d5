import csv

import openpyxl
import pytest

from tests.helpers import (
    cases,
    goldcase,
    import_labels,
)

REFUND = {"tool": "refund", "args": {"order": "[ORDER_1]", "amount": 84.2}}


@pytest.mark.parametrize("name", ["sheet.xlsx", "sheet.csv"])
def test_spreadsheets_round_trip(built, name):
    first, second = list(cases(built))[:2]
    label = {
        "case": first,
        "escalation": "either",
        "required_actions": [REFUND, {"tool": "search_help", "args": {"query": "it's 30"}}],
        "must_include": ["=30 days", "-5%"],
        "clauses": ["refunds/return-window"],
    }
    import_labels(built, [label])
    path = built.parent / name
    goldcase(built, "labels", "export", "-o", path)
    assert goldcase(built, "labels", "import", path, "--labeller", "ben", "--json").json["labels"] == 0
    if name.endswith("csv"):
        rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines(keepends=True)))
        assert not any(cell.startswith(("=", "-")) for row in rows for cell in row.values())
        for row in rows:
            row |= {
                first: {"escalation": "Resolve"},
                second: {"escalation": "escalate", "forbidden_actions": "refund; order_replacement"},
            }.get(row["case"], {})
        with path.open("w", newline="") as file:
            csv.writer(file, delimiter=";").writerows([rows[0], *(row.values() for row in rows)])
    else:
        book = openpyxl.load_workbook(path)
        sheet, columns = book["labels"], [cell.value for cell in book["labels"][1]]
        assert (
            not any(cell.data_type == "f" for row in sheet for cell in row)
            and len(sheet.data_validations.dataValidation) == 9
        )
        rows = {row[0].value: dict(zip(columns, row, strict=True)) for row in sheet}
        rows[first]["escalation"].value, rows[second]["escalation"].value = "Resolve", "escalate"
        rows[second]["forbidden_actions"].value = "refund\norder_replacement"
        book.save(path)
    goldcase(built, "labels", "import", path, "--labeller", "ben")
    goldcase(built, "release")
    assert cases(built)[first]["label"] == label | {"escalation": "resolve"}
    assert cases(built)[second]["label"]["forbidden_actions"] == [{"tool": "refund"}, {"tool": "order_replacement"}]
