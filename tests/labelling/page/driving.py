"""The page in a real browser, and its server in this process."""

import threading

from playwright.sync_api import expect

from goldcase.labelling.page import home, render
from goldcase.labelling.server import PageApi, Server
from goldcase.labelling.store import Store
from goldcase.versioning.workspace import Workspace
from tests.helpers import edit, goldcase, import_labels
from tests.labelling.page.sets import STORIES

AT_REST = "() => !typedAhead.length && (!isBusy || byId('picker').open)"
expect.set_options(timeout=30_000)


class Tab:
    def __init__(self, context, url):
        self.page, self.errors = context.new_page(), []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.goto(url)
        self.rest()

    def rest(self):
        while not self.page.evaluate(AT_REST):
            self.page.wait_for_timeout(5)
        assert not self.errors
        return self

    def type(self, keys):
        """As someone who has had time to read the case."""
        self.page.evaluate("() => { app.shownAt = -1e6 }")
        self.page.keyboard.type(keys)
        return self.rest()

    def press(self, key):
        self.page.keyboard.press(key)
        return self.rest()

    def click(self, text, within="body"):
        self.page.locator(f"{within} button", has_text=text).first.click()
        return self.rest()

    def reload(self):
        self.page.reload()
        return self.rest()

    def go(self, case_id, queue="all"):
        self.page.evaluate("([queue, id]) => perform(() => leaveFor(() => openQueue(queue, id)))", [queue, case_id])
        return self.rest()

    def text(self, selector):
        return "\n".join(self.page.locator(selector).all_inner_texts())

    @property
    def message(self):
        return self.text("#message")

    @property
    def items(self):
        return self.page.locator("#form .what").all_inner_texts()

    @property
    def case(self):
        return self.page.get_attribute("body", "data-case")

    def is_on_screen(self, selector):
        """Whether its top is what a click there would hit."""
        return self.page.locator(selector).first.evaluate(
            "(node) => { const { left, top } = node.getBoundingClientRect();"
            "return node.contains(document.elementFromPoint(left + 12, top + 8)) }"
        )


class Desk:
    """A workspace with its server, and one browser profile."""

    def __init__(self, folder, context):
        self.folder, self.context, self._server = folder, context, None
        texts = {path.stem: path.read_text() for path in folder.glob("sets/golden/cases/*.json")}
        self.ids = {story: next(one for one, text in texts.items() if f"he {story}" in text) for story in STORIES}

    @property
    def url(self):
        if not self._server:
            api = PageApi(Workspace(self.folder), "golden")
            self._server = Server(api, lambda: render({"person": None, "home": home(api.views.intake)}), 0)
            threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return f"http://127.0.0.1:{self._server.server_port}/?token={self._server.token}"

    def close(self):
        self.context.close()
        if self._server:
            self._server.shutdown()
            self._server.server_close()

    def open(self, person, story=None, queue="all"):
        tab = Tab(self.context, self.url).type(f"{person}\n")
        return tab.go(self.ids[story], queue) if story else tab

    def pack(self, person, story=None, queue="all", name="pack"):
        goldcase(self.folder, "label", "--pack", person, "-o", path := self.folder.parent / f"{name}-{person}.html")
        tab = Tab(self.context, path.as_uri())
        return tab.go(self.ids[story], queue) if story else tab

    def download(self, tab, keys="w", name="work"):
        with tab.page.expect_download() as download:
            for key in keys:
                tab.type(key)
        download.value.save_as(path := self.folder.parent / f"{name}.jsonl")
        return path

    def read_in(self, path, person):
        return goldcase(self.folder, "labels", "import", path, "--labeller", person, "--json").json

    def label(self, person, story, escalation="resolve", **fields):
        import_labels(self.folder, [{"case": self.ids[story], "escalation": escalation, **fields}], person)

    def records(self, story=None):
        by_case = Store(Workspace(self.folder), "golden").read()
        return by_case.get(self.ids[story], []) if story else [one for own in by_case.values() for one in own]

    def stored(self, story):
        return {name: value for name, value in self.records(story)[-1].label.compact().items() if name != "case"}

    def status(self, part="labels"):
        counts = goldcase(self.folder, "status", "--json").json[part]
        return {name: count for name, count in counts.items() if count and not name.startswith("un")}

    def set_days(self, old, new):
        edit(self.folder / "policy" / "policy.md", f"{old} days", f"{new} days")

    def ask_two(self):
        edit(self.folder / "goldcase.yaml", "double_share: 0", "double_share: 1")
