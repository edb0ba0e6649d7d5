"""The labelling page in real Chromium, by keyboard alone."""

import re
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from tests import programs
from tests.helpers import CHECKOUT, cases, edit, goldcase, shared_bytes, shell, ticket, workspace

HOSTILE = '</script><img src=x onerror="document.title=1"><b>bold</b>'
BODIES = [
    f"Please refund order A-5531, it cost $84.20. {HOSTILE}",
    "I want my money back for order B-7742. My neighbour Puddle signed for it.",
    "The bench is far too tall, so please refund order C-9953.\n\n> An old quoted line",
]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with programs.browser() as context:
        yield context


@pytest.fixture
def folder(tmp_path):
    tickets = [
        ticket(body, str(number), intent="refund", fixtures={"get_order": {"total": 84.2 + number}})
        for number, body in enumerate(BODIES)
    ]
    settings = (
        CHECKOUT / "goldcase" / "demo" / "tools.yaml"
    ).read_text() + "labelling: {labellers: [ana, ben], double_share: 1}\n"
    made = workspace(tmp_path, tickets, "--policy", CHECKOUT / "data" / "policy", settings=settings)
    edit(made / "goldcase.yaml", "keep: []", "keep: [Puddle]")
    goldcase(made, "build")
    return made


@contextmanager
def serving(folder):
    with programs.running(
        [sys.executable, "-m", "goldcase", "label", "--no-browser"], cwd=folder, stdout=subprocess.PIPE, text=True
    ) as process:
        yield process, process.stdout.readline().split()[-1]


def opened(browser, url, person=None):
    page = browser.new_page()
    page.on("pageerror", lambda error: pytest.fail(str(error)))
    page.goto(url)
    if person:
        expect(page.locator("#question")).to_have_text("Who are you?")
        page.keyboard.type(f"{person}\n")
    expect(page.locator("#progress")).to_contain_text("done")
    return page


def press(page, keys, done):
    page.keyboard.type(keys)
    expect(page.locator("#progress")).to_contain_text(f"{done} of")


def label_of(folder, words):
    return next(case["label"] for case in cases(folder).values() if words in str(case["input"]))


def test_label_review_disagree_adjudicate_relabel_and_release(folder, browser):
    with serving(folder) as (server, url):
        ana = opened(browser, url, "ana")
        press(ana, "1a1arefund\n1creturn\n\n", 1)
        press(ana, "p\n", 2)
        press(ana, "p\n", 3)
        server.kill()
    with serving(folder) as (_, url):
        ben = opened(browser, url, "ben")
        expect(ben.locator("#form .item")).to_have_count(0)
        press(ben, "1a1a31\n", 1)
        press(ben, "p\n", 2)
        press(ben, "2\n", 3)
        assert goldcase(folder, "release", "--json").json["labels"] == {"labelled": 2, "disputed": 1}

        lead = opened(browser, url, "lead")
        expect(lead.locator(".answer")).to_have_count(2)
        press(lead, "l\n", 1)
        lead.keyboard.type("]")
        expect(lead.locator("#form")).to_contain_text("Redaction review")
        for done in (1, 2, 3):
            if "Puddle" in lead.locator("#thread").inner_text():
                lead.keyboard.type("fPuddle\n1")
                expect(lead.locator("#thread")).to_contain_text("My neighbour [PERSON_1] signed")
            if "bold" in lead.locator("#thread").inner_text():
                assert (
                    HOSTILE in lead.locator("#thread").inner_text()
                    and lead.locator("#thread img, #thread b").count() == 0
                )
            press(lead, "\n", done)
        edit(folder / "goldcase.yaml", "keep: [Puddle]", "keep: []")
        assert "--yes" in goldcase(folder, "release", code=2).err
        assert goldcase(folder, "release", "--yes", "--json").json["labels"] == {"labelled": 3}
        assert b"neighbour Puddle" not in shared_bytes(folder)
        assert label_of(folder, "bench")["required_actions"] == [
            {"tool": "get_order", "args": {"order": "[ORDER_1]"}},
            {"tool": "refund", "args": {"order": "[ORDER_1]", "amount": 86.2}},
        ]

        edit(folder / "policy" / "support.md", "within 30 days", "within 60 days")
        assert len(goldcase(folder, "relabel", "--json").json["stale"]) == 3
        lead.reload()
        expect(lead.locator("del")).to_have_text("30")
        expect(lead.locator("ins")).to_have_text("60")
        for done in (1, 2, 3):
            press(lead, "\n", done)
    assert goldcase(folder, "release", "--json").json["labels"] == {"labelled": 3}


