"""What is typed is what goes into the form, and only a save stores it."""

from tests.helpers import cases, goldcase


def test_a_typed_amount_is_that_amount(desk):
    tab = desk.open("ana", "lamp").type("01")
    ask = (
        "arefund\n\n" if "tools:\n  - " in (desk.folder / "goldcase.yaml").read_text() else "arefund\norder, amount\n\n"
    )
    tab.type(f"{ask}125\n")
    assert tab.items == ["refund (order: [ORDER_1], amount: 125)"] and "Resolve" in tab.text(
        ".escalation [aria-pressed=true]"
    )
    tab.type(".\n26\n")
    assert tab.items == ["refund (order: [ORDER_1], amount: 6)"]
    tab.type(".\n2$1,250.50\n\n")
    assert desk.stored("lamp")["required_actions"][0]["args"]["amount"] == 1250.5


def test_arguments_are_asked_for_kept_and_added_without_declared_tools(chats):
    tab = chats.open("ana", "lamp").type("01avalidate_purchase\nusername, email\n")
    assert tab.text("#question") == "validate_purchase: username"
    assert tab.text("#choices [aria-selected=true]") == "[USERNAME_1]"
    tab.type("\n\naoffer_refund\n\narefund\n\n")
    assert tab.items == ["validate_purchase (username: [USERNAME_1])", "offer_refund", "refund"]
    tab.type(".31amount\n64\n\n").reload().type("0avalidate_purchase\n\n")
    assert tab.text("#question") == "validate_purchase: email"
    assert chats.stored("lamp")["required_actions"][2] == {"tool": "refund", "args": {"amount": 64}}


def test_moving_and_a_second_enter_store_nothing(desk):
    tab = desk.open("ana")
    first = tab.case
    tab.type("2j")
    assert "not saved" in tab.message and tab.case != first
    tab.type("k")
    assert "Not saved yet" in tab.text("#form") and "Escalate" in tab.text(".escalation [aria-pressed=true]")
    tab.type("]")
    assert not desk.records()
    # The clock stands still, however slow the machine.
    tab.page.evaluate("() => { performance.now = () => 0 }")
    tab.type("\n\n").press("Enter")
    assert [record.type for record in desk.records()] == ["approve"] and "only just opened" in tab.message


def test_fixtures_are_read_as_typed_and_can_be_removed(desk):
    typed = {
        "Delivery at 10:30": "Delivery at 10:30",
        "https://example.com/help": "https://example.com/help",
        '["lamp", 2]': ["lamp", 2],
        "time: 10:30, items: [lamp, bench], order: [ORDER_1]": {
            "time": "10:30",
            "items": ["lamp", "bench"],
            "order": "[ORDER_1]",
        },
    }
    tab = desk.open("ana", "lamp")
    for text, value in typed.items():
        if not text.startswith("http"):
            assert tab.type(f"xget_parcel\n{text}\n").message == "Saved"
            assert desk.records("lamp")[-1].details == {"name": "get_parcel", "value": value}
        assert tab.page.evaluate("(text) => parsedFixture(text)", text) == value
    assert "[ORDER_9] is not in the case" in tab.type("xget_stock\n[ORDER_9]\n").message
    assert "not valid" in tab.type("xget_stock\n{a: 1}\n").text("#advice")
    tab.press("Escape")
    goldcase(desk.folder, "release")
    tab.reload().click("Remove", ".fixture:has-text('get_parcel')")
    goldcase(desk.folder, "release")
    assert "get_parcel" not in cases(desk.folder)[desk.ids["lamp"]]["fixtures"]


def test_any_name_signs_in_as_itself_and_can_be_changed(desk):
    desk.label("Anabel", "lamp")
    tab = desk.open("Ana")
    assert tab.text("#who") == "Ana (change)"
    for typed, shown in (("O’Brien, Pat", "O'Brien, Pat"), ("राम", "राम"), ("ANABEL", "Anabel"), ("रीमा", "रीमा")):
        assert "Anabel" in tab.click("change").text("#choices")
        assert tab.type(f"{typed}\n").text("#who") == f"{shown} (change)"
        if shown[0] == "र":
            tab.type("1\n")
    assert {path.stem for path in desk.folder.glob("labels/golden/*")} == {"anabel", "राम", "रीमा"}
    assert "takes letters" in tab.click("change").type("a/b\n").text("#detail")


def test_a_long_thread_opens_at_its_message_and_errors_show_at_any_width(desk):
    tab = desk.open("ana")
    for width in (1366, 900):
        tab.page.set_viewport_size({"width": width, "height": 700})
        tab.go(desk.ids["invoice"])
        assert tab.is_on_screen(".to-answer") and "invoice" in tab.text(".to-answer")
        tab.press("ArrowRight").type("01i30 days\ni[ORDER_9]\n\n")
        assert "Must say “[ORDER_9]”" in tab.message and "[ORDER_9] is not in" in tab.text(".faulty")
        assert tab.is_on_screen("#message") and tab.is_on_screen(".faulty")
        assert tab.go(desk.ids["lamp"]).is_on_screen(".to-answer") and tab.is_on_screen("#context h2")


def test_pickers_close_by_mouse_evidence_stays_open_and_every_clause_is_offered(desk):
    tab = desk.open("ana", "lamp")
    assert not tab.page.locator("#thread img, #thread b").count() and "<b>bold</b>" in tab.text("#thread")
    tab.page.click(".evidence summary")
    assert not tab.type("2a").click("Close").page.is_visible("#picker")
    tab.type("c")
    assert tab.page.locator("#choices li").count() == 71 and "about zebras" in tab.text("#choices")
    tab.page.mouse.click(100, 400)
    assert "topic-69" in tab.rest().type("czebras\n").items and "refund_status" in tab.text(".evidence")
    assert "refund_status" in tab.go(desk.ids["lamp"], "review").text("#thread")
    tab.page.goto(desk.url[:-2])
    assert "link is out of date" in tab.text("p")


def test_a_refusal_by_the_server_names_its_item(shop):
    tab = shop.open("ana", "lamp").type("01i30 days\niwrite to zq@example.org\n\n")
    assert "personal data" in tab.message and tab.text(".faulty .what") == "write to zq@example.org"


def test_the_list_searches_filters_and_jumps(desk):
    desk.label("ben", "table")
    tab = desk.open("ana").type("/")
    assert "ben labelled" in tab.text("#rows") and tab.text("#found") == "5 of 5 cases"
    tab.page.select_option("#status", "labelled")
    assert tab.text("#found") == "1 of 5 cases"
    tab.page.select_option("#status", "")
    tab.page.focus("#search")
    assert tab.type("painted GREEN\n").case == desk.ids["table"] and "as ben left it" in tab.text("#form")
    assert tab.reload().case == desk.ids["table"]
    tab.type("\n")
    assert len(desk.records()) == 1
