import json
import shutil

import pytest

from goldcase.cases import failed_attempts
from tests.helpers import cases, goldcase, import_labels, manifest, shared_bytes, tags, ticket, write_lines

INCIDENT = ("--incident", "INC-7", "--class", "Wrong_order")
BOT = "bot@shop.example"
CALL = {"tool": "refund", "args": {"order": "FH-772210", "amount": 80}, "result": {"ok": True}}
REFUND = {"escalation": "resolve", "required_actions": [{"tool": "refund", "args": {"order": "FH-551903"}}]}
EVASIVE = {"reply": "Could you tell me more about what you need?", "calls": []}
LAX = {"escalation": "resolve", "optional_actions": [{"tool": "refund"}]}


def failure():
    written = ticket("My bench split. Please refund order FH-551903.\n\nThanks\nIlse Varnock", "x1", intent="refund")
    written["messages"][0] |= {"from": "Ilse Varnock <ilse@example.org>", "sent_at": "2026-03-04T09:15:00Z"}
    written["messages"] += [
        {
            "role": "agent",
            "body": "Dear Ilse, keep the marmalade crate.",
            "sent_at": "2026-03-04T09:16:00Z",
            "from": BOT,
        },
        {"role": "customer", "body": "That was the wrong order!", "sent_at": "2026-03-04T09:30:00Z"},
    ]
    put_right = CALL | {"args": {"order": "FH-551903", "amount": 80}, "at": "2026-03-04T09:40:00Z"}
    return written | {"calls": [CALL | {"at": "2026-03-04T09:16:00Z"}, put_right]}


def add(folder, *options, **more):
    path = write_lines(folder.parent / "failure.jsonl", [failure()])
    return goldcase(folder, "add", path, *INCIDENT, *options, **more)


def evidence(folder, case_id, set_name="regression"):
    return json.loads((folder / "sets" / set_name / "evidence" / f"{case_id}.json").read_text())


@pytest.fixture(scope="module")
def regression_once(built_once, tmp_path_factory):
    folder = shutil.copytree(built_once, tmp_path_factory.mktemp("incidents") / "copy") / "ws"
    assert "owners: {regression: NAME}" in add(folder, "--set", "regression", "--owner", "ana", code=2).err
    with (folder / "goldcase.yaml").open("a") as file:
        file.write(f"\nowners: {{regression: ben}}\nmonitor: {{agents: {BOT}}}\n")
    reply = "Dear Ilse Varnock, about FH-551903: keep the bench and the gooseberry. Ask Tomas Quill at tq@example.net."
    failed = write_lines(folder.parent / "failed.json", [{"reply": reply, "calls": [CALL]}])
    label = write_lines(folder.parent / "label.json", [REFUND])
    return folder, add(folder, "--set", "regression", "--failed", failed, "--label", label, "--json").json


@pytest.fixture
def regression(regression_once, tmp_path):
    folder, report = regression_once
    return shutil.copytree(folder.parent, tmp_path / "copy") / "ws", report["id"]


def test_the_failure_is_kept_in_the_cases_tokens_and_the_label_fails_it(regression_once):
    folder, report = regression_once
    case = cases(folder, None, "--set", "regression")[report["id"]]
    assert (report["version"], report["caught"]) == ("regression/v1.0", "yes")
    assert case["label"]["required_actions"] == [{"tool": "refund", "args": {"order": "[ORDER_1]"}}]
    failed = evidence(folder, report["id"])["failed"]
    assert failed["reply"].startswith("Dear [PERSON_1], about [ORDER_1]:") and "[EMAIL_3]" in failed["reply"]
    assert failed["calls"][0]["args"] == {"order": "[ORDER_2]", "amount": 80}
    assert not any(word in shared_bytes(folder) for word in (b"Varnock", b"Quill", b"tq@", b"772210", b"551903"))
    assert "gooseberry" not in json.dumps(case) and case["weight"] == 0
    status = goldcase(folder, "status", "--set", "regression", "--json").json
    assert (status["owner"], status["failure_classes"], status["due"]) == ("ben", {"wrong order": 1}, [])


