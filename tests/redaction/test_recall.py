"""A floor under redaction, on 120 model-written and model-labelled mails that the networks are not fitted on."""

import re
from pathlib import Path

from goldcase.redaction.house_rules import HouseRules
from goldcase.redaction.pipeline import redact
from training import marked


def test_recall_and_needed_values_on_invented_mail():
    mails = [marked.unmarked(text) for text in marked.texts_in(*sorted(Path(__file__).with_name("mail").iterdir()))]
    done = redact([marked.as_ticket(text, number) for number, (text, _) in enumerate(mails)], HouseRules())
    personal, needed, clean = [], [], []
    for (text, marks), result in zip(mails, done, strict=True):
        gone = {at for found in result.findings for at in range(found["start"] or 0, found["end"] or 0)}
        words = [
            word.start() + mark.start in gone
            for mark in marks
            if mark.label not in ("keep", "either")
            for word in re.finditer(r"\w{2,}", text[mark.start : mark.end])
        ]
        personal += words
        clean.append(all(words))
        needed += [gone.isdisjoint(range(mark.start, mark.end)) for mark in marks if mark.label == "keep"]
    assert len(mails) >= 100
    assert sum(personal) / len(personal) >= 0.985
    assert sum(clean) / len(clean) >= 0.93
    assert sum(needed) / len(needed) >= 0.9
