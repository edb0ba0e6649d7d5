import json
import shutil
from random import Random

from goldcase.labelling import rules
from goldcase.schemas.label import Label
from tests.helpers import cases, goldcase, shared_bytes


def test_each_person_s_work_stays_theirs_and_outlives_a_newer_pack(desk):
    ana, ben = desk.pack("ana", "lamp"), desk.pack("ben", "bench")
    assert "nothing to save" in ana.type("w").message
    ana.type("01creturns\n\n").go(desk.ids["table"]).type("03")
    assert desk.read_in(desk.download(ben.type("02"), "w1"), "ben")["labels"] == 1
    desk.set_days(30, 14)
    newer = desk.pack("ana", "table", name="newer")
    assert "Backspace brings them back" in newer.text("#form") and "Not saved yet" not in newer.text("#form")
    assert "before the policy changed" in newer.type("j").go(desk.ids["lamp"]).text("#form")
    assert desk.read_in(desk.download(newer), "ana")["labels"] == 1
    assert [record.by for record in desk.records("lamp")] == ["ana"] and desk.status() == {"stale": 2}


def test_answers_are_ordered_by_when_they_were_given(desk):
    pack = desk.pack("ana", "lamp").type("01\n").go(desk.ids["bench"]).type("01\n")
    desk.open("ana", "bench").type("03\n")
    first = desk.download(pack, name="first")
    assert "newer answer" in desk.read_in(first, "ana")["skipped"][0] and desk.stored("bench")["escalation"] == "either"
    for keys, escalation in (("2\n", "escalate"), ("1\n", "resolve"), ("U", "escalate")):
        desk.read_in(desk.download(pack.go(desk.ids["lamp"]).type(keys)), "ana")
        assert desk.stored("lamp")["escalation"] == escalation
    assert desk.read_in(first, "ana")["labels"] == 0 and desk.stored("lamp")["escalation"] == "escalate"


def test_a_pack_refuses_what_it_can_and_no_entry_holds_up_its_file(desk):
    pack = desk.pack("ana", "lamp")
    assert "[ORDER_9] is not in the case" in pack.type("01i[ORDER_9]\n\n").message
    assert "rare word" in pack.type("01ionerror\n\n").message
    pack.type("01iwrite to zq@example.org\n\n").go(desk.ids["kettle"]).type("hPuddle\n1").type("1")
    assert "Puddle" not in pack.text("#thread") and "hidden" in pack.type("01iPuddle\n\n").message
    path = desk.download(pack.type("01\n"), "w")
    report = desk.read_in(path, "ana")
    assert "Puddle" not in path.read_text() and (report["labels"], report["reviews"]) == (1, 1)
    assert desk.ids["lamp"] in report["skipped"][0] and "`must_include`, item 1" in report["skipped"][0]
    goldcase(desk.folder, "release", "--yes")
    assert "neighbour [PERSON_" in str(cases(desk.folder)[desk.ids["kettle"]])
    assert b"neighbour Puddle" not in shared_bytes(desk.folder)


def test_a_label_made_with_no_policy_is_stale_under_one(desk):
    shutil.move(desk.folder / "policy", desk.folder.parent / "aside")
    path = desk.download(desk.pack("ana").type("1\n"))
    shutil.move(desk.folder.parent / "aside", desk.folder / "policy")
    desk.read_in(path, "ana")
    assert desk.status() == {"stale": 1}


def test_the_pack_and_the_server_read_the_rules_alike(shop):
    random = Random(0)
    known = {"tokens": ["[ORDER_1]"], "clauses": ["returns"], "tools": ["refund", "look"], "rare": ["zoë"]}

    def some(make):
        return [make() for _ in range(random.choice([0, 0, 1, 2]))]

    def phrase():
        return random.choice(["30 days", "30", "3", "[ORDER_1.last4]", "[ORDER_2]", "ask Zoë", "a (b", "DAYS"])

    def action():
        parts = {
            "args": random.choice([{"amount": 5}, {"amount": 50.5}, {"order": phrase()}, {"items": [{"zoë": 1}]}]),
            "ranges": {"amount": random.choice([{"min": 1}, {"max": 10}, {"min": 2, "max": 6}])},
            "times": random.choice([{"max": 2}, {"min": 2, "max": 3}]),
        }
        return {
            "tool": random.choice(["refund", "look", "pay"]),
            **dict(random.sample(list(parts.items()), random.randrange(2))),
        }

    def label():
        fields = {name: some(action) for name in ("required_actions", "forbidden_actions", "optional_actions")}
        fields |= {name: some(phrase) for name in ("must_include", "must_not_include", "escalation_reasons")}
        fields |= {
            "escalation": random.choice(["resolve", "either"]),
            "alternative_actions": some(lambda: [action(), *some(action)]),
            "clauses": some(lambda: random.choice(["returns", "other"])),
            "call_order": some(lambda: random.choice(["look before quoting", "pay before look"])),
            "max_calls": random.choice([None, 0, 1, 3]),
        }
        return Label.model_validate({"case": "c", **fields}).compact()

    labels, page = [label() for _ in range(500)], shop.pack("ana").page
    script = "([labels, known]) => labels.map((label) => problemsIn(label, known))"
    messages = set()
    for one, theirs in zip(labels, page.evaluate(script, [labels, known]), strict=True):
        ours = list(rules.problems(one, known))
        assert [(each.field, each.index) for each in ours] == [(each["field"], each["index"]) for each in theirs], (
            json.dumps(one)
        )
        messages |= {each["message"][-20:] for each in theirs}
    assert messages == {rule.message[-20:] for rule in rules.RULES}
    too_much = [{"must_include": ["a" * 2001]}, {"max_words": 100_001}, {"tone": ["a"] * 101}, {"tone": ["a"] * 100}]
    assert list(map(len, page.evaluate(script, [too_much, known]))) == [1, 1, 1, 0]
