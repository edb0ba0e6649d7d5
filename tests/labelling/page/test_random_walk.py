"""Two people press and click anything. `WALKS=50 pytest -k random_walk` goes on for longer."""

import os
from random import Random

import pytest

from goldcase.labelling.store import Store
from goldcase.versioning.workspace import Workspace

STEPS = 130
KEYS = [*"1231230jjkk][afcinplrmey-.xhUX/", "Backspace", "Escape", *["Enter"] * 9]
IN_A_PICKER = [*"1112", "ArrowDown", "Escape", "Enter", "Enter", "pay", "30", "125", "Puddle"]
# Read from the screen, and not from the page's own state.
SCREEN = """() => {
  const texts = (selector) => [...document.querySelectorAll(selector)]
    .filter((node) => node.checkVisibility()).map((node) => node.textContent);
  byId("message").textContent = "";
  return {
    case: texts(".subject .soft")[0], question: texts("#question")[0], is_listing: !byId("list").hidden,
    is_review: texts("#form h2").includes("Redaction review"), buttons: texts("button"), items: texts("#form .what"),
    escalation: texts(".escalation [aria-pressed=true]")[0]?.slice(1).toLowerCase(),
  };
}"""
AS_SHOWN = """(label) => Object.entries(FIELDS).filter(([, field]) => field.shape !== "flag")
  .flatMap(([name]) => itemsOf(label, name).map(itemText))"""
ASKED_BY = {
    "label": "The label asks for",
    "approve": "rejected this case",
    "reject": "Why reject",
    "intent": "Which intent",
    "fixture": "return?",
    "fix": "This replaces",
    "withdraw": "Withdraw your",
}


def act(random, tab, screen, typing):
    """Returns the key or button, if it was one. A word is typed a key a step, wherever its keys then land."""
    roll = random.random()
    if screen["question"] and not typing:
        key = random.choice(IN_A_PICKER)
        typing += [*key, "Enter"] if key in IN_A_PICKER[-4:] else [key]
    if typing:
        tab.press(key := typing.pop(0))
        return key
    if roll < 0.04:
        return tab.reload() and None
    if screen["is_listing"]:
        return tab.press(random.choice(["ArrowDown", "Enter", "Escape"])) and None
    if roll < 0.2:
        number = random.choice([at for at, text in enumerate(screen["buttons"]) if "(change)" not in text])
        tab.page.locator("button:visible").nth(number).dispatch_event("click")
        return tab.rest() and screen["buttons"][number]
    key = random.choice(KEYS)
    tab.type("\n\n" if roll > 0.8 else "\n") if key == "Enter" else tab.press(key)
    return key


def is_explicit(record, pressed, screen):
    if screen["question"]:
        return ASKED_BY.get(record.type, "\0") in screen["question"]
    if record.type in ("label", "approve"):
        return str(pressed).startswith("Enter") and screen["is_review"] == (record.type == "approve")
    return {"undo": pressed in ("U", "Undo", "Uundo save"), "fixture": pressed == "Remove"}.get(record.type, False)


@pytest.mark.parametrize("seed", range(int(os.environ.get("WALKS", 2))))
def test_a_random_walk_stores_only_what_was_on_screen_at_a_save(desk_for, seed):
    random, desk = Random(seed), desk_for(["shop", "chats"][seed % 2])
    if seed % 3 == 1:
        desk.ask_two()
    desk.label("cleo", "lamp", clauses=["returns"], must_include=["30 days"])
    desk.label("cleo", "bench")
    desk.label("ana", "bench", "escalate")
    tabs = [(person, desk.open(person)) for person in ("ana", "ben", "ana")]
    store, days, saves = Store(Workspace(desk.folder), "golden"), 30, 0
    known = {record.id for record in desk.records()}
    (person, tab), typing = tabs[0], []
    for step in range(STEPS):
        if not typing and random.random() < 0.15:
            person, tab = random.choice(tabs)
        if random.random() < 0.015:
            desk.set_days(days, days := days + 1)
        screen = tab.page.evaluate(SCREEN)
        # So that the second of two Enters is quick, however slow the machine.
        tab.page.evaluate("() => { performance.now = () => 0 }")
        pressed = act(random, tab, screen, typing)
        new = [record for own in store.history().values() for record in own if record.id not in known]
        where = (step, person, pressed, screen, tab.message)
        assert len(new) == tab.message.startswith(("Saved", "Undone")), where
        assert "Cannot read" not in tab.message and "failed with" not in tab.message, where
        for record in new:
            known.add(record.id)
            saves += 1
            assert record.by == person and is_explicit(record, pressed, screen), where
            assert record.case == screen["case"] or record.type == "undo", where
            if record.label:
                assert record.label.escalation == screen["escalation"], where
                assert sorted(tab.page.evaluate(AS_SHOWN, record.label.compact())) == sorted(screen["items"]), where
                assert record.edition == Workspace(desk.folder).policies.current().edition, where
    assert saves >= 2
