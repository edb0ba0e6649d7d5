"""The steps that call the redactor. Its heavy modules are imported where used, so that they can load meanwhile."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import orjson
import polars as pl

from goldcase import parallel
from goldcase.cases.cutting import Cut
from goldcase.cases.raw_tickets import RawTickets
from goldcase.erasure.fixes import Documents
from goldcase.models import store
from goldcase.redaction import vocabulary
from goldcase.redaction.house_rules import HouseRules
from goldcase.redaction.lexicon import is_common_word
from goldcase.sampling.describe import Described
from goldcase.sampling.discovery import Groups
from goldcase.sampling.draw import BARRED, FOREIGN, LEAKED
from goldcase.schemas.case import FORMAT, Origin, StoredCase
from goldcase.schemas.manifest import Entry
from goldcase.schemas.ticket import Ticket
from goldcase.schemas.tokens import tokens_in
from goldcase.steps import step
from goldcase.table import PLACE, Table
from goldcase.text.display import counted
from goldcase.versioning import origin
from goldcase.versioning.draft import Draft
from goldcase.versioning.key import Key
from goldcase.versioning.workspace import Workspace

if TYPE_CHECKING:
    from goldcase.redaction.pipeline import Redacted

CASES_WORTH_A_WORKER = 150


def model_versions(workspace: Workspace) -> dict[str, str]:
    rules = workspace.house_rules()
    built_in = {code: f"{model.name} {model.version}" for code, model in store.SPACY.items()}
    spacy = {code: Path(one.spacy_model).name or built_in[code] for code, one in rules.languages.items()}
    hub = {"names": store.NAME_TAGGER} | ({} if rules.invented else {"personal data": store.PRIVACY_FILTER})
    return spacy | {role: f"{model.repository} {model.revision[:8]}" for role, model in hub.items()}


def lacks_a_model(workspace: Workspace, text: str) -> bool:
    from goldcase.redaction.languages.identify import language_of

    settings = workspace.settings.redaction
    supported = {"en", *settings.languages, *settings.added_languages}
    return language_of(text, supported) not in (None, *supported)


@contextmanager
def loading_meanwhile(cases: int = 0) -> Iterator[None]:
    """The models take seconds to load. A download is left to the foreground, where its progress is shown."""
    with ThreadPoolExecutor(1) as background:
        if store.has_english():
            background.submit(_load_models)
        yield
        # Not sooner: describing keeps every core busy, and the draw does not.
        if store.has_english() and cases >= CASES_WORTH_A_WORKER:
            parallel.warm_up(_load_models)


def _load_models() -> None:
    from goldcase.redaction import pipeline

    pipeline.load_models()


@step("learn vocabulary", lambda learned: f"{len(learned.common):,} terms")
def learn_vocabulary(workspace: Workspace, tickets: RawTickets, rows: Table) -> vocabulary.Vocabulary:
    """From a sample that depends only on the tickets' ids, so that the same tickets teach the same words."""
    sample = rows.select("id", "id_hash", *PLACE, "state_values").lowest(vocabulary.MOST_TICKETS, "id_hash")

    def read() -> Iterator[Ticket]:
        for batch in tickets.pulled.with_text(sample, "ticket"):
            for ticket, state in batch.select("ticket", "state_values").iter_rows():
                yield orjson.loads(ticket) | {"state": orjson.loads(state or "{}")}

    path, cues = workspace.vocabulary_file, workspace.house_rules().cues
    source = tickets.pulled.parts.stamp(
        sample["part"].unique().sort(), [sample.rows(), cues.written, vocabulary.METHOD]
    )
    if vocabulary.Vocabulary.source(path) == source:
        return vocabulary.Vocabulary.load(path)
    learned = vocabulary.from_tickets(read(), cues)
    learned.save(path, source)
    return learned


@step("clean categories", lambda described: f"{len(described.rows.counts('intent')):,} intents")
def clean_categories(workspace: Workspace, tickets: RawTickets, described: Described) -> Described:
    """Intents and state values name cells in files that git keeps, so they are cleaned like any other text."""
    from goldcase.redaction import short_texts

    rows, examples = described.rows, {}
    for column in ("intent", "state"):
        first = rows.select("id", "id_hash", *PLACE, column).lowest(1, "id_hash", [column])
        first = first.join(rows.counts(column), on=column).sort(column)
        found = tickets.pulled.tickets(first.unique("id"))
        for name, one_id, count in first.select(column, "id", "len").iter_rows():
            examples[name] = found[one_id], count
    clean = short_texts.clean_categories(examples, workspace.house_rules())
    groups = [group.model_copy(update={"name": clean.get(group.name, group.name)}) for group in described.groups.groups]
    if changed := {name: new for name, new in clean.items() if new != name}:
        rows = rows.with_columns(pl.col("intent", "state").replace(changed))
        described.notes.append(
            f"{counted(len(changed), 'intent or state seems', 'intents or states seem')} to hold personal data, and "
            f"became {', '.join(sorted(set(changed.values()))[:5])}. `redaction.keep` spares a word in later "
            "draws."
        )
    return replace(described, rows=rows, groups=Groups(groups=groups))


