"""The words that the writer of a message typed, without quoted history, signature or footer.

Patterns with limits on length are slow in polars, so a quick search first picks out the texts that need them. All
told, that is forty times as fast as applying each pattern to every text.
"""

from collections.abc import Callable

import polars as pl

from goldcase.text import markers
from goldcase.text.markers import unbounded

_ATTRIBUTED_QUOTE = rf"^{markers.ATTRIBUTION}\s*^[ \t]*>"
_HISTORY = rf"^{markers.HISTORY_START}(?s:.*)"
_FOOTER = rf"(?im)^(?:[^\n]*\S[^\n]*\n){{0,12}}[^\n]*{markers.FOOTER_WORDS}[^\n]*(?:\n[^\n]*\S[^\n]*)*"
_FOOTER_SENTENCE = rf"[^.!?\n]*{markers.FOOTER_WORDS}"
_LIKE_A_REQUEST = r"\A\s*[^\s_=-](?s:.*)\n\s*\z|\?|(?-u:\b)(?:I|(?i:my|we|our|please))(?-u:\b)"
_SHORT_LINES = r"(?:\n+[^\n?]{0,70}){0,12}\s*\z"
# A sentence of five words or more is part of the request, even under a "Thanks!".
_NAME_LINE = r"(?:[^\n?]{0,44}[^\n?.]|(?:[^\s?]+ ){0,3}[^\s?]*\.)"
_SIGNATURE = (
    rf"\n(?:-- \r?$(?s:.*)|{markers.SIGNATURE_RULE}{_SHORT_LINES}"
    rf"|[ \t]*{markers.CLOSING}[,.! \t\r]*$(?:\n+{_NAME_LINE}){{0,2}}(?:\n+[^\n?]{{0,60}}[^\n?.!]){{0,10}}\s*\z)"
)
_NOISE = rf"(?im)^[ \t]*(?:>|{markers.DEVICE_LINE}|\[\[alternative HTML)[^\n]*"


def _ascii(pattern: str) -> str:
    # Unicode classes would multiply the size of the automaton, for no gain on these markers.
    return pattern.replace(r"\d", "[0-9]").replace(r"\s", r"[ \t\r\n]").replace(r"\S", r"[^ \t\r\n]")


def _where(texts: pl.Series, mask: pl.Series, change: Callable[[pl.Series], pl.Series]) -> pl.Series:
    rows = mask.arg_true()
    return texts.clone().scatter(rows, change(texts[rows])) if len(rows) else texts


def _replace_where(texts: pl.Series, mask: pl.Series, pattern: str, replacement: str) -> pl.Series:
    return _where(texts, mask, lambda some: some.str.replace_all(pattern, replacement))


def _cut_at(texts: pl.Series, ending: str) -> pl.Series:
    """Each text without its `ending`. The slow search is left for those where the quick one cut too early."""
    heads = texts.str.replace(f"(?im){unbounded(ending)}", "")
    rests = texts.str.strip_prefix(heads)
    too_early = (rests != "") & ~rests.str.contains(rf"(?im)\A{ending}")
    return _replace_where(texts.zip_with(too_early, heads), too_early, f"(?im){ending}", "")


def _without_attributions(texts: pl.Series) -> pl.Series:
    """As in `_cut_at`, the slow search is left for the texts where the quick one finds something too long."""
    attribution = _ascii(_ATTRIBUTED_QUOTE)
    found = texts.str.extract_all(f"(?im){unbounded(attribution)}")
    fits = found.list.eval(pl.element().str.contains(rf"(?im)\A{attribution}\z")).list.all()
    texts = _replace_where(texts, fits & (found.list.len() > 0), f"(?im){unbounded(attribution)}", ">")
    return _replace_where(texts, ~fits, f"(?im){attribution}", ">")


def _without_history(texts: pl.Series) -> pl.Series:
    return _cut_at(_without_attributions(texts).str.replace_all(_NOISE, ""), _ascii(_HISTORY))


def _before_footer(paragraphs: pl.Series) -> pl.Series:
    """Whoever writes "I am not the intended recipient" is no footer."""
    heads = paragraphs.str.replace(rf"(?i){_ascii(_FOOTER_SENTENCE)}(?s:.*)", "")
    return paragraphs.zip_with(
        paragraphs.str.strip_prefix(heads).str.contains(r"\A[^.!?]*\bI(?: am|'m| got| rec)"), heads
    )


def _without_footers(texts: pl.Series) -> pl.Series:
    """A short paragraph with a footer's words goes whole. Only in others must the slow search find where it starts.

    In the first paragraph, a footer may follow the request without a blank line.
    """
    paragraphs = pl.DataFrame({"text": texts.str.split("\n\n")}).with_row_index().explode("text")
    text = paragraphs["text"]
    is_footer = text.str.to_lowercase().str.contains(_ascii(markers.FOOTER_WORDS))
    says_something = ~pl.col("text").str.contains(_ascii(rf"\A\s*(?:{markers.SALUTATION})?\s*\z"))
    is_first = paragraphs.with_columns(says=says_something).select(pl.col("says").cum_sum().over("index") == 1)["says"]
    heads = _where(text, is_footer & is_first, _before_footer)
    holds_request = is_footer & is_first & heads.str.contains(_LIKE_A_REQUEST)
    text, is_footer = heads.zip_with(holds_request, text), is_footer & ~holds_request
    is_short = (text.str.count_matches("\n", literal=True) <= 12) & ~text.str.contains(r"\n[ \t\r]*\n")
    text = _replace_where(text.set(is_footer & is_short, ""), is_footer & ~is_short, _ascii(_FOOTER), "")
    joined = paragraphs.with_columns(text).group_by("index", maintain_order=True).agg(pl.col("text").str.join("\n\n"))
    return joined["text"]


def _own_words(texts: pl.Series) -> pl.Series:
    # Most opening mails quote nothing, and one search for every marker spares them the separate ones.
    is_marked = texts.str.contains(unbounded(_ascii(f"{_NOISE}|^{markers.HISTORY_START}")))
    texts = _where(texts, is_marked, _without_history)
    # Lower case first is fifteen times as fast here as a search that ignores case.
    has_footer = texts.str.to_lowercase().str.contains(unbounded(_ascii(markers.FOOTER_WORDS)))
    return _cut_at(_where(texts, has_footer, _without_footers), _ascii(_SIGNATURE)).str.strip_chars()


def own_words(body: pl.Expr) -> pl.Expr:
    """Answers typed between `>` lines stay."""
    return body.map_batches(_own_words, return_dtype=pl.String)
