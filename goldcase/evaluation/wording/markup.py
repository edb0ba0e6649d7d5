"""The text that a reader sees, whatever Markdown, HTML, case or spacing it came in."""

import html
import re
import unicodedata

from goldcase.text.html import html_to_text
from goldcase.text.markers import HIDDEN_OPEN

_TAG = re.compile(r"</?[a-z][a-z0-9]*(?:\s[^<>]{0,2000})?/?>|<!--", re.IGNORECASE)
_BLOCK_TAG = re.compile(r"<(?:p|div|br|li|tr)\b", re.IGNORECASE)
_AUTOLINK = re.compile(r"<((?:https?://|[^\s<>@]{1,64}@)[^\s<>]+)>", re.IGNORECASE)
_HIDDEN = re.compile(rf"{re.escape(HIDDEN_OPEN)}(?:[^\[\]]|\[[^\[\]]*\])*\]")
_LOOK_ALIKES = str.maketrans(
    dict.fromkeys("‐‑‒–−", "-")
    | {"—": " - ", "\r": ""}
    | dict.fromkeys("‘’ʼ", "'")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff", "")
)
_LINK = re.compile(
    r"\[((?:[^\[\]]|\[[^\[\]]{0,50}\]){0,300})\]\((?:mailto:|tel:)?([^\s()]*[./@][^\s()]*)[^()]{0,200}\)"
)
_EMPHASIS = re.compile(r"\\(?=[^\w\s]|_)|\*++(?! \d)|(?<! )\*+|`+|~~|(?<![^\W_])_+|_+(?![^\W_])")
_OUTER_UNDERSCORE = re.compile(r"_(?:\b|(?<!\w_))")
_BLOCK_START = re.compile(r"\n[ \t>]*(?:(?=\n)|(?:[-*+•]|#{1,6}|\d{1,2}[.)])[ \t]|(?=\|))")
_CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not", "let's": "let us"}
_CONTRACTIONS |= {"'ve": " have", "'ll": " will", "'re": " are", "'m": " am", "'d": " would"}
_CONTRACTION = re.compile(rf"(?:{'|'.join(_CONTRACTIONS)})\b")
_IS = re.compile(r"\b(it|that|there|here|what|everything|nothing)'s\b|'s(?= (?:been|being|now|on its)\b)")


def paragraphs(text: str) -> list[str]:
    """In lower case, with contractions spelt out. A list item is a paragraph; a wrapped line is not."""
    if "<" in text and _TAG.search(text := _AUTOLINK.sub(r"\1", text)):
        text = _HIDDEN.sub("", html_to_text(text if _BLOCK_TAG.search(text) else text.replace("\n", "<br>")))
    text = html.unescape(text)
    if not text.isascii() or "\r" in text:
        text = unicodedata.normalize("NFKC", text.translate(_LOOK_ALIKES))
    text = text.lower()
    if "](" in text:
        text = _LINK.sub(r"\1 (\2)", text)
    text = _BLOCK_START.sub("\0", f"\n{text}").replace("\n>", " ")
    if any(mark in text for mark in "*`~\\") or ("_" in text and _OUTER_UNDERSCORE.search(text)):
        text = _EMPHASIS.sub("", text.replace("\\_", "_"))
    if "'" in text or "cannot" in text:
        text = _CONTRACTION.sub(lambda match: _CONTRACTIONS[match[0]], text)
    if "'s" in text:
        text = _IS.sub(r"\1 is", text)
    return [" ".join(words) for block in text.split("\0") if (words := block.split())]
