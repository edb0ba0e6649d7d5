"""python -m benchmarks.screenshots [WORKSPACE]. Every view of the labelling page and the report, at laptop size.

The pictures go to .bench/screenshots/. A workspace needs a release and a policy, and is copied, not changed. Without
one the demo is used, and the two pictures in docs/images/ are renewed.
"""

import argparse
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.measuring import BIN, CHECKOUT, fresh, measure
from goldcase import files
from tests import programs

IN_THE_DOCS = {"label-filled": "labelling.png", "report-first": "report.png"}
IS_AT_REST = "typeof isBusy === 'undefined' || !isBusy || document.querySelector('dialog').open"
# The demo's longest refund that the policy allows, which the keys below label; or the longest thread.
SHOW_A_TELLING_CASE = """async () => {
  let best = { worth: -1 };
  for (const [position, row] of rows().slice(0, 100).entries()) {
    const { intent, state, fixtures, messages } = await app.backend.load(row.id), order = fixtures.get_order || {};
    const fits = intent === "refund" && state.refunds_90d < 3 && order.days_since_delivery <= 30 && order.total <= 500;
    const worth = JSON.stringify(messages).length + 1e6 * fits;
    if (worth > best.worth) best = { worth, position };
  }
  await show(best.position);
}"""


class Camera:
    def __init__(self, browser, folder):
        self.page, self.folder = browser.new_page(), folder
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error))

    def take(self, name, keys="", **options):
        self.page.keyboard.type(keys, delay=30)
        programs.wait_for(lambda: self.page.evaluate(IS_AT_REST), name, seconds=30)
        if self.errors:
            raise SystemExit(f"The page failed before {name}: {self.errors}")
        self.page.screenshot(path=self.folder / f"{name}.png", **options)
        print(self.folder / f"{name}.png")

    def open_queue(self, title):
        tab = self.page.locator("#tabs button", has_text=title)
        tab.dispatch_event("click")  # a real pointer would leave its hover in the picture
        expect(tab).to_have_attribute("aria-pressed", "true")


@contextmanager
def labelling(camera, workspace):
    command = [BIN / "goldcase", "label", "--no-browser"]
    with programs.running(command, cwd=workspace, stdout=subprocess.PIPE, text=True) as server:
        camera.page.goto(server.stdout.readline().split()[-1])
        expect(camera.page.locator("#question")).to_have_text("Who are you?")
        camera.take("who")
        camera.page.keyboard.type("lead\n")
        expect(camera.page.locator("#progress")).to_contain_text("done")
        yield


def first_pass(camera, is_demo):
    camera.open_queue("Label")
    camera.page.evaluate(SHOW_A_TELLING_CASE)
    camera.take("label-empty")
    camera.take("pick-tool", "1a")
    camera.page.keyboard.press("Escape")
    if is_demo:
        camera.take("pick-amount", "a1a3")
        camera.page.keyboard.type("1freplacement\n", delay=30)
    camera.take("pick-clause", "c")
    camera.take("label-filled", "return-window\ni30 days\n" if is_demo else "1")
    camera.take("hint", "ibe helpful")
    camera.page.keyboard.press("Escape")
    camera.take("label-unfolded", "mqe")
    camera.take("label-next", "mqe\n")
    camera.open_queue("Redaction review")
    camera.take("review")
    camera.take("review-fix", "f")
    camera.page.keyboard.press("Escape")


def disagree_and_change_policy(workspace, clause):
    """Two labellers who differ on some cases, and an edit to a clause that the other cases cite."""
    ids = sorted(path.stem for path in workspace.glob("sets/golden/cases/*.json"))[:24]
    for person, doubted in (("ana", "resolve"), ("ben", "escalate")):
        labels = (
            {"case": case_id, "escalation": doubted if number < 4 else "either", "clauses": [clause["id"]]}
            for number, case_id in enumerate(ids)
        )
        files.write_lines(workspace.parent / "labels.jsonl", labels)
        measure("goldcase", "labels", "import", "../labels.jsonl", "--labeller", person, cwd=workspace)
    line = clause["text"].splitlines()[-1]
    for path in workspace.glob("policy/**/*.md"):
        path.write_text(path.read_text().replace(line, f"{line} A team lead may make an exception.", 1))
    measure("goldcase", "relabel", cwd=workspace)


def report(camera, workspace, name, **options):
    page = camera.folder / f"{name}.html"
    measure("goldcase", "report", "-o", page, cwd=workspace)
    camera.page.goto(page.as_uri())
    camera.take(name, **options)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", nargs="?", type=Path)
    given = parser.parse_args().workspace
    folder = fresh(f"screenshots/{given.resolve().name if given else 'demo'}")
    workspace = folder / "ws"
    if given:
        shutil.copytree(given, workspace, symlinks=True)
    else:
        measure("goldcase", "demo", workspace)
    with programs.browser() as browser:
        camera = Camera(browser, folder)
        report(camera, workspace, "report-first")
        with labelling(camera, workspace):
            first_pass(camera, is_demo=not given)
            clause = camera.page.evaluate("(id => ({ ...app.overview.clauses[id], id }))(app.last.label.clauses[0])")
        disagree_and_change_policy(workspace, clause)
        with labelling(camera, workspace):
            for title, name in (("Policy changed", "relabel"), ("Disputes", "dispute")):
                camera.open_queue(title)
                camera.take(name)
        measure("goldcase", "label", "--pack", "cleo", "-o", folder / "pack.html", cwd=workspace)
        camera.page.goto((folder / "pack.html").as_uri())
        expect(camera.page.locator("#progress")).to_contain_text("done")
        camera.take("pack")
        report(camera, workspace, "report-changed", full_page=True)
    if not given:
        for name, published in IN_THE_DOCS.items():
            files.write(CHECKOUT / "docs" / "images" / published, (folder / f"{name}.png").read_bytes())


if __name__ == "__main__":
    main()
