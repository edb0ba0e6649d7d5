"""Giving every ticket an intent: by the team's rules, from the export, by a classifier, or as a discovered group."""

import re
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from goldcase import files
from goldcase.sampling import classifier, discovery, rules
from goldcase.sampling.discovery import Groups
from goldcase.sampling.state import usually_spelt
from goldcase.schemas.settings import Intents
from goldcase.sources.parts import Parts
from goldcase.table import PLACE, Table
from goldcase.text.display import counted

MOST_INTENTS = 500
TEXT_CHARS = 300
EMBEDDED_CHARS = 700_000
"""How much text is embedded, for the examples and again for the rest. Past it, a word model takes over."""
MOST_CLUSTERED = 5000
MOST_TAUGHT = 50_000

_TEXT = (
    pl.concat_str(
        pl.col("subject").str.replace(r"(?i)^(?:\s*(?:\[[^\]]*\]|(?:re|fwd?|aw|wg):))+", "").str.slice(0, 120),
        pl.when(pl.col("first_words").str.len_bytes() > 25)
        .then("first_words")
        .otherwise(
            pl.when(pl.col("first_text").str.contains("(?i)forwarded")).then("first_text").otherwise("first_words")
        )
        .str.slice(0, TEXT_CHARS),
        separator="\n",
    )
    .str.strip_chars()
    .alias("text")
)
_TEXT_COLUMNS = ("subject", "first_words", "first_text")


@dataclass
class Assigned:
    rows: Table
    groups: Groups
    notes: list[str]


def assign(rows: Table, parts: Parts, settings: Intents, groups: Groups) -> Assigned:
    intent = pl.col("intent")
    given = usually_spelt(intent, rows.counts("intent"), MOST_INTENTS).replace("none", None)
    rows = rows.with_columns(intent=given).with_columns(
        intent_source=pl.when(intent.is_not_null()).then(pl.lit("export"))
    )
    if settings.rules:
        own = pl.concat_str("subject", "first_words", separator="\n")
        ruled = pl.coalesce(
            pl.when(rules.holds(name, rule, own)).then(pl.lit(name)) for name, rule in settings.rules.items()
        )
        rows = rows.map(partial(_by_rules, parts, ruled), "Applying the rules for intents")
    rows = rows.with_columns(intent=renamed(intent, settings))
    known, missing = rows.filter(intent.is_not_null()), rows.filter(intent.is_null())
    examples = [(text, name) for name, texts in settings.examples.items() for text in texts]
    notes = _doubts(known if len(known) > len(missing) else rows, parts)
    if len(missing):
        classes = {*known.counts("intent")["intent"], *(name for _, name in examples)}
        if len(classes) > 1 and (examples or not groups.groups):
            taught, found = _classify(known, examples, missing, parts)
            rows = _extended(rows, parts, taught, found, "classifier")
        else:
            found, groups = _discover(missing, parts, groups, settings.groups)
            rows = _extended(rows, parts, found.clear(), found, "discovered")
            notes.append(
                f"{counted(len(missing), 'ticket has', 'tickets have')} no intent, and went into "
                f"{len(groups.groups)} discovered "
                "groups. Rename or merge those under `intents.rename`."
            )
    return Assigned(rows.with_columns(intent=renamed(intent, settings)), groups, notes)


def renamed(intent: pl.Expr, settings: Intents) -> pl.Expr:
    new_names = {old.lower(): new for old, new in settings.rename.items()}
    return (
        pl.coalesce(intent.str.to_lowercase().replace_strict(new_names, default=None, return_dtype=pl.String), intent)
        if new_names
        else intent
    )


def _by_rules(parts: Parts, ruled: pl.Expr, rows: pl.DataFrame) -> pl.DataFrame:
    found = parts.with_text(rows, "subject", "first_words", then=lambda batch: batch.select(*PLACE, intent=ruled))
    return _filled(rows, pl.concat(found).drop_nulls(), "rule") if len(rows) else rows


def _filled(rows: pl.DataFrame, found: pl.DataFrame, source: str) -> pl.DataFrame:
    return rows.update(found.select(*PLACE, "intent", intent_source=pl.lit(source)), on=PLACE)


def _sample(rows: Table, parts: Parts, count: int, *, per_intent: bool = False) -> pl.DataFrame:
    """Tickets by their id hashes, which is at random, with their text. `per_intent` takes from each intent in turn."""
    rows = rows.select("id", "id_hash", "intent", *PLACE)
    if per_intent:
        sizes = rows.counts("intent")["len"]
        turns = bisect_left(range(count), count, key=lambda turns: int(sizes.clip(upper_bound=turns).sum()))
        chosen = rows.lowest(turns, "id_hash", ["intent"]).sort(pl.int_range(pl.len()).over("intent"), "id_hash")
    else:
        chosen = rows.lowest(count, "id_hash")

    def described(batch: pl.DataFrame) -> pl.DataFrame:
        return batch.select(*PLACE, "order", "intent", "sender", "first_words", _TEXT)

    if chosen.is_empty():
        return pl.DataFrame(schema={"intent": pl.String, "text": pl.String})
    numbered = chosen.head(count).with_row_index("order")
    return pl.concat(parts.with_text(numbered, "sender", *_TEXT_COLUMNS, then=described)).sort("order")


