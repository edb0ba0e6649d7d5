import pytest

from tests.helpers import edit, goldcase, import_labels, shared_bytes, tags
from tests.small_set import case_with


@pytest.mark.parametrize(
    ("option", "text"),
    [
        ("--incident", "call Sarah Jenkins on 202-555-0188"),
        ("--incident", "INC-7 for Sarah Jenkins"),
        ("--class", "wrong refund to sarah@example.org"),
        ("--owner", "ana 202-555-0188"),
    ],
)
def test_an_incident_s_options_are_checked(small, option, text):
    options = {"--incident": "INC-20417", "--class": "missing action", "--owner": "Ana Silva"}
    refusal = goldcase(small, "add", "0", *sum((options | {option: text}).items(), ()), code=2).err
    assert option in refusal and text not in refusal and len(tags(small)) == 1
    goldcase(small, "add", "0", *sum(options.items(), ()))


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("  remove: [Sarah Jenkins]", "remove.txt"),
        ("  remove: [zqboloco]", "remove.txt"),
        ("  # sarah.jenkins@example.org asked for this", "comment on line"),
        ("intents: {examples: {refund: ['Refund me. Regards, Sarah Jenkins']}}", "intents.examples"),
    ],
)
def test_personal_data_in_the_settings_is_not_committed(small, line, advice):
    edit(small / "goldcase.yaml", "  # patterns:", f"{line}\n  # patterns:")
    assert advice in goldcase(small, "release", "--yes", code=1).err
    goldcase(small, "forget", case_with(small, "bench"), "--yes", code=1)
    edit(small / "goldcase.yaml", line, "  remove: [blue sky]")
    goldcase(small, "release")
    assert b"enkins" not in shared_bytes(small) and b"zqboloco" not in shared_bytes(small)


def test_a_labeller_s_name_holds_no_number(small):
    import_labels(small, [{"case": case_with(small, "bench"), "escalation": "resolve"}], "ana 202-555-0188", code=2)
