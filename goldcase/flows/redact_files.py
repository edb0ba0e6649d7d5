"""`redact`: whole tickets from any files, without a set."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from goldcase import files, parallel
from goldcase.flows.cluster import on_cluster
from goldcase.redaction.house_rules import HouseRules
from goldcase.schemas.settings import Settings, Source
from goldcase.schemas.ticket import Ticket
from goldcase.sources import inputs, reader, skips
from goldcase.text.display import counted

if TYPE_CHECKING:
    from goldcase.redaction.pipeline import Redacted


@dataclass
class Redactions:
    tickets: int
    replaced: dict[str, int]
    withheld_for_language: int
    withheld_for_leaks: int
    notes: list[str]
    findings: list[dict[str, Any]]


def redact(
    paths: list[str], template: Source, output: Path, settings: Settings, rules: HouseRules, *, explain: bool = False
) -> Redactions:
    files.refuse_to_overwrite(output, inputs.local_paths(paths, Path.cwd()))
    replaced, foreign = Counter[str](), Counter[str]()
    findings: list[dict[str, Any]] = []
    skipped: list[skips.Skipped] = []
    tally = Counter[str]()

    def passing() -> Iterator[Ticket]:
        tickets = reader.read_paths(paths, template, settings.company, skipped, needs_date=False)
        for result in redacted(tickets, rules):
            if result.leaks:
                tally["leaky"] += 1
                continue
            tally["written"] += 1
            replaced.update(finding["type"] for finding in result.findings)
            foreign.update(filter(None, [result.foreign]))
            findings.extend(
                {"ticket": result.ticket["id"], **finding} for finding in (result.findings if explain else ())
            )
            yield result.ticket

    with on_cluster(settings.dask_scheduler):
        files.write_lines(output, passing())
    notes = skips.notes(skipped)
    if foreign:
        notes.append(
            f"{counted(foreign.total(), 'ticket is', 'tickets are')} in a language without a model "
            f"({', '.join(foreign)}), so their text is withheld whole."
        )
    if tally["leaky"]:
        notes.append(f"Not written: {counted(tally['leaky'], 'ticket')} that failed the leak check twice.")
    return Redactions(tally["written"], dict(replaced.most_common()), foreign.total(), tally["leaky"], notes, findings)


def redacted(tickets: Iterable[Ticket], rules: HouseRules) -> Iterator["Redacted"]:
    """The first tickets teach the company's vocabulary."""
    from goldcase.redaction import pipeline, vocabulary

    for number, batch in enumerate(parallel.batched(tickets, vocabulary.MOST_TICKETS)):
        if number == 0:
            rules.vocabulary |= vocabulary.from_tickets(batch, rules.cues)
        yield from pipeline.redact(batch, rules)


def fetch_models(*, invented: bool) -> Path:
    from goldcase.models import encoder, privacy_filter, store
    from goldcase.redaction import languages, lexicon

    for model in (store.NAME_TAGGER, store.SENTENCE_ENCODER, store.MULTILINGUAL_ENCODER):
        encoder.converted(model)
    for language in languages.BUILT_IN:
        lexicon.prepare(language)
    if not invented:
        privacy_filter.converted()
    return store.folder()
