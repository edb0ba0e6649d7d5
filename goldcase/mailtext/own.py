"""The words that the writer of a message typed, without quoted history, signature or footer."""

import polars as pl

from goldcase.mailtext import markers

_ATTRIBUTED_QUOTE = rf"(?im)^{markers.ATTRIBUTION}\s*^[ \t]*>"
_HISTORY = rf"(?im)^{markers.HISTORY_START}(?s:.*)"
_FOOTER = rf"(?im)^(?:[^\n]*\S[^\n]*\n){{0,12}}[^\n]*{markers.FOOTER_WORDS}[^\n]*(?:\n[^\n]*\S[^\n]*)*"
_SHORT_LINES = r"(?:\n+[^\n?]{0,70}){0,12}\s*\z"
_SIGNATURE = (
    rf"(?im)\n(?:-- \r?$(?s:.*)|{markers.SIGNATURE_RULE}{_SHORT_LINES}"
    rf"|[ \t]*{markers.CLOSING}[,.! \t\r]*$(?:\n+[^\n?]{{0,45}}){{0,2}}(?:\n+[^\n?]{{0,60}}[^\n?.!]){{0,10}}\s*\z)"
)
_NOISE = rf"(?im)^[ \t]*(?:>|{markers.DEVICE_LINE}|\[\[alternative HTML)[^\n]*"


def _ascii(pattern: str) -> str:
    # Unicode classes would multiply the size of the automaton, for no gain on these markers.
    return pattern.replace(r"\d", "[0-9]").replace(r"\s", r"[ \t\r\n]").replace(r"\S", r"[^ \t\r\n]")


def unquoted(body: pl.Expr) -> pl.Expr:
    """The message without its history. Answers typed between `>` lines stay."""
    return (
        body.str.replace_all(_ascii(_ATTRIBUTED_QUOTE), ">")
        .str.replace_all(_NOISE, "")
        .str.replace(_ascii(_HISTORY), "")
    )


def own_words(body: pl.Expr) -> pl.Expr:
    return unquoted(body).str.replace_all(_ascii(_FOOTER), "").str.replace(_ascii(_SIGNATURE), "").str.strip_chars()
