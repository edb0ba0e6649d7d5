"""python -m benchmarks.screenshots [WORKSPACE] [--width N]. The labelling page, the report and a gate.

The pictures go to .bench/screenshots/. A workspace needs a release and a policy, and is copied, not changed. Without
one the demo is used, and their pictures in docs/images/ are renewed.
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

IN_THE_DOCS = {"label-draft": "labelling.png", "report-first": "report.png", "gate": "gate.png"}
SIDES = ("top", "right", "bottom", "left")
IS_AT_REST = "typeof isBusy === 'undefined' || !isBusy || document.querySelector('dialog').open"
# The demo's longest refund that the policy allows, which the keys below label; or the longest thread.
SHOW_A_TELLING_CASE = """async () => {
  let best = { worth: -1 };
  for (const [position, row] of rows().slice(0, 160).entries()) {
    const { intent, state, fixtures, messages, draft } = await app.backend.load(row.id);
    const order = fixtures.get_order || {};
    const fits = intent === "refund" && state.refunds_90d < 3 && order.days_since_delivery <= 30 && order.total <= 500;
    const worth = JSON.stringify(messages).length + 1e6 * fits + 1e7 * !!draft;
    if (worth > best.worth) best = { worth, position };
  }
  await show(best.position);
}"""


expect.set_options(timeout=60_000)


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
    camera.take("label-draft")
    camera.take("pick-tool", "01a")
    camera.page.keyboard.press("Escape")
    if is_demo:
        camera.take("pick-amount", "a1\na3\n")
        camera.take("label-actions", "\nf5")
    camera.take("pick-clause", "c")
    camera.take("label-filled", "return-window\ni30 days\n" if is_demo else "\n")
    camera.take("hint", "ibe helpful")
    camera.page.keyboard.press("Escape")
    camera.take("label-unfolded", "mqe")
    camera.take("label-next", "mqe\n")
    camera.take("list", "/")
    camera.open_queue("Redaction review")
    camera.take("review")
    camera.take("review-fix", "f")
    camera.take("review-preview", "\n1")
    camera.page.keyboard.press("Escape")
    camera.take("review-reject", "r")
    camera.page.keyboard.press("Escape")


def leave_some_unlabelled(workspace):
    """The demo comes with every label, and so would show no draft."""
    (path,) = workspace.glob("labels/golden/*.jsonl")
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[::2]))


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
    text = clause["text"]
    for path in workspace.glob("policy/**/*.md"):
        path.write_text(path.read_text().replace(text, f"{text} A team lead may make an exception.", 1))
    measure("goldcase", "relabel", cwd=workspace)


def report(camera, workspace, name, **options):
    page = camera.folder / f"{name}.html"
    measure("goldcase", "report", "-o", page, cwd=workspace)
    camera.page.goto(page.as_uri())
    camera.take(name, **options)
    camera.page.pdf(path=camera.folder / f"{name}.pdf", format="A4", margin=dict.fromkeys(SIDES, "1cm"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", nargs="?", type=Path)
    parser.add_argument("--width", type=int, default=programs.LAPTOP["width"])
    options = parser.parse_args()
    given = options.workspace
    folder = fresh(f"screenshots/{given.resolve().name if given else 'demo'}-{options.width}")
    workspace = folder / "ws"
    if given:
        shutil.copytree(given, workspace, symlinks=True)
    else:
        measure("goldcase", "demo", workspace)
    with programs.browser() as browser:
        camera = Camera(browser, folder)
        camera.page.set_viewport_size(programs.LAPTOP | {"width": options.width})
        report(camera, workspace, "report-first")
        if not given:
            camera.page.goto((workspace / "runs" / "gate.html").as_uri())
            camera.take("gate")
            leave_some_unlabelled(workspace)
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
    if not given and options.width == programs.LAPTOP["width"]:
        for name, published in IN_THE_DOCS.items():
            files.write(CHECKOUT / "docs" / "images" / published, (folder / f"{name}.png").read_bytes())


if __name__ == "__main__":
    main()
