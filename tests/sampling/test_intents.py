from tests.helpers import invented, ticket
from tests.sampling.describing import column, described


def test_intents_from_rules_the_export_and_a_classifier(tmp_path):
    tickets = invented(300)
    truth = {one["id"]: one.pop("intent") for one in tickets[:60]}
    tickets[60] |= {"tags": ["money-back"], "intent": "billing"}
    tickets[61] |= {"intent": " BILLING "}
    found = described(
        tmp_path, tickets, intents={"rules": {"refund": {"tags": ["money-*"]}}, "rename": {"billing": "payments"}}
    )
    intents, sources = column(found, "intent"), column(found, "intent_source")
    assert [(intents[one["id"]], sources[one["id"]]) for one in tickets[60:62]] == [
        ("refund", "rule"),
        ("payments", "export"),
    ]
    assert {sources[one_id] for one_id in truth if one_id in sources} == {"classifier"}
    assert sum(intents.get(one_id) == intent.replace("billing", "payments") for one_id, intent in truth.items()) >= 54


def test_discovered_groups_are_named_safely_and_stay_the_same(tmp_path):
    tickets = [{name: value for name, value in one.items() if name != "intent"} for one in invented(500)]
    first = described(tmp_path, tickets[:350])
    names = {group.name for group in first.groups.groups}
    people = {word.lower() for one in tickets for word in one["customer"]["name"].split()}
    assert any("membership" in name for name in names) and not people & set(" ".join(names).split())
    second = described(tmp_path, tickets, first.groups)
    before, after = column(first, "intent"), column(second, "intent")
    assert sum(after[one_id] == intent for one_id, intent in before.items()) >= 0.97 * len(before)


def test_repeated_texts_and_noisy_intents_are_called_out(tmp_path):
    tickets = [
        ticket(
            f"I am having an issue with the product that I bought. Please assist {number}.",
            str(number),
            intent="abc"[number * 7 % 3],
        )
        for number in range(600)
    ]
    assert [note.split(":")[0] for note in described(tmp_path, tickets).notes[:2]] == [
        "The texts repeat",
        "The intents don't match the texts",
    ]