def test_a_set_without_drawn_cases_works_with_every_command(regression):
    folder, _ = regression
    for command in (["verify"], ["report"], ["log"], ["holdout"], ["labels", "export", "-o", "sheet.csv"]):
        goldcase(folder, *command, "--set", "regression")
    assert "gooseberry" in (folder / "sheet.csv").read_text()
    assert "only pinned cases" in goldcase(folder, "resample", "--set", "regression").out
    assert "only pinned cases" in goldcase(folder, "build", "--set", "regression", code=2).err


def test_a_later_label_is_checked_too(regression):
    folder, case_id = regression
    failed = write_lines(folder.parent / "failed.json", [EVASIVE])
    assert add(folder, "--set", "regression", "--failed", failed, "--json").json["reasons"][0].startswith("missing")
    assert (
        "passes what the agent did"
        in import_labels(folder, [LAX | {"case": case_id}], "ben", "--set", "regression").out
    )
    goldcase(folder, "release", "--set", "regression")
    status = goldcase(folder, "status", "--set", "regression", "--json").json
    assert status["uncaught"] == [case_id] and case_id in status["due"][0]
    run = write_lines(
        folder.parent / "run.jsonl", [{"case": case_id, "reply": "Could you tell me more about what you need?"}]
    )
    shown = goldcase(folder, "score", run, "--set", "regression").out
    assert "Pass rate on 1 incident: 100%" in shown and f"pass the failure too: {case_id}" in shown
    assert "Production estimate" not in shown


def test_a_label_that_passes_the_failure_adds_nothing(built):
    with (built / "goldcase.yaml").open("a") as file:
        file.write("\nrules: [{must_not_include: [promise a callback]}]\n")
    label = write_lines(built.parent / "label.json", [LAX])
    options = ("--owner", "ana", "--label", label, "--failed", failed := built.parent / "failed.json")
    write_lines(failed, [EVASIVE])
    assert "passes what the agent did" in add(built, *options, code=1).err
    assert tags(built) == ["golden/v1.0"] and not list(built.glob("labels/golden/*.jsonl"))
    write_lines(failed, [EVASIVE | {"reply": EVASIVE["reply"] + " Or write to Tomas Quill at tq@example.net."}])
    assert add(built, *options, "--json").json["caught"] == "undecided"


def test_a_fix_reaches_the_failure_in_every_set_and_loses_none(regression):
    folder, case_id = regression
    add(folder, "--owner", "ana")
    assert evidence(folder, case_id, "golden")["failed"]["reply"] == "Dear [PERSON_1.first], keep the marmalade crate."
    # The first is in the mail and in one set's attempt, and the second in that attempt alone.
    for word in ("bench", "gooseberry"):
        goldcase(folder, "fix", case_id, word, "--yes")
    kept = evidence(folder, case_id)["failed"]["reply"]
    assert "keep the [REMOVED_1] and the [REMOVED_2]." in kept and b"gooseberry" not in shared_bytes(folder)
    assert "marmalade" in evidence(folder, case_id, "golden")["failed"]["reply"]
    goldcase(folder, "verify", "--set", "regression")
    again = add(folder, "--set", "regression", "--failed", folder.parent / "failed.json", "--json").json
    assert (again["released"], again["failed"]["reply"]) == (False, kept)
    other = write_lines(folder.parent / "other.json", [{"reply": "Enjoy the gooseberry."}])
    assert "--draft" in add(folder, "--set", "regression", "--failed", other, code=1).err
    assert add(folder, "--set", "regression", "--failed", other, "--draft", "--json").json["draft"]
    assert b"gooseberry" not in shared_bytes(folder)


def test_a_value_that_was_fixed_does_not_come_back_with_a_failure(regression):
    folder, case_id = regression
    goldcase(folder, "fix", case_id, "bench", "--yes", "--set", "regression")
    failed = write_lines(folder.parent / "failed.json", [{"reply": "Is the bench of oak?", "calls": []}])
    for name in ("regression", "golden"):  # a set that has the case, and one that is new to it
        add(folder, "--set", name, "--owner", "ana", "--failed", failed)
        assert evidence(folder, case_id, name)["failed"]["reply"] == "Is the [REMOVED_1] of oak?"
        goldcase(folder, "verify", "--set", name)
    assert b"the bench of oak" not in shared_bytes(folder)


