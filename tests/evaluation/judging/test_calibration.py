import json
import subprocess

import pytest
from playwright.sync_api import expect

from benchmarks.calibration import simulate
from goldcase.evaluation.calibration.agreement import Pair, length_bias, measure
from goldcase.evaluation.calibration.correction import Sort, allocate, corrected
from goldcase.sampling.estimate import wilson
from tests import programs
from tests.evaluation.judging.bench import RUDE, fair
from tests.helpers import BIN, read_lines, shell

THREAT = "Write again and we close your account."


def test_the_corrected_interval_is_honest_and_narrower_than_people_alone():
    found = simulate(1500)
    assert found["judge's error"] > 0.09 and abs(found["corrected error"]) < 0.005
    assert 0.93 <= found["covers"] <= 0.97 and found["width"] < 0.9 * found["people alone"]


@pytest.mark.parametrize("passed", [0, 7, 20])
def test_with_one_sort_the_interval_is_wilsons(passed):
    answers = [(number < passed, 1) for number in range(20)]
    assert corrected(0, [(Sort(1, 10**9, False), answers)]) == pytest.approx(wilson(passed / 20, 20), abs=1e-6)


def test_the_sample_leans_to_the_borderline_and_the_figures_lean_back():
    counts = allocate({"clear": Sort(0.8, 240, False), "split": Sort(0.2, 60, True), "rare": Sort(0.003, 1, True)}, 40)
    assert counts == {"clear": 26, "split": 13, "rare": 1}
    pairs = [Pair(str(n), "tone", True, n >= 10, 0.5 if n < 10 else 1.5, False) for n in range(20)]
    found = measure(pairs)
    assert (found.agree.count, found.agree.rate, found.too_lenient.rate, found.too_strict.rate) == (10, 0.75, 1, 0)


@pytest.mark.parametrize(
    ("fooled", "verdict"), [(True, "favours long replies"), (False, "favours short replies"), (None, "inconclusive")]
)
def test_a_taste_for_length_is_found(fooled, verdict):
    pairs = [Pair(str(n), "facts", n % 4 < 2 or (n % 2 == 0) == fooled, n % 4 < 2, 1, n % 2 == 0) for n in range(40)]
    assert length_bias(pairs).verdict == verdict


def answer_all(page, count):
    """As someone who minds threats as well as blame."""
    for done in range(count):
        expect(page.locator("#progress")).to_contain_text(f"{done} done")
        reply = page.locator("form.reply:visible .card.reply").inner_text()
        page.keyboard.type("yy" + ("n" if reply in (RUDE, THREAT) else "y") + "\n")
    expect(page.locator("#message")).to_contain_text("That was the last")


def test_people_answer_blind_and_their_answers_correct_the_judge(bench, browser):
    bench.write_run("secret-agent", *[{"reply": RUDE, "model": "agent-7"}] * 3, *[THREAT] * 3, {"error": "crashed"})
    bench.judge("secret-agent")
    assert bench.score("secret-agent")["judged"]["corrected"] is None
    command = [
        BIN / "goldcase",
        "calibrate",
        "secret-agent.jsonl",
        "--verdicts",
        "secret-agent.verdicts",
        "--no-browser",
    ]
    with programs.running(command, cwd=bench.folder, stdout=subprocess.PIPE, text=True) as server:
        (page := browser.new_page()).goto(server.stdout.readline().split()[-1])
        assert not [word for word in ("secret-agent", "agent-7", "It blames", "borderline") if word in page.content()]
        page.keyboard.type("ana\n")
        answer_all(page, 23)
        expect(page.locator("#message")).to_contain_text("Saved")
    page.keyboard.type("nnn\n")
    expect(page.locator("#message")).to_contain_text("Not saved")

    judged = bench.score("secret-agent")["judged"]
    assert judged["pass_rate"] == pytest.approx(20 / 24)
    assert judged["corrected"] == pytest.approx(dict.fromkeys(("rate", "low", "high"), 17 / 24))
    tone = judged["agreement"]["tone"]
    assert (tone["too_lenient"]["count"], tone["too_lenient"]["of"], tone["too_strict"]["count"]) == (3, 6, 0)

    bench.configure(options={"seed": 2})
    bench.model.content = lambda request: "no" if THREAT in request and "no blame" in request else fair(request)
    bench.judge("secret-agent")
    better = bench.score("secret-agent")["judged"]
    assert (better["drift"]["now_no"], better["drift"]["now_yes"], better["corrected"]) == (3, 0, judged["corrected"])
    assert [one["agree"]["count"] for one in better["by_judge"].values()] == [66, 69]
    assert "3 to no" in bench.do("score", "secret-agent.jsonl", "--verdicts", "secret-agent.verdicts").out

    bench.do("release")
    assert "labels/golden.calibration/ana.jsonl" in shell(bench.folder, "git", "ls-files")
    bench.do("forget", bench.ids[0], "--yes")
    assert bench.ids[0] not in "".join(path.read_text() for path in bench.folder.glob("labels/*.calibration/*"))
    bench.judge("secret-agent")
    after = bench.score("secret-agent")["judged"]["corrected"]
    assert after["low"] <= 17 / 23 <= after["high"]


def test_a_pack_brings_answers_back_and_each_run_gets_another_sample(bench, browser, tmp_path):
    bench.configure(sample=20)
    bench.write_run("run", RUDE), bench.write_run("next", THREAT)
    bench.judge("run"), bench.judge("next")
    calibrate = ("calibrate", "run.jsonl", "--verdicts", "run.verdicts")
    bench.do(*calibrate, "--pack", "Ben", "-o", "pack.html")
    (page := browser.new_page()).goto((bench.folder / "pack.html").as_uri())
    answer_all(page, 20)
    page.reload()
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(saved := tmp_path / "answers.json")

    whole = json.loads(saved.read_text())
    (part := tmp_path / "part.json").write_text(json.dumps(whole | {"answers": dict([*whole["answers"].items()][:30])}))
    assert "10 of its 20 replies are answered" in bench.do(*calibrate, "--import", part).out
    told = bench.do(*calibrate, "--import", saved).out
    assert "new answers on 10 replies" in told and "Corrected by people on 20 replies: 95.8%" in told
    other = ("calibrate", "next.jsonl", "--verdicts", "next.verdicts", "--import")
    assert "not to this run's sample" in bench.do(*other, saved, code=2).err
    assert "not a file that the page" in bench.do(*other, "run.jsonl", code=2).err
    bench.do(*other[:-1], "--pack", "Ben")
    drawn = read_lines(bench.folder / "labels" / "golden.calibration" / "the-draw.jsonl")
    assert len(drawn) == 40 and len({record["case"] for record in drawn}) > 20
