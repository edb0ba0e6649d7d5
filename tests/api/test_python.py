import doctest
import json
import re
import shutil
import subprocess
import sys
from dataclasses import asdict
from datetime import date, datetime

import polars as pl
import pytest

import goldcase
from goldcase.redaction import loose_values, pipeline
from tests import helpers

SCRIPT = """
import goldcase.overlaps.scan, goldcase, multiprocessing
from goldcase import overlap, parallel
from goldcase.api.calling import public
assert overlap is goldcase.overlap and overlap(["Where is the oak bench that I ordered in May?"], ["No."]).sought == 1
assert public(lambda: list(parallel.run(abs, [-1, -2], "", processes=2)))() == [1, 2]
assert not multiprocessing.active_children()
"""


@pytest.fixture(scope="module")
def labelled(built_once, tmp_path_factory):
    folder = shutil.copytree(built_once, tmp_path_factory.mktemp("api") / "copy") / "ws"
    helpers.import_labels(folder, [{"case": case_id, "escalation": "resolve"} for case_id in helpers.cases(folder)])
    helpers.goldcase(folder, "release")
    return folder


@pytest.fixture
def redact(tmp_path):
    """Skips the test where the command would."""
    helpers.goldcase(tmp_path, "redact", helpers.write_lines(tmp_path / "t.jsonl", [helpers.ticket("Hi")]), "-o", "x")
    return goldcase.redact


def test_the_manuals_examples(labelled, redact, monkeypatch, capfd):
    monkeypatch.chdir(labelled)
    examples = "\n".join(
        re.findall(r"```pycon\n(.*?)```", (helpers.CHECKOUT / "docs/python.md").read_text(), re.DOTALL)
    )
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(examples, {}, "python.md", None, 0))
    assert result.attempted > 15 and not result.failed and capfd.readouterr().err == ""


def test_a_script_without_a_guard_gets_the_function_whatever_it_imported_first(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_tickets_come_out_as_from_the_command(tmp_path, redact):
    path = helpers.write_lines(tmp_path / "in.jsonl", tickets := helpers.invented(2))
    helpers.goldcase(tmp_path, "redact", path, "-o", "out.jsonl")
    assert redact(path) == redact(tickets) == helpers.read_lines(tmp_path / "out.jsonl") != tickets


def test_a_frame_keeps_the_types_of_what_stays(redact):
    frame = pl.DataFrame(
        {
            "phone": [2025550147, None],
            "birth_date": [date(1980, 1, 2), None],
            "created": [datetime(2026, 1, 2, 3), None],
            "total": [12.5, float("nan")],
        }
    )
    done = redact(frame.lazy())
    assert done.select("phone", "birth_date").rows() == [("[PHONE_1]", "[BIRTH_DATE_1]"), (None, None)]
    assert done.select("created", "total").equals(frame.select("created", "total"))


def test_nothing_is_passed_through_unread(redact):
    done = redact([4111111111111111, {"$calls": "ilse@example.org", "ilse@example.org": ("x",)}, None, ""])
    assert "4111" not in str(done) and "ilse" not in str(done) and done[2:] == [None, ""]
    with pytest.raises(goldcase.BadInput, match="position 1 holds something of the type bytes"):
        redact(["Hello", {"scan": b"Ilse"}])


def test_what_fails_the_leak_check_keeps_its_place(monkeypatch):
    def leaking(tickets, _):
        return [pipeline.Redacted(one, 1, None, [], 0, leaks=number) for number, one in enumerate(tickets)]

    monkeypatch.setattr(pipeline, "redact", leaking)
    done = loose_values.redact(["Hello", {"text": "Ilse", "ilse@example.org": 2025550147}], None)
    assert done == ["Hello", {"text": "[WITHHELD_1]", "[WITHHELD_1]1": "[WITHHELD_1]"}]


@pytest.mark.parametrize(
    "against", [[], ["train.jsonl"], "a secret of my own", {"text": "a secret"}, [{"a": {1}}], [""]]
)
def test_a_mistaken_corpus_never_passes_for_a_clean_one(against):
    with pytest.raises(goldcase.BadInput) as caught:
        goldcase.overlap(["Where is the oak bench that I ordered in May?"], against)
    assert "secret" not in str(caught.value) and "goldcase-" not in str(caught.value)


def test_a_score_is_the_commands_in_any_form(labelled, tmp_path):
    first, second, *_ = goldcase.load(workspace=labelled)
    calls = [{"tool": "refund", "args": {"order": "[ORDER_1]"}}, {"tool": "search_help", "args": {"query": "care"}}]
    hole = {"tool": "search_help", "args": {"query": "oil"}, "missing": True}
    reply = "Could you tell me more about what you need?"
    run = [{"case": first.id, "reply": reply, "calls": calls}, {"case": second.id, "reply": reply, "calls": [hole]}]
    path = helpers.write_lines(tmp_path / "run.jsonl", run)
    printed = helpers.goldcase(labelled, "score", path, "--json").json
    for form in (run, pl.read_ndjson(path), path):
        assert json.loads(json.dumps(asdict(goldcase.score(form, workspace=labelled)))) == printed
    assert (printed["cases"][1]["passed"], printed["cases"][1]["unanswered"]) == (True, ["search_help"])
    shown = helpers.goldcase(labelled, "score", path).out
    assert "1 case has a lookup with no recorded answer, and 1 of them counts as passing" in shown
    with pytest.raises(goldcase.BadInput, match="`run`, line 1: `replies` is not known"):
        goldcase.score([{"case": first.id, "replies": ""}], workspace=labelled)


@pytest.mark.parametrize(("more", "found"), [({"paid": "yes"}, "1"), ({"Ticket No": "T-7"}, "T-7")])
def test_a_match_has_its_id_or_else_its_position(more, found):
    text = "Where is the oak bench that I ordered in May? It should have come last week."
    sought = [{"body": "My lamp is dim, and I would like another."}, {"body": text, **more}]
    assert [match.id for match in goldcase.overlap(sought, [text]).matches] == [found]


def test_advice_names_the_argument_and_not_the_option():
    with pytest.raises(goldcase.BadInput, match=r'mapping={"body": "COLUMN"}'):
        goldcase.overlap([{"id": "1", "prose": "Where is my bench?"}], ["No."])
