"""What many customers write is the company's; what one writes, or a person's, is not."""

import pytest

from goldcase.redaction import vocabulary
from goldcase.redaction.house_rules import HouseRules
from goldcase.redaction.languages import cues_of
from goldcase.redaction.pipeline import redact
from goldcase.schemas.tokens import without_forms
from tests.helpers import cases, goldcase, read_lines, ticket, workspace, write_lines


def history(*bodies, customers=6, **more):
    return [
        ticket(body, f"{number}-{place}", customer={"id": f"c{number % customers}"}, **more)
        for number in range(6)
        for place, body in enumerate(bodies)
    ]


def with_history(body, earlier):
    rules = HouseRules()
    rules.vocabulary = vocabulary.from_tickets(earlier, rules.cues)
    return without_forms(redact([ticket(body)], rules)[0].ticket["messages"][0]["body"])


def test_a_code_stays_once_several_customers_write_it():
    body = "Nothing works since QX7K2MP9 came."
    assert with_history(body, []) == "Nothing works since [ID_1] came."
    assert with_history(body, history("Is QX7K2MP9 in stock?")) == body
    assert with_history(body, history("Is QX7K2MP9 in stock?", customers=1)) == "Nothing works since [ID_1] came."


def test_a_product_named_like_a_person_stays_and_the_person_goes():
    earlier = history("When will the Michael Kors boots and the Harper sofa come?")
    body = "I gave Michael Kors boots to Michael Quill, and Harper arrived torn."
    assert with_history(body, earlier) == "I gave Michael Kors boots to [PERSON_1], and Harper arrived torn."


@pytest.mark.parametrize(
    ("sentence", "value"),
    [
        ("{} promised me a refund.", "Marguerite Oduya"),
        ("I spoke to {} yesterday.", "Oyelaran"),
        ("The bill was wrong, and {} said so.", "Bill"),
        ("hello\n{}\nok", "muthuraja"),
        ("I was told to try {} today.", "2025550147"),
        ("I was told to try the {} today.", "020 7946 0321"),
        ("I wrote to {} twice.", "marguerite@example.org"),
        ("I paid with the {} again.", "4111111111111111"),
        ("My password is {} as you set it.", "Welcome123"),
        ("My order number is {} and it is late.", "FW-22904"),
    ],
)
def test_being_common_never_saves_a_person_or_their_numbers(sentence, value):
    body = sentence.format(value)
    assert value not in with_history(body, history(body))


def test_a_state_fields_few_values_stay():
    thread = ticket("", state={"level": "silver"}) | {
        "messages": [
            {"role": "agent", "body": "What is your membership level?"},
            {"role": "customer", "body": "silver"},
        ]
    }
    rules = HouseRules()
    rules.vocabulary = vocabulary.from_tickets([thread], rules.cues)
    assert redact([thread], rules)[0].ticket == thread


def test_redact_learns_from_the_files_that_it_is_given(tmp_path):
    write_lines(tmp_path / "in.jsonl", history("Nothing works since QX7K2MP9 came."))
    goldcase(tmp_path, "redact", "in.jsonl", "-o", "out.jsonl")
    assert all("QX7K2MP9" in one["messages"][0]["body"] for one in read_lines(tmp_path / "out.jsonl"))


def test_a_build_learns_from_tickets_and_policy_and_a_clone_needs_no_counts(tmp_path):
    topics = "lamp chair table kettle mirror shelf rug clock vase stool bench desk".split()
    tickets = [
        ticket(
            f"Nothing works on my {topic} since QX7K2MP9 came" + (" with ZR4T8WN2." if number == 0 else "."),
            str(number),
            customer={"id": str(number)},
            intent=topic,
        )
        for number, topic in enumerate(topics)
    ]
    (tmp_path / "policy.md").write_text("# Returns\n\nEvery ZR4T8WN2 may be returned.\n")
    folder = workspace(tmp_path, tickets, "--policy", "policy.md")
    goldcase(folder, "build", "--size", 12)
    bodies = [case["input"]["messages"][0]["body"] for case in cases(folder).values()]
    assert bodies and all("[" not in body for body in bodies)
    stored = folder / ".goldcase" / "vocabulary.json"
    assert b"qx7k2mp9" not in stored.read_bytes().lower()
    stored.unlink()
    goldcase(folder, "verify")


def test_jargon_that_many_customers_write_is_no_name_and_no_id():
    earlier = history("Does the ZORP work with the X470?")
    body = "In the case of X470, ZORP said no.\n\nZORP-users mailing list\n\nThanks,\nOyelaran"
    assert with_history(body, earlier) == body.replace("Oyelaran", "[PERSON_1]")


def test_the_fields_and_codes_of_many_customers_recorded_calls_are_learned():
    def calls(number):
        result = {"nonfree_baggages": 0, "origin": "MIA", "maria_ruiz": 1, "card_4471920": 2, "first_name": "IVO"}
        return [{"tool": "get_booking", "args": {}, "result": result | ({"gate": "QXZ"} if number else {})}]

    tickets = [
        {"id": str(number), "customer": {"id": f"c{number}"}, "messages": [], "calls": calls(number)}
        for number in range(3)
    ]
    learned = vocabulary.from_tickets(tickets, cues_of())
    terms = ("nonfree_baggages", "mia", "maria_ruiz", "card_4471920")
    assert [term for term in terms if learned.is_common(term)] == ["nonfree_baggages"]
    assert [term for term in ("MIA", "Mia", "IVO", "QXZ") if learned.is_code(term)] == ["MIA"]
