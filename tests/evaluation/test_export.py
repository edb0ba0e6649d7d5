import csv
import json
import re

import goldcase as package
from tests.helpers import cases, goldcase, import_labels, ticket, workspace


def test_exports_keep_customer_text_as_text(tmp_path):
    body = "file://x.py {{ 7*7 }} {% raw %} {# c [DEEPEVAL:IMAGE:x] order A-5531, thanks,\nIlse"
    folder = workspace(
        tmp_path,
        [
            ticket(
                body,
                intent="=cmd()",
                subject="=1+1",
                customer={"name": "Ilse Varnock"},
                fixtures={"get_order": {"id": "A-5531"}},
            )
        ],
    )
    goldcase(folder, "build")
    (case_id,) = cases(folder)
    import_labels(
        folder,
        [
            {
                "case": case_id,
                "escalation": "resolve",
                "must_include": ["[ORDER_1]", "offer to check the order"],
                "tone": ["no upsell"],
            }
        ],
    )
    goldcase(folder, "release")

    def exported(form, name="out.json"):
        goldcase(folder, "export", "--format", form, "-o", tmp_path / name)
        return (tmp_path / name).read_text()

    (test,) = json.loads(exported("promptfoo"))
    assert [check["type"] for check in test["assert"]] == ["icontains", "llm-rubric", "llm-rubric"]
    assert not any(re.search(r"^file:|\{[{%#]", value) for value in test["vars"].values())
    assert "[DEEPEVAL:" not in exported("deepeval")
    assert not any(
        cell.startswith("=") for row in csv.reader(exported("csv", "out.csv").splitlines(keepends=True)) for cell in row
    )
    assert json.loads(exported("inspect", "out.jsonl"))["metadata"]["must_contain"] == ["[ORDER_1]"]
    assert json.loads(exported("langfuse", "out.jsonl"))["id"] == f"golden-{case_id}"
    assert json.loads(exported("threads"))[0]["expect"]["action"] == "reply"
    assert json.loads(exported("rubric"))["cases"][0]["must_include"] == ["[ORDER_1]", "offer to check the order"]
    (case,) = package.load("v1.1", workspace=folder, labelled=True, surrogates=True)
    order = case.fixtures["get_order"]["id"]
    assert order.isdigit() and order in case.input.messages[0].body and case.label.must_include[0] == order
    assert not re.search(r"\[[A-Z]+_\d", case.model_dump_json())
