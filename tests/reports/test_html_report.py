"""The report in a real browser, on screen and in print."""

from datetime import date, timedelta

import pytest

from tests import programs
from tests.helpers import cases, edit, goldcase, import_labels, ticket, workspace, write_lines

THINGS = "lamp bench kettle table shelf chair mirror carpet pillow basket ladder clock".split()


def tickets(first_day, count):
    return [
        ticket(
            f"About the {THINGS[number % 12]} and the {THINGS[number // 12 % 12]}.",
            f"{first_day} {number}",
            intent=f"topic {number % 30}",
            state={"plan": f"plan {number % 11}"},
            created_at=f"{first_day + timedelta(days=number)}T09:00:00Z",
        )
        for number in range(count)
    ]


@pytest.fixture(scope="module")
def page(tmp_path_factory, bare_machine):
    """After labels, a policy change, a rotation, and one more label that is not released."""
    parent = tmp_path_factory.mktemp("report")
    (parent / "policy.md").write_text("# Policy\n\n## Returns\n\nWithin 30 days.\n\n## Contact\n\nBy mail.\n")
    old, settings = tickets(date(2025, 1, 1), 90), "state: {by: [plan]}\nsets: {golden: {periods: 12}}\n"
    folder = workspace(parent, old, "--invented", "--policy", "policy.md", settings=settings)
    goldcase(folder, "build", "--size", 40)
    write_lines(parent / "tickets.jsonl", old + tickets(date(2025, 4, 5), 140)[90:])
    goldcase(folder, "resample")
    ids = list(cases(folder))
    for case_id, person, clause in zip(ids, ("Ana", "ana", "ben"), ("contact", "contact", "returns"), strict=False):
        import_labels(folder, [{"case": case_id, "escalation": "resolve", "clauses": [clause]}], person)
    edit(folder / "policy" / "policy.md", "30 days", "14 days")
    goldcase(folder, "relabel")
    import_labels(folder, [{"case": ids[3], "escalation": "resolve"}], "cleo")
    goldcase(folder, "report", "-o", parent / "report.html")
    with programs.browser() as browser:
        opened = browser.new_page()
        opened.goto((parent / "report.html").as_uri())
        yield opened


def test_the_cards_and_totals_say_what_they_count(page):
    _, who, resampled, policy = page.locator(".answers > div").all_inner_texts()
    assert "2 labelled\nAna 2." in who and "ben" not in who and "not yet released: cleo 1" in who
    released = page.locator("h1 + p").inner_text().split()[1].rstrip(":")
    assert f"\n{released}\n" in resampled and "tickets up to 2025-" in resampled
    assert f"Text of {released}\n2 clauses" in policy
    text = page.inner_text("main")
    assert "3 labelled for the first time, 0 relabelled" in text and "kept from earlier draws" in text


def test_headings_stay_in_view_and_captions_apart(page):
    page.locator(".heat tbody tr").nth(25).evaluate("(row) => row.scrollIntoView()")
    assert page.locator(".heat thead th").first.bounding_box()["y"] == pytest.approx(0, abs=2)
    boxes = [caption.bounding_box() for caption in page.locator("svg text").all()]
    overlaps = [
        one is not other and abs(one["y"] - other["y"]) < 8 and one["x"] <= other["x"] < one["x"] + one["width"]
        for one in boxes
        for other in boxes
    ]
    assert len(boxes) > 10 and not any(overlaps)


def test_print_keeps_every_column_and_bar_and_tells_before_from_after(page):
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 720, "height": 1000})
    assert page.locator(".heat").count() > 1 and page.evaluate("document.documentElement.scrollWidth") == 720
    assert page.locator(".bar").first.evaluate("(bar) => getComputedStyle(bar).printColorAdjust") == "exact"
    assert page.locator("pre").all_inner_texts() == ["Before\nWithin 30 days.", "After\nWithin 14 days."]
