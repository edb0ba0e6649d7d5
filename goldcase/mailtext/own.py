"""The words that the writer of a message typed, without quoted history, signature or footer."""

import polars as pl

from goldcase.mailtext import markers
from goldcase.mailtext.markers import unbounded

_ATTRIBUTED_QUOTE = rf"(?im)^{markers.ATTRIBUTION}\s*^[ \t]*>"
_HISTORY = rf"^{markers.HISTORY_START}(?s:.*)"
_FOOTER = rf"(?im)^(?:[^\n]*\S[^\n]*\n){{0,12}}[^\n]*{markers.FOOTER_WORDS}[^\n]*(?:\n[^\n]*\S[^\n]*)*"
_SHORT_LINES = r"(?:\n+[^\n?]{0,70}){0,12}\s*\z"
_SIGNATURE = (
    rf"\n(?:-- \r?$(?s:.*)|{markers.SIGNATURE_RULE}{_SHORT_LINES}"
    rf"|[ \t]*{markers.CLOSING}[,.! \t\r]*$(?:\n+[^\n?]{{0,45}}){{0,2}}(?:\n+[^\n?]{{0,60}}[^\n?.!]){{0,10}}\s*\z)"
)
_NOISE = rf"(?im)^[ \t]*(?:>|{markers.DEVICE_LINE}|\[\[alternative HTML)[^\n]*"


def _ascii(pattern: str) -> str:
    # Unicode classes would multiply the size of the automaton, for no gain on these markers.
    return pattern.replace(r"\d", "[0-9]").replace(r"\s", r"[ \t\r\n]").replace(r"\S", r"[^ \t\r\n]")


def _replace_where(texts: pl.Series, mask: pl.Series, pattern: str, replacement: str) -> pl.Series:
    rows = mask.arg_true()
    return texts.clone().scatter(rows, texts[rows].str.replace_all(pattern, replacement)) if len(rows) else texts


def _cut_at(texts: pl.Series, ending: str) -> pl.Series:
    """Each text without its `ending`. The slow search is left for those where the quick one cut too early."""
    heads = texts.str.replace(f"(?im){unbounded(ending)}", "")
    rests = texts.str.strip_prefix(heads)
    too_early = (rests != "") & ~rests.str.contains(rf"(?im)\A{ending}")
    return _replace_where(texts.zip_with(too_early, heads), too_early, f"(?im){ending}", "")


def _without_history(texts: pl.Series) -> pl.Series:
    attribution = _ascii(_ATTRIBUTED_QUOTE)
    texts = _replace_where(texts, texts.str.contains(unbounded(attribution)), attribution, ">")
    return _cut_at(texts.str.replace_all(_NOISE, ""), _ascii(_HISTORY))


def _own_words(texts: pl.Series) -> pl.Series:
    # Most opening mails quote nothing, and one search for every marker spares them the separate ones.
    marked = texts.str.contains(unbounded(_ascii(f"{_NOISE}|^{markers.HISTORY_START}"))).arg_true()
    if len(marked):
        texts = texts.clone().scatter(marked, _without_history(texts[marked]))
    # Lower case first is fifteen times as fast here as a search that ignores case.
    has_footer = texts.str.to_lowercase().str.contains(unbounded(_ascii(markers.FOOTER_WORDS)))
    return _cut_at(_replace_where(texts, has_footer, _ascii(_FOOTER), ""), _ascii(_SIGNATURE)).str.strip_chars()


def own_words(body: pl.Expr) -> pl.Expr:
    """Answers typed between `>` lines stay."""
    return body.map_batches(_own_words, return_dtype=pl.String)
