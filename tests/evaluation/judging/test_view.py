import pytest
from playwright.sync_api import expect

from goldcase.evaluation.marking import sentences_of
from tests.evaluation.judging.bench import RUDE
from tests.helpers import read_lines, shell

MARKUP = '</div></details><script>window.ran = 1</script><img src=x onerror="window.ran = 1">'


def opened(browser, path):
    page = browser.new_page()
    page.on("pageerror", lambda error: pytest.fail(str(error)))
    page.goto(path.as_uri())
    return page


def test_two_runs_show_why_the_gate_stops_with_each_fault_in_its_place(bench, browser):
    false = "Thanks for waiting. We owe you $913.37 for that.\nHave a good day."
    refund = {"reply": "Sorry.", "calls": [{"tool": "search_help"}, {"tool": "refund", "args": {"order": MARKUP}}]}
    bench.write_run("old")
    bench.write_run("new", false, refund, RUDE, f"Write to ilse.varnock@mailbox.example. {MARKUP}")
    bench.judge("old"), bench.judge("new")
    verdicts = ("--verdicts", "old.verdicts", "--verdicts", "new.verdicts")
    assert "why the gate stops" in bench.do("view", "old.jsonl", "new.jsonl", "-o", "page.html", *verdicts).out
    assert "page.html" not in shell(bench.folder, "git", "status", "--short")

    page = opened(browser, bench.folder / "page.html")
    expect(page.locator("h1")).to_have_text("The gate stops “new”")
    assert page.locator(f"#{bench.ids[0]} mark.failed").all_text_contents() == ["We owe you $913.37 for that."]
    assert page.locator(f"#{bench.ids[1]} .call.failed b").all_text_contents() == ["refund"]
    assert page.evaluate("window.ran") is None and "varnock" not in page.content().lower()
    assert "<img src=x" in page.locator(f"#{bench.ids[3]}").text_content()

    def shown():
        return [one.get_attribute("id") for one in page.locator("details.case:visible").all()]

    page.select_option("#dimension", "judge")
    assert shown() == [bench.ids[2]] and "It blames them." in page.locator(f"#{bench.ids[2]}").text_content()
    page.click("#why button:has-text('913.37')")
    assert shown() == [bench.ids[0]]
    page.fill("#search", "")
    assert set(shown()) == {bench.ids[number] for number in (0, 1, 3)}
    page.select_option("#change", "")
    page.select_option("#intent", intent := page.get_attribute(f"#{bench.ids[0]}", "data-intent"))
    assert 0 < len(shown()) == page.locator(f"[data-intent='{intent}']").count() < 24


def test_scores_are_kept_once_each_and_plotted(bench, browser):
    with (bench.folder / "goldcase.yaml").open("a") as file:
        file.write("scores: ci/scores.jsonl\n")
    for number in range(3):
        bench.write_run(f"run{number}", *["We owe you $913.37."] * (4 * number))
        bench.do("score", f"run{number}.jsonl")
    bench.do("view", "run1.jsonl", "-o", "page.html")
    kept = read_lines(bench.folder / "ci" / "scores.jsonl")
    assert [one["dimensions"]["grounding"] for one in kept] == pytest.approx([1, 20 / 24, 16 / 24])

    page = opened(browser, bench.folder / "page.html")
    first = page.locator("#over-time > svg")
    assert [text[-4:].strip() for text in first.locator(".set title").all_text_contents()] == ["100%", "83%", "67%"]
    assert first.locator(".production circle").count() == 3
    assert page.locator("[aria-label='grounding, run by run'] circle").count() == 3
    assert page.locator("details.case[data-change=failed]").count() == 4


@pytest.mark.parametrize("text", ["", "One. Two!\n\nThree, e.g. four. $5.50 it is.\n", "\n\n. . A"])
def test_sentences_join_up_again(text):
    assert "".join(sentences_of(text)) == text