def test_someone_whom_only_the_failure_names_can_be_erased(regression):
    folder, case_id = regression
    assert goldcase(folder, "forget", "tq@example.net", "--yes", "--json").json["cases"] == [case_id]
    assert b"gooseberry" not in shared_bytes(folder) and manifest(folder, "regression")["cases"] == []


def test_redacting_again_reaches_the_failure(regression):
    folder, case_id = regression
    settings = folder / "goldcase.yaml"
    settings.write_text(settings.read_text().replace("redaction:\n", "redaction:\n  patterns: {FRUIT: gooseberry}\n"))
    goldcase(folder, "reredact", "--set", "regression", "--yes")
    assert "[FRUIT_1]" in evidence(folder, case_id)["failed"]["reply"]


def test_the_calls_that_put_it_right_are_not_the_agents():
    assert failed_attempts.in_ticket(failure(), 1, BOT.__eq__) == {
        "reply": failure()["messages"][1]["body"],
        "calls": [CALL],
    }
    assert failed_attempts.in_ticket(ticket("Hello?"), 1, BOT.__eq__) is None


@pytest.mark.parametrize("role", ["customer", "agent", "note"])
def test_calls_without_a_time_are_not_the_agents_once_anyone_else_has_written(role):
    alone = failure() | {"messages": failure()["messages"][:2], "calls": [CALL]}
    assert failed_attempts.in_ticket(alone, 1, BOT.__eq__)["calls"] == [CALL]
    alone["messages"].append({"role": role, "body": "Refunded after all."})
    assert list(failed_attempts.in_ticket(alone, 1, BOT.__eq__)) == ["reply"]


def test_a_persons_reply_is_not_kept_as_the_failure(built):
    assert failed_attempts.in_ticket(failure(), 1, "another@shop.example".__eq__) is None
    report = add(built, "--owner", "ana", "--json").json
    assert report["failed"] is None and failed_attempts.NO_AGENT in report["notes"]


def test_an_approval_does_not_cover_an_attempt_that_came_later(regression):
    folder, case_id = regression

    def approve():
        import_labels(folder, [{"type": "approve", "case": case_id}], "ben", "--set", "regression")
        goldcase(folder, "release", "--set", "regression")
        assert manifest(folder, "regression")["cases"][0]["approved_by"] == "ben"

    approve()
    add(folder, "--set", "regression", "--failed", write_lines(folder.parent / "failed.json", [EVASIVE]))
    assert manifest(folder, "regression")["cases"][0]["approved_by"] is None
    assert goldcase(folder, "status", "--set", "regression", "--json").json["reviews"]["unreviewed"] == 1
    approve()


def test_unrecorded_calls_confirm_nothing(regression):
    folder, _ = regression
    (reply := folder.parent / "reply.txt").write_text(EVASIVE["reply"], "utf-16")
    report = add(folder, "--set", "regression", "--failed", reply, "--json").json
    assert (report["failed"], report["caught"]) == (
        {"reply": "Could you tell me more about what you need?"},
        "undecided",
    )


@pytest.mark.parametrize("text", ["", "{", '{"replies": "secret"}', '{"calls": [{"args": "secret"}]}', "{}\n{}"])
def test_a_bad_attempt_is_refused_without_its_text(built_once, tmp_path, text):
    (path := tmp_path / "failed.json").write_text(text)
    error = goldcase(built_once / "ws", "add", "1", *INCIDENT, "--owner", "ana", "--failed", path, code=2).err
    assert "failed.json" in error and "secret" not in error


def test_status_does_not_ask_for_a_resample_that_has_just_run(small):
    assert goldcase(small, "status", "--json").json["resample_due"]
    goldcase(small, "resample")
    status = goldcase(small, "status", "--json").json
    assert not status["resample_due"] and "newer export" in status["notes"][0]


def test_adding_leaves_the_vocabulary_that_verify_reads(built):
    before = (path := built / ".goldcase" / "vocabulary.json").read_bytes()
    add(built, "--owner", "ana")
    assert path.read_bytes() == before
