"""Undo, withdrawal, and fixes and rejections on their way to a release."""

from tests.helpers import cases, goldcase, shared_bytes


def test_each_kind_of_work_is_undone_until_it_is_released(desk):
    tab = desk.open("ana", "kettle").type("01\n")
    assert tab.type("U").message == "Undone" and tab.case == desk.ids["kettle"]
    tab.type("xget_parcel\nlost\n").type("U")
    assert "lost" not in tab.text("#context")
    tab.go(desk.ids["kettle"], "review").type("\n").type("U").type("r").type("1").type("U")
    assert "Puddle" not in tab.type("fPuddle\n1").type("1").text("#thread")
    assert "Puddle" in tab.click("Undo").text("#thread") and not desk.records()
    assert not goldcase(desk.folder, "release", "--json").json["released"]

    tab.go(desk.ids["kettle"]).type("02\n")
    goldcase(desk.folder, "release")
    assert "cannot be undone" in tab.type("U").message
    tab.type("X").type("1")
    assert not desk.status() and tab.type("U").message == "Undone" and desk.status() == {"labelled": 1}
    tab.type("X").type("1")
    goldcase(desk.folder, "release")
    assert cases(desk.folder)[desk.ids["kettle"]]["label"] is None


def test_a_wide_selection_is_previewed_and_takes_no_everyday_word_with_it(desk):
    tab = desk.open("ana", "kettle", "review").type("fpuddle and you\n1")
    assert tab.text("#detail del") == "Puddle and you" and not desk.records()
    tab.press("Enter").type("1").go(desk.ids["kettle"])
    token = tab.text(".to-answer").partition("neighbour ")[2].split()[0]
    tab.type(f"01i{token}\n\n").go(desk.ids["kettle"]).click("Undo", ".event:has-text('hid a value')")
    assert f"uses {token}" in tab.message


def test_a_case_with_someone_identifiable_leaves_every_version_and_set(shop):
    gone = shop.ids["kettle"]
    shop.open("ana", "kettle", "review").type("r").type("1")
    assert gone not in goldcase(shop.folder, "build", "--set", "other", "--json").json["added"]
    assert "--yes" in goldcase(shop.folder, "release", code=2).err
    goldcase(shop.folder, "release", "--yes")
    assert gone not in cases(shop.folder, "v1.0") and b"money back for the kettle" not in shared_bytes(shop.folder)
    assert gone not in goldcase(shop.folder, "build", "--set", "third", "--json").json["added"]
