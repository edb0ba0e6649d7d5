"""What a message does in its thread, read from its writer's own words."""

from enum import StrEnum

import polars as pl

from goldcase.monitoring import meaning
from goldcase.monitoring.cues import cue, folded
from goldcase.text import markers
from goldcase.text.own_words import own_words

WORDS_READ = 3_000
BRIEF = 300
"""Characters. A receipt or a farewell that is longer says something else as well."""
BARE = 40
"""Characters. A thank-you that is longer may be sarcastic, which no model is sure to hear."""
SURE, LIKELY, POSSIBLE = 0.8, 0.5, 0.2
"""Between possible and sure, what happens next in the thread decides."""


class Act(StrEnum):
    # A customer's
    THANKS = "thanks"
    THANKS_AND_MORE = "thanks and more"
    """It may end the matter, so the answer that it gets must tell."""
    REQUEST = "request"
    COMPLAINT = "complaint"
    AWAY = "away"
    BOUNCE = "bounce"
    # Staff's
    ANSWER = "answer"
    QUESTION = "question"
    FAREWELL = "farewell"
    RECEIPT = "receipt"
    HANDOVER = "handover"
    FORWARD = "forward"
    """It may be a handover, and is one if a person writes next."""


def with_text(messages: pl.DataFrame) -> pl.DataFrame:
    """The writer's own `text` of each `body`, and that folded as `words`.

    A short message that opens with `Thanks!` looks like a signature, so it is read whole, up to any quote."""
    is_empty = pl.col("own").str.contains(rf"\A(?:{markers.SALUTATION})?\z")
    head = pl.col("body").str.replace(r"(?s)(?:\A|\n)[ \t]*(?:>|-- ?\r?\n|[^\n]*(?:@|:[ \r]*\n\s*>)).*", "")
    own = pl.when(is_empty).then(head).otherwise("own").str.slice(0, WORDS_READ)
    text = own.str.replace_all(r"https?://\S+", "link").str.replace(rf"\A\s*{markers.SALUTATION}\n", "")
    read = messages.with_columns(own=own_words(pl.col("body"))).with_columns(text=text)
    return read.with_columns(words=folded(pl.col("text")))


def of_customers(messages: pl.DataFrame) -> pl.DataFrame:
    """The `act`, `words` and `says_again` of each `body`. `attached` says whether a file came with it.

    A ticket's first message is a request, unless it is brief and has the words of a stray thank-you."""
    has_question = pl.col("words").str.contains("?", literal=True)
    may_be_stray = _is_brief() & _has("thanks", "settled", "away") & ~has_question
    read = _with_chances("customers", with_text(messages), ~pl.col("is_first") | may_be_stray)
    is_only_a_file = pl.col("attached") & ~pl.col("words").str.contains(r"[\p{L}\d]")
    is_bare = pl.col("words").str.len_chars() <= BARE
    away = pl.when(~is_bare | _has("away")).then("away").otherwise(0)  # an automatic reply is never a few words
    ends = pl.col("closes") + away
    says_again = (pl.col("says_again").fill_null(0) >= LIKELY) | _has("said_before")
    # Staff answer most requests and few thank-yous, so silence may settle a doubt, unless the words ask for more.
    may_ask = _has("trouble", "request", "command", "hedge", "negation", "fault") | pl.col("is_first") | has_question
    enough = pl.when(~may_ask).then(POSSIBLE).when(_has("thanks", "assent", "settled")).then(LIKELY).otherwise(SURE)
    act = _first(
        (Act.REQUEST, is_only_a_file),
        (Act.AWAY, away >= LIKELY),
        (Act.THANKS, (ends >= SURE) & is_bare),
        (Act.THANKS_AND_MORE, ends >= enough),
        (Act.COMPLAINT, (pl.col("returns") >= SURE) & ~says_again),
        otherwise=Act.REQUEST,
    )
    return read.select(act=act, words="words", says_again=says_again)


def of_staff(messages: pl.DataFrame) -> pl.DataFrame:
    """The `act` and `words` of each `body`, and whether it `puts_right` something.

    Most threads end with their first reply, and that is an answer unless it hints at more to come."""
    hints = _has("passing", "will_answer", "escalating", "receipt")
    read = _with_chances("staff", with_text(messages), ~pl.col("is_only_reply") | hints)
    puts_right = (pl.col("puts_right").fill_null(0) >= LIKELY) | _has("putting_right")
    names_someone = hints | _has("person", "team")
    act = _first(
        (Act.RECEIPT, (pl.col("receipt") >= SURE) & _is_brief()),
        (Act.HANDOVER, (pl.col("handover") >= SURE) & names_someone & ~_has("condition")),
        (Act.QUESTION, pl.col("question") >= LIKELY),
        (Act.FORWARD, pl.col("handover") >= POSSIBLE),
        (Act.FAREWELL, (pl.col("farewell") >= LIKELY) & _is_brief() & ~puts_right),
        otherwise=Act.ANSWER,
    )
    return read.select(act=act, words="words", puts_right=puts_right)


def _with_chances(writers: str, read: pl.DataFrame, matters: pl.Expr) -> pl.DataFrame:
    """The model is slow, so it is spared the messages whose meaning changes nothing. Their chances are null."""
    texts = read.filter(matters).select("text").unique()
    if texts.is_empty():
        return read.with_columns(pl.lit(None, pl.Float32).alias(name) for name in meaning.MEANINGS[writers])
    found = texts.hstack(meaning.chances(writers, texts["text"]))
    return read.join(found, on="text", how="left", maintain_order="left")


def _has(*kinds: str) -> pl.Expr:
    return pl.col("words").str.contains(cue(*kinds))


def _is_brief() -> pl.Expr:
    return pl.col("words").str.len_chars() <= BRIEF


def _first(*rules: tuple[Act, pl.Expr], otherwise: Act) -> pl.Expr:
    return pl.coalesce(*(pl.when(holds).then(pl.lit(act.value)) for act, holds in rules), pl.lit(otherwise.value))
