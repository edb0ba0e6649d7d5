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
A_NAME, BARE_THANKS, LONGEST_THANKS = 2, 4, 60
"""How many words may stand beside a thank-you: in a clause of their own, without raising a doubt, and at all."""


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
    """The `act`, `words` and `says_again` of each `body`. `attached` says whether a file came with it.

    What ends the matter is taken out step by step, and the message is judged by what is left.
    """
    negation, outcome, settled = cue("negation"), cue("outcome"), cue("settled")
    unsettled = (
        rf"{negation} ?(?:[a-z']+ ){{0,2}}{outcome}|{outcome} ?(?:[a-z]+ ){{0,2}}(?:nicht|pas|plus)(?-u:\b)"
        rf"|{cue('hedge')}[^.,!?]*{settled}"
    )
    read = (
        _with_words(messages)
        .with_columns(said=pl.col("words").str.replace_all(cue("nothing_more"), " thanks "))
        .with_columns(pl.col("said").str.replace_all(rf"{cue('explaining')}[^.,!?]*", " "))
        .with_columns(pl.col("said").str.replace_all(unsettled, " wrong "))
        # Within a sentence the last word counts: "it did not start at first, but now it works".
        .with_columns(open=pl.col("said").str.replace_all(rf"[^.!?]*{settled}(?: ?(?:again|wieder))?", " thanks "))
        .with_columns(rest=pl.col("open").str.replace_all(rf"{cue('thanks_for')}[^.,;!?]*", ""))
    )
    rest, courtesy = pl.col("rest"), cue("thanks", "assent")
    has_question = pl.col("said").str.contains("?", literal=True)
    commands = rest.str.contains(rf"(?:\A|[.,;!] +){cue('command')}")
    is_only_signs = ~pl.col("words").str.contains(r"[\p{L}\d👎😡😠🤬]") & ~pl.col("attached")
    word = r"[\p{L}\d']+"
    beside = rest.str.replace_all(courtesy, "").str.count_matches(word)
    in_other_clauses = rest.str.replace_all(rf"[^.,;!]*{courtesy}[^.,;!]*", "").str.count_matches(word)
    act = _first(
        (Act.AWAY, _has("words", "away") & ~has_question & ~_has("words", "comes_back")),
        (Act.COMPLAINT, _has("open", "trouble")),
        (Act.REQUEST, has_question | commands | _has("said", "request") | _has("open", "contrast")),
        (Act.THANKS, is_only_signs),
        (Act.REQUEST, ~pl.col("open").str.contains(courtesy) | _has("rest", "negation", "fault", "adding")),
        (Act.THANKS, (beside <= BARE_THANKS) & (in_other_clauses <= A_NAME)),
        (Act.THANKS_AND_MORE, (beside <= LONGEST_THANKS) | _has("said", "settled")),
        otherwise=Act.REQUEST,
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
    act = _first(
        (Act.RECEIPT, _has("said", "receipt") & _has("words", "will_answer") & is_brief & ~_has("said", "passing")),
        (Act.HANDOVER, in_one_sentence(passing, cue("person"))),
        (Act.FORWARD, in_one_sentence(passing, cue("team")) | _has("said", "escalating")),
        (Act.QUESTION, said.str.contains("?", literal=True) | _has("said", "asks_for_details")),
        (Act.FAREWELL, _has("words", "farewell") & is_brief & ~puts_right & ~has_figures),
        otherwise=Act.ANSWER,
    )
    return read.select(act=act, words="words", puts_right=puts_right)


def _first(*rules: tuple[Act, pl.Expr], otherwise: Act) -> pl.Expr:
    return pl.coalesce(*(pl.when(holds).then(pl.lit(act.value)) for act, holds in rules), pl.lit(otherwise.value))