@step("redact", lambda results: f"{sum(len(result.findings) for result in results):,} values")
def redact(workspace: Workspace, cuts: list[Cut]) -> list["Redacted"]:
    from goldcase.redaction import pipeline

    return pipeline.redact([cut.ticket for cut in cuts], workspace.house_rules(), [cut.shown for cut in cuts])


@step("leak check", lambda made: f"{sum(isinstance(one, Entry) for one in made):,} of {len(made):,} passed")
def check_for_leaks(
    workspace: Workspace, key: Key, cuts: list[Cut], redacted: list["Redacted"], draft: Draft
) -> list[Entry | str]:
    """For each ticket its entry, with its files put in the draft, or the reason why it cannot be a case."""
    rules, barred = workspace.house_rules(), workspace.erasures.read().barred
    return [_as_entry(cut, result, draft, rules, key, barred) for cut, result in zip(cuts, redacted, strict=True)]


def people_in(raw: Ticket, result: "Redacted", key: Key) -> Origin:
    return origin.origin_of(raw, key, (span.value for span in result.known if span.entity_type == "EMAIL"))


def why_unfit(result: "Redacted", people: Origin, barred: set[str]) -> str | None:
    """Why a redacted ticket may not be shared."""
    if barred & origin.people_in(people):
        return BARRED
    return FOREIGN if result.foreign else LEAKED if result.leaks else None


def as_documents(cut: Cut, result: "Redacted", rules: HouseRules, key: Key, barred: set[str]) -> Documents | str:
    """The case and its evidence, or the reason why the ticket cannot be a case."""
    from goldcase.redaction import leak_check

    row, ticket, case_id = cut.row, result.ticket, key.case_id(cut.raw["id"])
    people = people_in(cut.raw, result, key)
    if reason := why_unfit(result, people, barred):
        return reason
    # The models may take `Login` for a name in one mail; that does not make the intent Login a leak.
    sure = (span for span in result.known if span.recognizer != "models" or not is_common_word(span.value))
    if leak_check.LeakCheck(rules, sure).hits([row["intent"], row["state"]]):
        return LEAKED
    shown, later, tags = ticket["messages"][: result.cut], ticket["messages"][result.cut :], ticket.get("tags", [])
    case: StoredCase = {
        "format": FORMAT,
        "id": case_id,
        "intent": row["intent"],
        "state": ticket.get("state", {}),
        "period": row["period"],
        "tail": row["tail"],
        "now": shown[-1].get("sent_at", ticket["created_at"]),
        "input": {"subject": ticket.get("subject", ""), "messages": shown},
        "fixtures": ticket.get("fixtures", {}),
        "label": None,
        "origin": people,
    }
    return Documents(case, {"format": FORMAT, "id": case_id, "messages": later, "tags": tags})


def _as_entry(cut: Cut, result: "Redacted", draft: Draft, rules: HouseRules, key: Key, barred: set[str]) -> Entry | str:
    from goldcase.redaction import leak_check, risk

    if isinstance(documents := as_documents(cut, result, rules, key, barred), str):
        return documents
    row, (case, evidence) = cut.row, documents
    later = {"messages": evidence["messages"], "tags": evidence["tags"]}
    texts = [case["input"], case["state"], case["fixtures"], later]
    score, flags = risk.assess(texts, result.doubt, result.repairs, rules.cues)
    copied = ("intent", "intent_source", "state", "kind", "tail", "period", "frequent_customer")
    return Entry(
        id=case["id"],
        hash=draft.put(case),
        evidence=draft.put(evidence),
        **{name: row[name] for name in copied},
        arrived=row["day"],
        source=origin.source_hash(cut.raw, result.cut, key),
        tokens=dict(sorted(Counter(token[1:].rsplit("_", 1)[0] for token in tokens_in(texts)).items())),
        shared_codes=leak_check.shared_codes(texts, rules),
        risk=score,
        flags=flags,
    )
