import re
from pathlib import Path
from urllib.parse import unquote

import pytest

CHECKOUT = Path(__file__).parent.parent
PAGES = sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md")])
TARGET = re.compile(r"""\]\(([^)\s]+)|\b(?:src|href)="([^"]+)|^\[[^\]]+\]: +(\S+)""", re.MULTILINE)


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"(?m)^#+ +(.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for match in TARGET.finditer(re.sub(r"`[^`\n]*`", "", prose(page))):
        if not re.match(r"\w+:", target := match[match.lastindex]):
            name, _, anchor = unquote(target).partition("#")
            path = page.parent / name if name else page
            if not path.exists() or (anchor and anchor not in anchors(path)):
                yield target


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_anchor_and_image_exists(page):
    assert list(broken_links(page)) == []


def test_a_broken_link_is_found(tmp_path):
    (page := tmp_path / "a.md").write_text("# The `fix`\n[a](#the-fix) [b](a.md#gone) ![c](c.png) [d](https://d.test)")
    assert list(broken_links(page)) == ["a.md#gone", "c.png"]
