import re

import pytest
from ruamel.yaml import YAML

from tests.helpers import CHECKOUT, write_lines
from tests.sources.samples import EXPORTS, ILSE, T1, T2, T3, THREAD, pulled, threads


def documented(marker):
    blocks = re.findall(r"```yaml\n(.*?)```", (CHECKOUT / "docs" / "sources.md").read_text(), re.DOTALL)
    return YAML(typ="safe").load(next(block for block in blocks if marker in block))["sources"][0]


@pytest.mark.parametrize("name", EXPORTS)
def test_exports_are_recognised_by_shape(tmp_path, name):
    found = pulled(tmp_path, str(write_lines(tmp_path / "export.json", [EXPORTS[name]])))
    assert threads(found) == {"1": THREAD}
    assert found.frame["customer"].to_list() == ["77"]


def test_an_incomplete_zendesk_ticket_is_counted(tmp_path):
    cut_off = EXPORTS["zendesk"] | {"id": 2, "comments": [{"error": "MaximumCommentsSizeExceeded"}]}
    assert pulled(tmp_path, str(write_lines(tmp_path / "z.json", [EXPORTS["zendesk"], cut_off]))).dropped == {
        "incomplete in the export": 1
    }


def test_the_documented_help_scout_mapping(tmp_path):
    parts = [
        ("message", "user", "Sorry!", T3),
        ("lineitem", "user", None, T2),
        ("note", "user", "Check stock.", T2),
        ("customer", "customer", "It broke.", T1),
    ]
    embedded = [
        {"type": kind, "createdBy": {"type": by}, "body": body, "createdAt": at, "state": "published"}
        for kind, by, body, at in parts
    ]
    write_lines(
        tmp_path / "helpscout.jsonl",
        [
            {
                "id": 1,
                "createdAt": T1,
                "subject": "Lamp",
                "tags": [],
                "primaryCustomer": ILSE,
                "_embedded": {"threads": embedded},
            }
        ],
    )
    assert threads(pulled(tmp_path, documented("helpscout"))) == {"1": THREAD}


def test_the_documented_salesforce_mapping(tmp_path):
    (tmp_path / "EmailMessage.csv").write_text(
        "ID,PARENTID,INCOMING,STATUS,SUBJECT,TEXTBODY,FROMADDRESS,TOADDRESS,MESSAGEDATE\n"
        "a,500x,true,1,Lamp,It broke.,ilse@example.org,h@shop.example,2026-03-04T09:00:00.000+0000\n"
        "b,500x,false,5,Re: Lamp,A draft,h@shop.example,ilse@example.org,2026-03-04T10:00:00.000+0000\n"
        "c,500x,false,3,Re: Lamp,Sorry!,h@shop.example,ilse@example.org,2026-03-04T11:00:00.000+0000\n"
    )
    assert threads(pulled(tmp_path, documented("EmailMessage"))) == {"500x": [THREAD[0], THREAD[2]]}