def test_two_tabs_hints_and_fixtures(folder, browser):
    with serving(folder) as (_, url):
        one, other = opened(browser, url, "ana"), opened(browser, url, "ana")
        press(one, "2\n", 1)
        other.keyboard.type("1\n")
        expect(other.locator("#message")).to_contain_text("saved in another tab")
        expect(other.locator("#form [aria-pressed=true]")).to_contain_text("Escalate")
        for text, hint in (
            ("be helpful", "vague"),
            ("apologizes and offers a refund", "two ideas"),
            ("Dear customer, we are sorry. It is done.", "whole reply"),
        ):
            one.keyboard.type(f"i{text}")
            expect(one.locator("#advice")).to_contain_text(hint)
            one.keyboard.press("Escape")
        one.keyboard.type("xget_parcel\nstatus: lost\n")
        expect(one.locator("#context")).to_contain_text("lost")
    goldcase(folder, "release")
    assert [case["fixtures"]["get_parcel"] for case in cases(folder).values() if "get_parcel" in case["fixtures"]] == [
        {"status": "lost"}
    ]


def test_the_server_admits_only_its_own_page(folder):
    with serving(folder) as (_, url):
        base, token = url.split("/?token=")

        def status(**headers):
            return httpx.post(f"{base}/api/overview", json={"person": "ana"}, headers=headers).status_code

        assert base.startswith("http://127.0.0.1:") and httpx.get(base).status_code == 403
        assert not re.search(r"https?://", httpx.get(url).text)
        ours = {"X-Token": token}
        assert [
            status(**ours),
            status(),
            status(**ours, Host="shop.example"),
            status(**ours, Origin="http://shop.example"),
        ] == [200, 403, 403, 403]


def test_the_first_save_finds_the_redactor_loaded(folder):
    """In a process of its own, since this one has loaded everything."""
    probe = (
        "import sys; from goldcase.cli import main; from goldcase.labelling.server import Server; "
        "Server.serve_forever = lambda _: print(*sys.modules); main()"
    )
    loaded = shell(folder, sys.executable, "-c", probe, "label", "--no-browser").split()
    assert "goldcase.redaction.pipeline" in loaded


def test_a_pack_works_from_disk_and_survives_a_reload(folder, browser, tmp_path):
    goldcase(folder, "label", "--pack", "ben", "-o", tmp_path / "pack.html")
    page = opened(browser, (tmp_path / "pack.html").as_uri())
    press(page, "2f3\n", 1)
    page.keyboard.type("3")
    page.reload()
    expect(page.locator("#form [aria-pressed=true]")).to_contain_text("Either")
    press(page, "\n", 2)
    with page.expect_download() as download:
        page.keyboard.type("w")
    download.value.save_as(tmp_path / "work.jsonl")
    assert (
        "someone else" in goldcase(folder, "labels", "import", tmp_path / "work.jsonl", "--labeller", "ana", code=2).err
    )
    goldcase(folder, "labels", "import", tmp_path / "work.jsonl", "--labeller", "ben")
    goldcase(folder, "release")
    labels = [
        {name: value for name, value in case["label"].items() if name != "case"}
        for case in cases(folder).values()
        if case["label"]
    ]
    assert labels == [{"escalation": "escalate", "forbidden_actions": [{"tool": "refund"}]}, {"escalation": "either"}]


def test_ranges_counts_alternatives_and_limits_by_keyboard(folder, browser):
    with serving(folder) as (_, url):
        page = opened(browser, url, "ana")
        press(page, "3arefund\n 10..90\ny3A1Oorder_repl\n2request\n1b11C4\nIrefund\n2money back\n1W80\nElegal\n\n", 1)
        press(page, "p\n", 2)
    goldcase(folder, "release")
    order = {"args": {"order": "[ORDER_1]"}}
    labels = [case["label"] | {"case": ""} for case in cases(folder).values() if case["label"]]
    assert labels == 2 * [
        {
            "case": "",
            "escalation": "either",
            "required_actions": [
                {"tool": "refund", **order, "ranges": {"amount": {"min": 10, "max": 90}}, "times": {"min": 1, "max": 2}}
            ],
            "optional_actions": [{"tool": "get_order", **order}],
            "alternative_actions": [[{"tool": "order_replacement", **order}, {"tool": "request_approval", **order}]],
            "call_order": ["get_order before quoting"],
            "max_calls": 4,
            "must_include_any": [["refund", "money back"]],
            "max_words": 80,
            "escalation_reasons": ["legal"],
        }
    ]
