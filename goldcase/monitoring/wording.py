"""What a message does in its thread, read from its writer's own words. No model is needed.

A customer's message ends the matter only on evidence. What is not recognised counts as asking for more.
"""

from enum import StrEnum
from functools import cache
from importlib.resources import files

import polars as pl
from ruamel.yaml import YAML

from goldcase.text import markers
from goldcase.text.own_words import own_words

WORDS_READ = 3_000
BRIEF = 300
"""Characters. A receipt or a farewell that is longer says something else as well."""
BARE_THANKS, LONGEST_THANKS = 3, 60
"""How many words may stand beside a thank-you: without raising a doubt, and at all."""


class Act(StrEnum):
    # A customer's
    THANKS = "thanks"
    THANKS_AND_MORE = "thanks and more"
    """What else it says is no question and no complaint, so the answer that it gets must tell."""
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
    """To a team. That may be the warehouse, so it is a handover only if a person writes next."""


def folded(text: pl.Expr) -> pl.Expr:
    """In lower case and without accents, so that searches stay on the regex engine's fast path."""
    plain = text.str.to_lowercase().str.normalize("NFKD").str.replace_all(r"\p{M}+", "")
    return plain.str.replace_many({"’": "'", "ß": "ss", "¿": "?", "\r": "", "\n\n": ". ", "\n": " "}, leftmost=True)


@cache
def cue(*names: str) -> str:
    either = "|".join(line for name in names for patterns in _cues()[name].values() for line in patterns.splitlines())
    plain = pl.select(folded(pl.lit(either))).item().replace(r"\w", "[a-z0-9]")
    return rf"(?-u:\b)(?:{plain})(?:(?-u:\b)|\z| )"


@cache
def _cues() -> dict[str, dict[str, str]]:
    return YAML(typ="safe").load(files(__package__).joinpath("cues.yaml").read_bytes())


def _has(column: str, *names: str) -> pl.Expr:
    return pl.col(column).str.contains(cue(*names))


def _with_words(messages: pl.DataFrame) -> pl.DataFrame:
    """A short message that opens with `Thanks!` looks like a signature, so it is read whole, up to any quote."""
    is_empty = pl.col("own").str.contains(rf"\A(?:{markers.SALUTATION})?\z")
    head = pl.col("body").str.replace(r"(?s)(?:\A|\n)[ \t]*(?:>|-- ?\r?\n|[^\n]*(?:@|:[ \r]*\n\s*>)).*", "")
    words = pl.when(is_empty).then(head).otherwise("own").str.slice(0, WORDS_READ)
    unlinked = words.str.replace_all(r"https?://\S+", "link").str.replace(rf"\A\s*{markers.SALUTATION}\n", "")
    return messages.with_columns(own=own_words(pl.col("body"))).with_columns(words=folded(unlinked))


def of_customers(messages: pl.DataFrame) -> pl.DataFrame:
    """The `act`, `words` and `says_again` of each `body`. `attached` says whether a file came with it."""
    negation, outcome = cue("negation"), cue("outcome")
    failed = rf"{negation} ?(?:[a-z']+ ){{0,2}}{outcome}|{outcome} ?(?:[a-z]+ ){{0,2}}(?:nicht|pas|plus)(?-u:\b)"
    read = (
        _with_words(messages)
        .with_columns(said=pl.col("words").str.replace_all(cue("nothing_more"), " thanks "))
        .with_columns(pl.col("said").str.replace_all(failed, " wrong "))
        # Within a sentence the last word counts: "it did not start at first, but now it works".
        .with_columns(open=pl.col("said").str.replace_all(rf"[^.!?]*{cue('settled')}", " thanks "))
        .with_columns(rest=pl.col("open").str.replace_all(rf"{cue('thanks_for')}[^.,;!?]*", ""))
    )
    beside = pl.col("rest").str.replace_all(cue("thanks", "assent"), "").str.count_matches(r"[\p{L}\d']+")
    has_question = pl.col("said").str.contains("?", literal=True)
    is_only_signs = ~pl.col("words").str.contains(r"[\p{L}\d👎😡😠🤬]") & ~pl.col("attached")
    act = (
        pl.when(_has("words", "away") & ~has_question & ~_has("words", "comes_back"))
        .then(pl.lit(Act.AWAY.value))
        .when(_has("open", "trouble"))
        .then(pl.lit(Act.COMPLAINT.value))
        .when(has_question | _has("said", "request") | _has("open", "contrast"))
        .then(pl.lit(Act.REQUEST.value))
        .when(is_only_signs)
        .then(pl.lit(Act.THANKS.value))
        .when(_has("said", "settled"))
        .then(
            pl.when(beside <= BARE_THANKS).then(pl.lit(Act.THANKS.value)).otherwise(pl.lit(Act.THANKS_AND_MORE.value))
        )
        .when(~_has("said", "thanks", "assent") | _has("rest", "negation", "fault") | (beside > LONGEST_THANKS))
        .then(pl.lit(Act.REQUEST.value))
        .when(beside <= BARE_THANKS)
        .then(pl.lit(Act.THANKS.value))
        .otherwise(pl.lit(Act.THANKS_AND_MORE.value))
    )
    return read.select(act=act, words="words", says_again=_has("words", "said_before"))


def of_staff(messages: pl.DataFrame) -> pl.DataFrame:
    """The `act` and `words` of each `body`, and whether it `puts_right` something."""
    offer = rf"[^.!?]*{cue('condition', 'courtesy_question')}[^.!?]*[.!?]?"
    read = _with_words(messages).with_columns(said=pl.col("words").str.replace_all(offer, ""))
    said, is_brief = pl.col("said"), pl.col("words").str.len_chars() <= BRIEF

    def in_one_sentence(first: str, second: str) -> pl.Expr:
        return said.str.contains(rf"{first}[^.!?]*{second}|{second}[^.!?]*{first}")

    passing, puts_right = cue("passing", "will_answer"), _has("words", "putting_right")
    has_figures = said.str.contains("[0-9]")
    act = (
        pl.when(_has("said", "receipt") & _has("words", "will_answer") & is_brief & ~_has("said", "passing"))
        .then(pl.lit(Act.RECEIPT.value))
        .when(in_one_sentence(passing, cue("person")))
        .then(pl.lit(Act.HANDOVER.value))
        .when(in_one_sentence(passing, cue("team")) | _has("said", "escalating"))
        .then(pl.lit(Act.FORWARD.value))
        .when(said.str.contains("?", literal=True) | _has("said", "asks_for_details"))
        .then(pl.lit(Act.QUESTION.value))
        .when(_has("words", "farewell") & is_brief & ~puts_right & ~has_figures)
        .then(pl.lit(Act.FAREWELL.value))
        .otherwise(pl.lit(Act.ANSWER.value))
    )
    return read.select(act=act, words="words", puts_right=puts_right)