def _affordable(sample: pl.DataFrame, chars: int = EMBEDDED_CHARS) -> pl.DataFrame:
    return sample.filter(pl.col("text").str.len_chars().clip(upper_bound=4 * classifier.LONGEST).cum_sum() <= chars)


def _classify(
    known: Table, examples: list[tuple[str, str]], missing: Table, parts: Parts
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The texts that taught the classifier, and a sample of the others with the intents that it gave them."""
    taught = pl.DataFrame(examples, {"text": pl.String, "intent": pl.String}, orient="row")
    taught = pl.concat([taught, _sample(known, parts, MOST_TAUGHT, per_intent=True).select("text", "intent")])
    seen, sample = _affordable(taught), _affordable(_sample(missing, parts, MOST_TAUGHT // 2))
    texts, names = sample["text"].to_list(), _names(seen)

    def classified(_: pl.DataFrame) -> pl.DataFrame:
        found = classifier.classify(seen["text"].to_list(), seen["intent"].to_list(), texts)
        return sample.select(*PLACE, number=pl.Series(found).cast(names).to_physical())

    numbers = parts.worked_out("classified", files.digest([seen.rows(), texts]), sample.select(PLACE), classified)
    return taught, sample.with_columns(intent=names.categories[numbers["number"]])


def _discover(missing: Table, parts: Parts, groups: Groups, wanted: int | None) -> tuple[pl.DataFrame, Groups]:
    sample = _affordable(_sample(missing, parts, MOST_CLUSTERED), EMBEDDED_CHARS // 2)
    texts = sample["text"].to_list()

    def embedded(_: pl.DataFrame) -> pl.DataFrame:
        # All of them again, since a vector differs a little with the texts that are embedded beside it.
        return sample.select(*PLACE, vector=pl.Series(classifier.embed(texts)))

    vectors = parts.worked_out("embedded", files.digest(texts), sample.select(PLACE), embedded)["vector"].to_numpy()
    people = {word for sender in sample["sender"] for word in re.findall(r"\w+", sender.lower().partition("@")[0])}
    groups = discovery.discover(groups, texts, vectors, people, wanted)
    names = np.array([group.name for group in groups.groups])[groups.nearest(vectors)[0]]
    return sample.with_columns(intent=pl.Series(names)), groups


def _extended(rows: Table, parts: Parts, taught: pl.DataFrame, found: pl.DataFrame, source: str) -> Table:
    """Carry the intents of the embedded sample over to all other tickets that have none."""
    lessons = pl.concat([taught.select("text", "intent"), found.select("text", "intent")])
    names, known, found = _names(lessons), files.digest(lessons.rows()), found.select(*PLACE, "intent")
    is_needed = len(names.categories) > 1 and len(rows.filter(pl.col("intent").is_null())) > len(found)
    model = classifier.WordModel(lessons["text"], lessons["intent"].to_list()) if is_needed else None

    def predicted(batch: pl.DataFrame) -> pl.DataFrame:
        assert model
        intents = pl.Series(model.predict(batch.select(_TEXT)["text"]))
        return batch.select(*PLACE, number=intents.cast(names).to_physical())

    def filled(chunk: pl.DataFrame) -> pl.DataFrame:
        chunk = _filled(chunk, found, source)
        rest = chunk.filter(pl.col("intent").is_null()).select(PLACE)
        if model is None or rest.is_empty():
            return _filled(chunk, rest.with_columns(intent=pl.lit(names.categories[0])), source)
        rest = parts.from_text("predicted", known, rest, _TEXT_COLUMNS, predicted)
        return _filled(chunk, rest.with_columns(intent=names.categories[rest["number"]]), source)

    return rows.map(filled, "Giving tickets their intents")


def _names(lessons: pl.DataFrame) -> pl.Enum:
    """Intents are kept by number, since an intent's name may be personal, and come from another part's ticket."""
    return pl.Enum(lessons["intent"].unique().sort())


def _doubts(rows: Table, parts: Parts) -> list[str]:
    """What should be said of an export that looks generated, or whose intents are noise."""
    sample = _sample(rows, parts, 2000)
    if len(sample) < 300:
        return []
    notes = []
    openings = Counter(re.sub(r"[\W\d]+", " ", text.lower())[:45] for text in sample["first_words"] if len(text) > 45)
    if (repeated := sum(count for count in openings.values() if count >= 0.02 * len(sample)) / len(sample)) > 0.4:
        notes.append(
            f"The texts repeat: {repeated:.0%} of tickets open with one of a few stock sentences. A set drawn from "
            "them says little about real mail."
        )
    labelled = sample.drop_nulls("intent")
    if len(labelled) >= 300 and labelled["intent"].n_unique() > 1:
        learn, test = labelled[::2], labelled[1::2]
        guesses, truth = classifier.vote(learn, test["text"]), test["intent"]
        accuracy = (guesses == truth).sum() / len(test)
        chance = (
            sum(count * (guesses == name).sum() for name, count in truth.value_counts().iter_rows()) / len(test) ** 2
        )
        if accuracy < chance + 0.06 * (1 - chance):
            notes.append(
                f"The intents don't match the texts: a model that learns from half of them gets {accuracy:.0%} of the "
                f"rest right, and guessing gets {chance:.0%}. Map another column, or unmap `intent` to have groups "
                "discovered."
            )
    return notes
