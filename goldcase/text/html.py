"""HTML mail as text that keeps its quotes, its link targets and what it hides."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from goldcase.text.markers import HIDDEN_OPEN

MAX_OPEN_TAGS = 20_000
MAX_QUOTE_DEPTH = 30
MAX_STYLE_WORK = 20_000_000
"""Rules times tags."""

_SKIPPED = frozenset({"head", "style", "script", "title", "template"})
_PARAGRAPHS = frozenset({"p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "table", "ul", "ol"})
_LINES = _PARAGRAPHS | {"div", "li", "tr", "hr", "section", "article", "header", "footer", "dt", "dd", "address"}
_OPENINGS = {"li": ["- "], "hr": ["_" * 32]}
_LINK, _LINK_TRIMMINGS = re.compile(r"https?:|mailto:|tel:"), re.compile(r"^\w+:(//)?|/$")
_SPACES = re.compile(r"[ \t\r\n]+")
_HIDING = re.compile(
    r"display:none|visibility:hidden|(?:opacity|font-size|max-height):0(?:\.0+)?(?:px|pt|em|%)?(?:[;!]|$)|font-size:[01](?:\.\d+)?p[xt]"
    r"|(?:left|text-indent):-\d{3}|mso-hide:all|(?<![-\w])color:transparent"
)
_WHITE_TEXT = re.compile(r"(?<![-\w])color:(?:white|#fff(?:fff)?|rgb\(255,255,255\))(?:[;!]|$)")
_COLOURED_GROUND = re.compile(r"background(?:-color)?:(?!white|#fff(?:fff)?\b|transparent|none|rgb\(255,255,255\))")
_STYLE_SHEET = re.compile(r"<style\b[^<>]*>([^<]*+(?:<!--[^<]*+)*+)", re.IGNORECASE)
_TAG = re.compile(r"</?(?:p|div|br|html|body|span|table|blockquote|b|a href)\b[^<>]{0,500}>", re.IGNORECASE)


_Item = LexborNode | str | int
"""A number ends a line, and 1 asks for a blank one after it."""


class _Style(NamedTuple):
    hides: bool
    is_white: bool
    has_ground: bool


class _Context(NamedTuple):
    depth: int = 0
    preformatted: bool = False
    hidden: bool = False
    on_colour: bool = False


_PLAIN = _Context()


def looks_like_html(body: str) -> bool:
    """Whether a body is markup, rather than text that happens to mention a tag."""
    start = body[:200].lstrip()
    return start.startswith("<") and bool(_TAG.match(start) or start[:9].lower() == "<!doctype") and "</" in body


class Sketch(NamedTuple):
    text: str
    link_length: int


class Html:
    """`str` lays it out."""

    def __init__(self, markup: str) -> None:
        self._markup = markup
        # The parser takes quadratic time on such nesting, and no real mail has it.
        self._is_too_deep = len(markup) > MAX_OPEN_TAGS and (
            markup.count("<") - 2 * markup.count("</") - markup.lower().count("<br") > MAX_OPEN_TAGS
        )
        self._root = None if self._is_too_deep else LexborHTMLParser(_with_style_sheets_applied(markup)).body

    def __str__(self) -> str:
        if self._is_too_deep:
            return re.sub(r"<[^<>]*>", " ", self._markup)
        return _laid_out(self._root) if self._root else ""

    def sketch(self) -> Sketch | None:
        """The bare text, which is quick to get. None if some of it may be hidden."""
        if not self._root:
            return None
        link_length = 0
        for node in self._root.css("[style],[color],[hidden],[href]"):
            attributes = node.attributes
            style = _style(attributes.get("style"), attributes.get("color"))
            if style.hides or style.is_white or "hidden" in attributes:
                return None
            link_length += len(attributes.get("href") or "")
        text = self._root.text(separator=" ")
        return None if HIDDEN_OPEN in text else Sketch(text, link_length)


def html_to_text(markup: str) -> str:
    return str(Html(markup))


def _laid_out(root: LexborNode) -> str:
    writer = _Writer()
    todo: list[tuple[Iterator[_Item], _Context]] = [(iter([root]), _PLAIN)]
    while todo:
        items, context = todo[-1]
        for item in items:
            if isinstance(item, int):
                writer.end_line(item)
            elif isinstance(item, str):
                writer.add(item, context)
            elif (tag := item.tag or "-") == "-text":
                writer.add(item.text_content or "", context)
            elif tag == "br":
                writer.new_line(context)
            elif tag not in _SKIPPED and tag[0] != "-":
                todo.append(_expand(item, tag, context))
                break
        else:
            todo.pop()
    return writer.text()


def _with_style_sheets_applied(markup: str) -> str:
    """So that text hidden by a class is marked like text hidden inline. Nothing is fetched."""
    rules = "".join(_STYLE_SHEET.findall(markup))
    if not rules or not _may_hide(rules) or rules.count("{") * markup.count("<") > MAX_STYLE_WORK:
        return markup
    import css_inline

    try:
        return css_inline.inline(markup, link_tags="remove", media_type="screen")
    except css_inline.InlineError:
        return markup


@lru_cache(maxsize=64)
def _may_hide(rules: str) -> bool:
    style = _style(rules.replace("}", ";"), None)
    return style.hides or style.is_white


@lru_cache(maxsize=2000)
def _style(declarations: str | None, colour: str | None) -> _Style:
    style = "".join(f"{declarations or ''};color:{colour or ''}".lower().split())
    return _Style(*(bool(pattern.search(style)) for pattern in (_HIDING, _WHITE_TEXT, _COLOURED_GROUND)))


def _expand(node: LexborNode, tag: str, outer: _Context) -> tuple[Iterator[_Item], _Context]:
    """An element's children, between the breaks and marks that the element stands for."""
    attributes, inner = node.attributes, outer
    items: list[_Item] = list(node.iter(include_text=True))
    if attributes or tag in ("blockquote", "pre"):
        style = _style(attributes.get("style"), attributes.get("color"))
        on_colour = outer.on_colour or style.has_ground or bool(attributes.get("bgcolor"))
        hides = "hidden" in attributes or style.hides or (style.is_white and not on_colour)
        depth = min(MAX_QUOTE_DEPTH, outer.depth + (tag == "blockquote"))
        inner = _Context(depth, outer.preformatted or tag == "pre", outer.hidden or hides, on_colour)
        target = tag == "a" and attributes.get("href")
        if target and _LINK.match(target) and _LINK_TRIMMINGS.sub("", target) not in node.text():
            items.append(f" <{target}>")
        if hides and not outer.hidden and re.search(r"\w", node.text()):
            items = [HIDDEN_OPEN, *items, "]"]
    if tag in _LINES:
        blank = int(tag in _PARAGRAPHS and "Mso" not in (attributes.get("class") or ""))
        items = [blank, *_OPENINGS.get(tag, ()), *items, blank]
    elif tag in ("td", "th"):
        items.append(" ")
    return iter(items), inner


