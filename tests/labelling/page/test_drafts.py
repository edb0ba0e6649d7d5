from playwright.sync_api import expect

from tests.helpers import goldcase


def test_a_draft_names_its_sources_learns_and_is_never_released_unconfirmed(desk):
    tab = desk.open("ana", "lamp")
    assert "30 days" in tab.items and "From what staff wrote: “We can offer a refund within" in tab.text("#form")
    tab.type("jk")
    assert not goldcase(desk.folder, "release", "--json").json["released"]
    tab.go(desk.ids["lamp"]).type("tno blame\n\n").go(desk.ids["table"])
    assert "no blame" in tab.items and "most similar labelled cases" in tab.text("#form")
    tab.type("\n")
    assert [record.details["draft_changes"] for record in (*desk.records("lamp"), *desk.records("table"))] == [1, 0]


def test_a_model_s_draft_arrives_while_the_case_is_read(chats, model):
    model.serve(chats.folder)
    tab = chats.open("ana", "lamp")
    expect(tab.page.locator("#form")).to_contain_text("From the model small")
    tab.type("\n")
    assert chats.stored("lamp") == {"escalation": "escalate", "must_include": ["30 days"], "clauses": ["returns"]}
