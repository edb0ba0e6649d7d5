"""Giving every ticket an intent: by the team's rules, from the export, by a classifier, or as a discovered group."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from goldcase.sampling import classifier, discovery, rules
from goldcase.sampling.discovery import Groups
from goldcase.sampling.state import usual_spellings
from goldcase.schemas.settings import Intents
from goldcase.sources.pulled import Pulled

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
    frame: pl.DataFrame
    groups: Groups
    notes: list[str]


def assign(frame: pl.DataFrame, pulled: Pulled, settings: Intents, groups: Groups) -> Assigned:
    spelling = usual_spellings(frame["intent"].value_counts(), MOST_INTENTS)
    given = pl.col("intent").replace_strict(spelling, default=None, return_dtype=pl.String).replace("none", None)
    frame = frame.with_columns(intent=given).with_columns(
        intent_source=pl.when(pl.col("intent").is_not_null()).then(pl.lit("export"))
    )
    if settings.rules:
        own = pl.concat_str("subject", "first_words", separator="\n")
        ruled = pl.coalesce(
            pl.when(rules.holds(name, rule, own)).then(pl.lit(name)) for name, rule in settings.rules.items()
        )
        found = pl.concat(
            batch.select("id", intent=ruled) for batch in pulled.with_text(frame, "subject", "first_words")
        )
        frame = _filled(frame, found.drop_nulls(), "rule")
    frame = frame.with_columns(renamed(pl.col("intent"), settings))
    known, missing = frame.filter(pl.col("intent").is_not_null()), frame.filter(pl.col("intent").is_null())
    examples = [(text, name) for name, texts in settings.examples.items() for text in texts]
    notes = _doubts(known, frame, pulled)
    if len(missing):
        classes = {*known["intent"].unique(), *(name for _, name in examples)}
        if len(classes) > 1 and (examples or not groups.groups):
            frame = _filled(frame, _classify(known, examples, missing, pulled), "classifier")
        else:
            found, groups = _discover(missing, pulled, groups, settings.groups)
            frame = _filled(frame, found, "discovered")
            notes.append(
                f"{len(missing):,} tickets have no intent, so they were sorted into {len(groups.groups)} discovered "
                "groups. Rename or merge those under `intents.rename`."
            )
    return Assigned(frame.with_columns(renamed(pl.col("intent"), settings)), groups, notes)


def renamed(intent: pl.Expr, settings: Intents) -> pl.Expr:
    new_names = {old.lower(): new for old, new in settings.rename.items()}
    return (
        pl.coalesce(intent.str.to_lowercase().replace_strict(new_names, default=None, return_dtype=pl.String), intent)
        if new_names
        else intent
    )


def _filled(frame: pl.DataFrame, found: pl.DataFrame, source: str) -> pl.DataFrame:
    return frame.update(found.with_columns(intent_source=pl.lit(source)), on="id")


def _sample(frame: pl.DataFrame, pulled: Pulled, count: int, *, per_intent: bool = False) -> pl.DataFrame:
    """Tickets by their id hashes, which is at random, with their text. `per_intent` takes from each intent in turn."""
    order = [pl.col("id_hash").rank("ordinal").over("intent"), "id_hash"] if per_intent else ["id_hash"]
    chosen = (
        frame.select("id", "id_hash", "intent", "part", "row")
        .lazy()
        .sort(order)
        .head(count)
        .collect()
        .with_row_index("order")
    )
    batches = [batch.with_columns(_TEXT) for batch in pulled.with_text(chosen, "sender", *_TEXT_COLUMNS)]
    return (
        pl.concat(batches).sort("order")
        if batches
        else pl.DataFrame(schema={"id": pl.String, "intent": pl.String, "text": pl.String})
    )


def _affordable(sample: pl.DataFrame, chars: int = EMBEDDED_CHARS) -> pl.DataFrame:
    return sample.filter(pl.col("text").str.len_chars().clip(upper_bound=4 * classifier.LONGEST).cum_sum() <= chars)


def _classify(
    known: pl.DataFrame, examples: list[tuple[str, str]], missing: pl.DataFrame, pulled: Pulled
) -> pl.DataFrame:
    taught = pl.DataFrame(examples, {"text": pl.String, "intent": pl.String}, orient="row")
    taught = pl.concat([taught, _sample(known, pulled, MOST_TAUGHT, per_intent=True).select("text", "intent")])
    seen, sample = _affordable(taught), _affordable(_sample(missing, pulled, MOST_TAUGHT // 2))
    found = sample.with_columns(
        intent=pl.Series(
            classifier.classify(seen["text"].to_list(), seen["intent"].to_list(), sample["text"].to_list())
        )
    )
    return _extend(found, taught, missing, pulled)


def _discover(missing: pl.DataFrame, pulled: Pulled, groups: Groups, wanted: int | None) -> tuple[pl.DataFrame, Groups]:
    sample = _affordable(_sample(missing, pulled, MOST_CLUSTERED), EMBEDDED_CHARS // 2)
    texts = sample["text"].to_list()
    vectors = classifier.embed(texts)
    people = {word for sender in sample["sender"] for word in re.findall(r"\w+", sender.lower().partition("@")[0])}
    groups = discovery.discover(groups, texts, vectors, people, wanted)
    names = np.array([group.name for group in groups.groups])[groups.nearest(vectors)[0]]
    found = sample.with_columns(intent=pl.Series(names))
    return _extend(found, found.clear(), missing, pulled), groups


def _extend(found: pl.DataFrame, taught: pl.DataFrame, missing: pl.DataFrame, pulled: Pulled) -> pl.DataFrame:
    """Carry the intents of the embedded sample over to all other tickets."""
    rest = missing.join(found.select("id"), on="id", how="anti").select("id", "part", "row")
    lessons = pl.concat([taught.select("text", "intent"), found.select("text", "intent")])
    if rest.is_empty() or lessons["intent"].n_unique() == 1:
        return pl.concat([found.select("id", "intent"), rest.select("id", intent=pl.lit(lessons["intent"][0]))])
    model = classifier.WordModel(lessons["text"], lessons["intent"].to_list())

    def predicted(batch: pl.DataFrame) -> pl.DataFrame:
        return batch.select("id", intent=pl.Series(model.predict(batch.select(_TEXT)["text"])))

    return pl.concat([found.select("id", "intent"), *pulled.with_text(rest, *_TEXT_COLUMNS, then=predicted)])


def _doubts(known: pl.DataFrame, frame: pl.DataFrame, pulled: Pulled) -> list[str]:
    """What should be said of an export that looks generated, or whose intents are noise."""
    sample = _sample(known if len(known) > len(frame) / 2 else frame, pulled, 2000)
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