class _Writer:
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._line: list[str] = []
        self._depth = 0
        self._blank_due = False

    def add(self, text: str, context: _Context) -> None:
        if context.preformatted:
            *lines, text = text.split("\n")
            for line in lines:
                self._continue_line(line, context)
                self.new_line(context)
        else:
            if "\n" in text or "  " in text or "\t" in text or "\r" in text:
                text = _SPACES.sub(" ", text)
            if not self._line or self._line[-1][-1] == " ":
                text = text.lstrip(" ")
        self._continue_line(text, context)

    def _continue_line(self, text: str, context: _Context) -> None:
        if text:
            if self._blank_due and not self._line and self._lines and self._lines[-1].strip("> "):
                self._lines.append(">" * min(self._depth, context.depth))
            self._line.append(text.replace("\xa0", " "))
            self._depth, self._blank_due = context.depth, False

    def new_line(self, context: _Context) -> None:
        depth = self._depth if self._line else context.depth
        quote = ">" * depth + " " if depth else ""
        self._lines.append((quote + "".join(self._line)).rstrip())
        self._line = []

    def end_line(self, blank: int) -> None:
        if self._line:
            self.new_line(_PLAIN)
        self._blank_due |= bool(blank)

    def text(self) -> str:
        self.end_line(0)
        return re.sub(r"\n\n\n+", "\n\n", "\n".join(self._lines)).strip()
