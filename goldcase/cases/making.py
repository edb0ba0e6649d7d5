"""From a drawn ticket to a case: cut, redact, check for leaks."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import orjson
import polars as pl

from goldcase.cases import origin
from goldcase.flows.steps import step
from goldcase.redaction import risk
from goldcase.redaction.house_rules import HouseRules
from goldcase.redaction.language import is_common_word
from goldcase.redaction.leaks import LeakCheck
from goldcase.redaction.redactor import Redacted, redact
from goldcase.sampling import cut, presets
from goldcase.sampling.describe import Described
from goldcase.sampling.draw import BARRED, FOREIGN, LEAKED
from goldcase.schemas.case import FORMAT
from goldcase.schemas.manifest import Entry
from goldcase.schemas.ticket import Ticket
from goldcase.schemas.tokens import tokens_in
from goldcase.sources.pulled import Pulled
from goldcase.versioning.draft import Draft
from goldcase.versioning.key import Key

MOST_EVIDENCE = 40
EARLIER_CONTACTS = 3


@dataclass
class Pick:
    ticket: Ticket
    """As its source has it."""
    row: dict[str, Any]
    """Its row in the described frame, with `tail` as names."""


def picks(pulled: Pulled, rows: pl.DataFrame, described: Described) -> list[Pick]:
    found = pulled.tickets(rows)
    picks = [
        Pick(found[row["id"]], row | {"tail": described.tail_names(row["tail"])}) for row in rows.iter_rows(named=True)
    ]
    for pick in picks:
        if presets.NEEDS_CONTACTS in pick.row["tail"]:
            contacts = f'"earlier_contacts":{orjson.dumps(_earlier_contacts(pulled, pick.row)).decode()}'
            pick.row["joined"] = ",".join(filter(None, (pick.row["joined"], contacts)))
    return picks


def _earlier_contacts(pulled: Pulled, row: dict[str, Any]) -> list[dict[str, str]]:
    earlier = pulled.frame.filter(pl.col("customer") == row["customer"], pl.col("created_at") < row["created_at"])
    texts = pl.concat(
        pulled.with_text(earlier.sort("created_at", "id").tail(EARLIER_CONTACTS), "subject", "first_words")
    )
    return (
        texts.sort("created_at", "id")
        .select(
            date=pl.col("created_at").dt.date().cast(pl.String),
            subject="subject",
            request=pl.col("first_words").str.slice(0, 600),
        )
        .to_dicts()
    )


def make(picks: list[Pick], draft: Draft, rules: HouseRules, key: Key, barred: set[str]) -> list[Entry | str]:
    """For each pick its entry, with its files put in the draft, or the reason why it cannot be a case."""
    prepared = step("cut", lambda: [_cut(pick) for pick in picks])
    redacted = step(
        "redact",
        lambda: redact([ticket for ticket, _ in prepared], rules, [shown for _, shown in prepared]),
    )
    return step(
        "leak check",
        lambda: [
            _finish(pick, result, draft, rules, key, barred) for pick, result in zip(picks, redacted, strict=True)
        ],
    )


def _cut(pick: Pick) -> tuple[Ticket, int]:
    ticket, shown = cut.reorder(pick.ticket, pick.row["cut"])
    ticket["state"] = orjson.loads(pick.row["state_values"] or "{}")
    ticket["fixtures"] = ticket.get("fixtures", {}) | orjson.loads("{" + (pick.row["joined"] or "") + "}")
    ticket["messages"] = ticket["messages"][: shown + MOST_EVIDENCE]
    return ticket, shown


def _finish(pick: Pick, result: Redacted, draft: Draft, rules: HouseRules, key: Key, barred: set[str]) -> Entry | str:
    row, case_id = pick.row, key.case_id(pick.ticket["id"])
    source = origin.origin_of(pick.ticket, key, (span.value for span in result.known if span.kind == "EMAIL"))
    if barred & origin.people_in(source):
        return BARRED
    if result.foreign:
        return FOREIGN
    # The models may take `Login` for a name in one mail; that does not make the intent Login a leak.
    sure = (span for span in result.known if span.recognizer != "models" or not is_common_word(span.value))
    if result.leaks or LeakCheck(rules, sure).hits([row["intent"], row["state"]]):
        return LEAKED
    shown = cut.shown_part(result.ticket, result.cut)
    described = {"intent": row["intent"], "state": shown["state"], "period": row["period"], "tail": row["tail"]}
    later = {"messages": result.ticket["messages"][result.cut :], "tags": result.ticket.get("tags", [])}
    score, flags = risk.assess([shown["input"], shown["state"], shown["fixtures"], later], result.repairs)
    return Entry(
        id=case_id,
        hash=draft.put({"format": FORMAT, "id": case_id, **described, **shown, "label": None, "origin": source}),
        evidence=draft.put({"format": FORMAT, "id": case_id, **later}),
        **{
            name: row[name]
            for name in ("intent", "intent_source", "state", "kind", "tail", "period", "frequent_customer")
        },
        arrived=row["day"],
        source=origin.source_hash(pick.ticket, result.cut, key),
        tokens=dict(sorted(Counter(token[1:].rsplit("_", 1)[0] for token in tokens_in([shown, later])).items())),
        risk=score,
        flags=flags,
    )
