"""The real command, from the first label to a release."""

import re
import subprocess
import sys

import httpx

from tests import programs
from tests.helpers import cases, goldcase, shell
from tests.labelling.page.driving import Tab


def test_every_field_by_keyboard_survives_a_killed_server(shop):
    command = [sys.executable, "-m", "goldcase", "label", "--no-browser", "--labeller", "ana"]
    with programs.running(command, cwd=shop.folder, stdout=subprocess.PIPE, text=True) as server:
        tab = Tab(shop.context, server.stdout.readline().split()[-1]).go(shop.ids["lamp"])
        tab.type("03arefund\n\n10..90\ny\n1..2\nA1\nO5\n24\n1b11C4\nIrefund\n2money back\n1W80\nElegal\n\n")
        tab.go(shop.ids["bench"]).type("p\n")
        server.kill()
        assert "Not saved" in tab.type("1\n").message
    goldcase(shop.folder, "release")
    order = {"args": {"order": "[ORDER_1]"}}
    labels = [case["label"] | {"case": ""} for case in cases(shop.folder).values() if case["label"]]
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


def test_the_last_label_takes_this_case_s_amount_and_vague_items_get_a_hint(shop):
    tab = shop.open("ana", "lamp").type("01arefund\n\n84.2\n\n").go(shop.ids["bench"]).type("p")
    assert tab.items == ["refund (order: [ORDER_1], amount: 86.2)"]
    for text, hint in (
        ("be helpful", "vague"),
        ("apologizes and offers a refund", "two ideas"),
        ("Dear customer, we are sorry. It is done.", "whole reply"),
    ):
        assert hint in tab.type(f"i{text}").text("#advice")
        tab.press("Escape")


def test_the_server_admits_only_its_own_page(shop):
    base, token = shop.url.split("/?token=")

    def status(**headers):
        return httpx.post(f"{base}/api/overview", json={"person": "ana"}, headers=headers).status_code

    assert base.startswith("http://127.0.0.1:") and httpx.get(base).status_code == 403
    assert not re.search(r"https?://", httpx.get(shop.url).text)
    ours = {"X-Token": token}
    assert [
        status(**ours),
        status(),
        status(**ours, Host="shop.example"),
        status(**ours, Origin="http://shop.example"),
    ] == [200, 403, 403, 403]


def test_the_first_save_finds_the_redactor_loaded(shop):
    """In a process of its own, since this one has loaded everything."""
    probe = (
        "import sys; from goldcase.cli import main; from goldcase.labelling.server import Server; "
        "Server.serve_forever = lambda _: print(*sys.modules); main()"
    )
    loaded = shell(shop.folder, sys.executable, "-c", probe, "label", "--no-browser").split()
    assert "goldcase.redaction.pipeline" in loaded
