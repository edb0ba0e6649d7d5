"""Other people's work, other tabs, and a policy that changes under the page."""

from tests.helpers import goldcase


def test_a_dispute_is_settled_once_on_purpose_and_by_someone_else(desk):
    desk.label("ana", "lamp")
    desk.label("ben", "lamp", "escalate")
    ana, lead, other = (desk.open(person, "lamp", "disputes") for person in ("ana", "lead", "other"))
    lead.type("ljk")
    ana.type("3\n")
    assert desk.status() == {"disputed": 1}
    assert "saved by ana" in lead.type("r\n").message
    other.reload()
    assert lead.type("r\n").message.startswith("Saved")
    assert "Not saved. This case was saved by lead" in other.type("l\n").message
    assert "as lead left it" in other.text("#form") and "Escalate" in other.text(".escalation [aria-pressed=true]")
    ana.go(desk.ids["lamp"], "label")
    assert "Settled by lead" in ana.text("#form") and "settled" in ana.type("1").message
    ana.type("\n")
    desk.label("ana", "lamp", must_include=["30 days"])
    assert desk.status() == {"labelled": 1} and desk.records("lamp")[-1].by == "lead"


def test_an_approval_lifts_only_a_rejection_that_was_seen(desk):
    pack = desk.pack("cleo", "lamp", "review")
    ana, ben = desk.open("ana", "lamp", "review"), desk.open("ben", "lamp", "review")
    ana.type("r").type("2")
    assert "Not saved" in ben.type("\n").message and "Rejected by ana" in ben.text("#form")
    desk.read_in(desk.download(pack.type("\n")), "cleo")
    assert desk.status("reviews") == {"rejected": 1}
    ben.reload().type("\n").type("1")
    assert desk.status("reviews") == {"approved": 1}


def test_two_tabs_and_setting_a_value_back(desk):
    one, other = desk.open("ana", "lamp"), desk.open("ana", "lamp")
    one.type("02\n")
    assert "another tab" in other.type("01xget_parcel\nlost\n").message and len(desk.records()) == 1
    assert "Escalate" in other.text(".escalation [aria-pressed=true]")
    ben = desk.open("ben")
    for tab, value in ((one, "lost"), (ben, "found"), (one, "lost")):
        tab.go(desk.ids["lamp"], "review").type(f"xget_parcel\n{value}\n").type(f"i{value}\n")
        assert [record.details for record in desk.records()[-2:]] == [
            {"name": "get_parcel", "value": value},
            {"intent": value},
        ]
    assert "Nothing has changed" in one.type("ilost\n").message


def test_a_stale_label_is_pooled_warned_of_and_saved_under_todays_policy(desk):
    desk.label("ana", "lamp", must_include=["30 days"], tone=["no upsell"], clauses=["returns"])
    desk.label("ben", "lamp", tone=["no blame"])
    desk.set_days(30, 14)
    tab = desk.open("lead")
    assert "as ana and ben left it" in tab.text("#form") and "still quotes `30 days`" in tab.text(".faulty")
    assert "no longer says" in tab.type("\n").text("#question")
    tab.press("Enter").press("Escape").type("-30 days\n")
    desk.set_days(14, 7)
    assert "policy has changed" in tab.type("i").message and tab.text("ins") == "7 "
    assert "14 days" not in tab.press("Backspace").type("i").text("#choices")
    tab.type("7 days\n")
    desk.set_days(7, 9)
    assert "Not saved. The policy has changed" in tab.type("\n").message and len(desk.records()) == 2
    tab.type("\n").type("1")
    assert desk.stored("lamp")["tone"] == ["no upsell", "no blame"] and desk.status() == {"labelled": 1}


def test_second_labellers_see_neither_a_draft_nor_the_first_answer(desk):
    desk.ask_two()
    ana, ben = desk.open("ana", "lamp"), desk.open("ben", "lamp")
    assert not ana.items and "no draft" in ana.text("#form")
    ana.type("2\n")
    assert not ben.reload().text(".escalation [aria-pressed=true], .answer")
    ben.type("1\n").go(desk.ids["lamp"]).type("2\n")
    agreement = goldcase(desk.folder, "labels", "agreement", "--json").json
    assert desk.status() == {"labelled": 1} and agreement["fields"]["escalation"]["share"] == 0
