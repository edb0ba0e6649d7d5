from tests.helpers import (
    cases,
    goldcase,
    read_lines,
    ticket,
    write_lines,
)


def test_an_incident_from_a_file(built):
    failure = ticket("It broke.", "x1", intent="refund")
    failure["messages"] += [
        {"role": "agent", "body": "Which one?"},
        {"role": "customer", "body": "The oak one."},
        {"role": "agent", "body": "Wrong answer."},
    ]
    path = write_lines(built.parent / "failure.jsonl", [failure])
    case_id = goldcase(
        built, "add", path, "--incident", "INC-7", "--class", "wrong order", "--owner", "ana", "--turn", 2, "--json"
    ).json["id"]
    assert [message["body"] for message in cases(built)[case_id]["input"]["messages"]] == [
        "It broke.",
        "Which one?",
        "The oak one.",
    ]
    goldcase(built, "report", "-o", built.parent / "report.html")
    assert "INC-7" in (built.parent / "report.html").read_text()
    assert read_lines(built.parent / "exported.jsonl")[0].keys() == {
        "id",
        "intent",
        "state",
        "period",
        "tail",
        "now",
        "input",
        "fixtures",
        "label",
        "weight",
        "stale",
    }
