"""With 3,000 cases: keys for a label, time until the next case shows, and how fast a recorded run is scored."""

import json
import subprocess
from statistics import median

from benchmarks.measuring import BIN, invented, measure, workspace
from goldcase import files
from goldcase.demo import shop
from tests import programs

CASES = 3000
KEYS = "01a1\na3\n\n\n"  # clear the draft; resolve; get_order; refund with the first values offered; save

WATCH = """() => {
  window.waits = [];
  let pressed;
  document.addEventListener("keydown", (event) => { if (event.key === "Enter") pressed = performance.now(); }, true);
  new MutationObserver(([change]) => {
    if (change.oldValue !== document.body.dataset.case)
      requestAnimationFrame(() => waits.push(performance.now() - pressed));
  }).observe(document.body, { attributeOldValue: true });
}"""


def run(options):
    data = invented(100_000, options.seed)
    folder = workspace("labelling", data / "tickets.jsonl", "--policy", data / "policy")
    files.write(folder / "goldcase.yaml", (folder / "goldcase.yaml").read_text() + shop.settings_text())
    measure("goldcase", "build", "--size", CASES, cwd=folder)
    with (
        programs.running(
            [BIN / "goldcase", "label", "--no-browser", "--labeller", "ana"],
            cwd=folder,
            stdout=subprocess.PIPE,
            text=True,
        ) as server,
        programs.browser() as browser,
    ):
        page = browser.new_page()
        page.goto(server.stdout.readline().split()[-1])
        page.wait_for_selector("#form button")
        page.evaluate(WATCH)
        for done in range(1, 41):
            page.keyboard.type(KEYS, delay=40)
            page.get_by_text(f"{done} of {CASES} done").wait_for()
            page.wait_for_selector("body[aria-busy=false]")
        waits = page.evaluate("waits")
    ids = [path.stem for path in folder.glob("sets/golden/cases/*.json")]
    refund = {"tool": "refund", "args": {"order": "[ORDER_1]", "amount": 84.2}}
    files.write_lines(
        folder.parent / "labels.jsonl",
        (
            {"case": case_id, "escalation": "resolve", "required_actions": [refund], "must_include": ["30 days"]}
            for case_id in ids
        ),
    )
    measure(
        "sh",
        "-c",
        "goldcase labels import ../labels.jsonl --labeller lead --adjudicate && goldcase release",
        cwd=folder,
    )
    files.write_lines(
        folder.parent / "run.jsonl",
        (
            {
                "case": case_id,
                "calls": [refund],
                "reply": "I have refunded $84.20 for [ORDER_1], as it came on March 3, within 30 days.",
            }
            for case_id in ids
        ),
    )
    scored = measure("goldcase", "score", "../run.jsonl", "--json", cwd=folder)
    return {
        "keys for two actions and an escalation": len(KEYS),
        "milliseconds to the next case": {"median": round(median(waits)), "slowest": round(max(waits))},
        "cases scored a second, whole process": round(json.loads(scored.output)["scored"] / scored.seconds),
    }
