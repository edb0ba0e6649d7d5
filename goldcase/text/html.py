"""HTML mail as text that keeps its quotes, its link targets and what it hides."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

from goldcase.text.markers import HIDDEN_OPEN

MAX_OPEN_TAGS = 20_000
MAX_QUOTE_DEPTH = 30
MAX_STYLE_WORK = 20_000_000
"""Rules times tags."""

_SKIPPED = frozenset({"head", "style", "script", "title", "template"})
_PARAGRAPHS = frozenset({"p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "table", "ul", "ol"})
_LINES = _PARAGRAPHS | {"div", "li", "tr", "hr", "section", "article", "header", "footer", "dt", "dd", "address"}
_HIDING = re.compile(
    r"display:none|visibility:hidden|(?:opacity|font-size|max-height):0(?:\.0+)?(?:px|pt|em|%)?(?:[;!]|$)|font-size:[01](?:\.\d+)?p[xt]"
    r"|(?:left|text-indent):-\d{3}|mso-hide:all|(?<![-\w])color:transparent"
)
_WHITE_TEXT = re.compile(r"(?<![-\w])color:(?:white|#fff(?:fff)?|rgb\(255,255,255\))(?:[;!]|$)")
_COLOURED_GROUND = re.compile(r"background(?:-color)?:(?!white|#fff(?:fff)?\b|transparent|none|rgb\(255,255,255\))")
_STYLE_SHEET = re.compile(r"<style\b[^<>]*>((?:[^<]|<!--)*)", re.IGNORECASE)
_TAG = re.compile(r"</?(?:p|div|br|html|body|span|table|blockquote|b|a href)\b[^<>]{0,500}>", re.IGNORECASE)


@dataclass(frozen=True)
class _Context:
    depth: int = 0
    preformatted: bool = False
    hidden: bool = False
    on_colour: bool = False


def looks_like_html(body: str) -> bool:
    """Whether a body is markup, rather than text that happens to mention a tag."""
    start = body[:200].lstrip()
    return start.startswith("<") and bool(_TAG.match(start) or start[:9].lower() == "<!doctype") and "</" in body


def html_to_text(markup: str) -> str:
    if markup.count("<") - 2 * markup.count("</") - markup.lower().count("<br") > MAX_OPEN_TAGS:
        # The parser takes quadratic time on such nesting, and no real mail has it.
        return re.sub(r"<[^<>]*>", " ", markup)
    writer = _Writer()
    root = LexborHTMLParser(_with_style_sheets_applied(markup)).body
    todo: list[tuple[LexborNode | str | int, _Context]] = [(root, _Context())] if root else []
    while todo:
        item, context = todo.pop()
        if isinstance(item, int):
            writer.end_line(item)
        elif isinstance(item, str):
            writer.add(item, context)
        elif item.tag == "-text":
            writer.add(item.text_content or "", context)
        elif item.tag == "br":
            writer.new_line(context)
        elif item.tag not in _SKIPPED and not (item.tag or "-").startswith("-"):
            todo += reversed(_expand(item, context))
    return writer.text()


def _with_style_sheets_applied(markup: str) -> str:
    """So that text hidden by a class is marked like text hidden inline. Nothing is fetched."""
    rules = "".join(_STYLE_SHEET.findall(markup))
    declarations = re.sub(r"\s", "", rules).lower().replace("}", ";")
    may_hide = _HIDING.search(declarations) or _WHITE_TEXT.search(declarations)
    if not may_hide or rules.count("{") * markup.count("<") > MAX_STYLE_WORK:
        return markup
    import css_inline

    try:
        return css_inline.inline(markup, link_tags="remove", media_type="screen")
    except css_inline.InlineError:
        return markup


def _expand(node: LexborNode, outer: _Context) -> list[tuple[LexborNode | str | int, _Context]]:
    """An element's children, between the breaks and marks that the element stands for."""
    tag, attributes = node.tag, node.attributes
    style = f"{attributes.get('style') or ''};color:{attributes.get('color') or ''}".lower()
    style = "".join(style.split())
    on_colour = outer.on_colour or bool(_COLOURED_GROUND.search(style) or attributes.get("bgcolor"))
    hides = "hidden" in attributes or _HIDING.search(style) or (_WHITE_TEXT.search(style) and not on_colour)
    starts_hiding = bool(hides and not outer.hidden and re.search(r"\w", node.text()))
    inner = _Context(
        min(MAX_QUOTE_DEPTH, outer.depth + (tag == "blockquote")),
        outer.preformatted or tag == "pre",
        outer.hidden or bool(hides),
        on_colour,
    )
    items: list[LexborNode | str | int] = list(node.iter(include_text=True))
    target = attributes.get("href") or ""
    if (
        tag == "a"
        and re.match(r"https?:|mailto:|tel:", target)
        and re.sub(r"^\w+:(//)?|/$", "", target) not in node.text()
    ):
        items.append(f" <{target}>")
    if starts_hiding:
        items = [HIDDEN_OPEN, *items, "]"]
    if tag in ("td", "th"):
        items.append(" ")
    items = {"li": ["- "], "hr": ["_" * 32]}.get(tag or "", []) + items
    if tag in _LINES:
        blank = int(tag in _PARAGRAPHS and "Mso" not in (attributes.get("class") or ""))
        items = [blank, *items, blank]
    return [(item, inner) for item in items]


class _Writer:
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._line: list[str] = []
        self._depth = 0
        self._blank_due = False

    def add(self, text: str, context: _Context) -> None:
        lines = text.split("\n") if context.preformatted else [re.sub(r"[ \t\r\n]+", " ", text)]
        for number, line in enumerate(lines):
            if number:
                self.new_line(context)
            if not context.preformatted and (not self._line or self._line[-1].endswith(" ")):
                line = line.lstrip(" ")
            if line:
                if self._blank_due and not self._line and self._lines and self._lines[-1].strip("> "):
                    self._lines.append(">" * min(self._depth, context.depth))
                self._line.append(line.replace("\xa0", " "))
                self._depth, self._blank_due = context.depth, False

    def new_line(self, context: _Context) -> None:
        depth = self._depth if self._line else context.depth
        quote = ">" * depth + " " if depth else ""
        self._lines.append((quote + "".join(self._line)).rstrip())
        self._line = []

    def end_line(self, blank: int) -> None:
        if self._line:
            self.new_line(_Context())
        self._blank_due |= bool(blank)

    def text(self) -> str:
        self.end_line(0)
        return re.sub(r"\n{3,}", "\n\n", "\n".join(self._lines)).strip()
