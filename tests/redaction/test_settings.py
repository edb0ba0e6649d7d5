"""What a team adds: words, patterns, Presidio recognizers and languages."""

import json
import os
import subprocess

import pytest

from goldcase.models import store
from tests.helpers import goldcase, read_lines, ticket, write_lines
from tests.redaction.samples import text


def test_house_rules():
    settings = {"keep": ["Billy Bookcase"], "remove": ["project nightjar"], "patterns": {"member": r"M/\d\d"}}
    assert (
        text("M/42 bought a Billy Bookcase for Project Nightjar.", settings=settings)
        == "[MEMBER_1] bought a Billy Bookcase for [REMOVED_1]."
    )


RECOGNIZERS = """
recognizers:
  - name: lockers
    supported_language: en
    supported_entity: LOCKER
    patterns: [{name: locker, regex: 'L-\\d\\d\\b', score: 0.3}]
    context: [locker]
    score_thresholds: {default: 0.5}
"""
CLASS = """
from presidio_analyzer import PatternRecognizer

class Wards(PatternRecognizer):
    def __init__(self):
        super().__init__("WARD", deny_list=["maternity"], supported_language="de")
"""


def through_the_command(folder, body, settings, code=0):
    (folder / "goldcase.yaml").write_text(json.dumps({"redaction": settings}))
    write_lines(folder / "in.jsonl", [ticket(body)])
    outcome = goldcase(folder, "redact", "in.jsonl", "-o", "out.jsonl", "--settings", "goldcase.yaml", code=code)
    return outcome.err if code else read_lines(folder / "out.jsonl")[0]["messages"][0]["body"]


def test_a_presidio_recognizer_from_yaml_or_a_class(tmp_path):
    (tmp_path / "ours.yaml").write_text(RECOGNIZERS)
    (tmp_path / "ours.py").write_text(CLASS)
    body = "Size L-40 is wrong.\nI have put it back, as you asked me to do, in the maternity locker L-12."
    assert through_the_command(tmp_path, body, {"recognizers": ["ours.yaml", "ours.py:Wards"]}) == (
        "Size L-40 is wrong.\nI have put it back, as you asked me to do, in the [WARD_1] locker [LOCKER_1]."
    )


@pytest.mark.parametrize("source", ["missing.yaml", "json:JSONDecoder", "nowhere.py:Wards"])
def test_a_recognizer_that_cannot_be_loaded_is_named(tmp_path, source):
    assert f"redaction.recognizers: {source}" in through_the_command(
        tmp_path, "Hello", {"recognizers": [source]}, code=2
    )


def test_an_added_language_is_redacted_with_its_cues(tmp_path):
    body = "Buongiorno, non ho ancora ricevuto il pacco che ho comprato la settimana scorsa, ordine 55319."
    assert "[WITHHELD_1]" in through_the_command(tmp_path, body, {})
    (tmp_path / "it.yaml").write_text("labels: {ORDER: ordine}")
    # Any spaCy model with vectors shows the wiring, and the Spanish one is at hand.
    italian = {"spacy_model": str(store.spacy_folder(store.SPACY["es"])), "cues": "it.yaml"}
    assert through_the_command(tmp_path, body, {"added_languages": {"it": italian}}).endswith(
        "scorsa, ordine [ORDER_1]."
    )


def test_a_model_that_cannot_be_fetched_stops_the_command(tmp_path):
    models = tmp_path / "models"
    models.mkdir()
    for folder in store.folder().iterdir():
        if "privacy" not in folder.name:
            (models / folder.name).symlink_to(folder)
    write_lines(tmp_path / "in.jsonl", [ticket("Hello")])
    offline = os.environ | {"GOLDCASE_MODELS": str(models), "HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)}
    done = subprocess.run(
        ["goldcase", "redact", "in.jsonl", "-o", "out.jsonl"], cwd=tmp_path, env=offline, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "Could not download the model openai/privacy-filter" in done.stderr
    assert not (tmp_path / "out.jsonl").exists()
