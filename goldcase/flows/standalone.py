"""`redact` and `overlap` on any files, without a set."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import orjson

from goldcase import files, parallel
from goldcase.errors import BadInput
from goldcase.flows.cluster import on_cluster
from goldcase.schemas import settings as settings_file
from goldcase.schemas.manifest import Manifest
from goldcase.schemas.settings import Settings, Source
from goldcase.sources import inputs, reader, records, skips
from goldcase.versioning import history, key
from goldcase.versioning.sets import DEFAULT_SET
from goldcase.versioning.workspace import Workspace

TICKETS_AT_ONCE = 20_000
Report = dict[str, Any]


def settings_at(path: Path | None) -> Settings:
    workspace = Workspace.around(Path.cwd())
    return settings_file.load(path) if path else workspace.settings if workspace else Settings()


def redact(paths: list[str], template: Source, output: Path, settings: Settings, *, explain: bool = False) -> Report:
    from goldcase.redaction import redactor
    from goldcase.redaction.house_rules import HouseRules

    _refuse_to_overwrite(output, paths)
    rules, replaced, foreign = HouseRules(settings.redaction, settings.company), Counter[str](), Counter[str]()
    findings: list[Report] = []
    skipped: list[skips.Skipped] = []
    tally = Counter[str]()

    def redacted() -> Iterator[Any]:
        for batch in parallel.batched(
            reader.read_paths(paths, template, settings.company, skipped, needs_date=False), TICKETS_AT_ONCE
        ):
            for result in redactor.redact(batch, rules):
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
        files.write_lines(output, redacted())
    notes = _skipped(skipped)
    notes += [
        f"{foreign.total()} tickets are in a language without a model ({', '.join(foreign)}), so their text is "
        "withheld whole."
    ] * bool(foreign)
    notes += [f"{tally['leaky']} tickets failed the leak check twice and were not written."] * bool(tally["leaky"])
    return {
        "tickets": tally["written"],
        "replaced": dict(replaced.most_common()),
        "withheld_for_language": foreign.total(),
        "withheld_for_leaks": tally["leaky"],
        "notes": notes,
    } | ({"findings": findings} if explain else {})


def overlap(paths: list[str], template: Source, against: list[str], output: Path, settings: Settings) -> Report:
    from goldcase.overlap import queries
    from goldcase.overlap.scan import scan

    _refuse_to_overwrite(output, [*paths, *against])
    released = {path: _released_cases(path) for path in paths}
    skipped: list[skips.Skipped] = []
    tickets = reader.read_paths(
        [path for path in paths if not released[path][0]], template, settings.company, skipped, needs_date=False
    )
    cases = [case for found, _ in released.values() for case in found]
    sought = queries.for_cases(cases) + [
        query for batch in parallel.batched(tickets, TICKETS_AT_ONCE) for query in queries.for_tickets(batch)
    ]
    secret = key.find() if cases else None
    fingerprints = {fingerprint for found, fingerprint in released.values() if found}
    secret = secret if secret and fingerprints <= {secret.fingerprint, None} else None
    with on_cluster(settings.dask_scheduler):
        result = scan(sought, against, Path.cwd(), secret.case_id if secret else None)
    if cases and not secret and not result.checksum:
        raise BadInput(
            "The corpus holds only ids, and comparing them with cases needs the key that the set was made with."
        )
    files.write_lines(
        output,
        (
            asdict(result.found[one_id])
            for one_id in dict.fromkeys(query.key for query in sought)
            if one_id in result.found
        ),
    )
    notes = _skipped(skipped)
    if cases and not secret:
        notes.append("Cases were compared by text alone: comparing their ids needs the key that the set was made with.")
    elif None in fingerprints:
        notes.append("Ids were compared under the key here. An export does not say whether that is the set's own.")
    return {"sought": len(sought), "overlapping": len(result.found), "rows": result.rows, "notes": notes}


def fetch_models() -> Path:
    from goldcase.models import encoder, store
    from goldcase.redaction import lexicon

    for model in (store.NAME_TAGGER, store.SENTENCE_ENCODER):
        encoder.converted(model)
    for language in store.SPACY:
        lexicon.prepare(language)
    return store.folder()


def _released_cases(path: str) -> tuple[list[dict[str, Any]], str | None]:
    """The cases of a version, a set's folder or an export, and their key's fingerprint. Tickets give no cases."""
    place = Path(path)
    if not place.exists() and history.numbers(path) != (0, 0):
        workspace = Workspace.find()
        _, manifest = history.resolve(workspace, DEFAULT_SET, path)
        return history.open_cases(workspace, manifest)[0], manifest.key
    folder = next(
        (
            folder
            for folder in (place / "sets" / DEFAULT_SET / "cases", place / "cases", place)
            if folder.name == "cases" and folder.is_dir()
        ),
        None,
    )
    if (
        folder
        and (found := [orjson.loads(file.read_bytes()) for file in sorted(folder.glob("c*.json"))])
        and "origin" in found[0]
    ):
        beside = folder.with_name("manifest.json")
        return found, Manifest.parse(beside.read_bytes(), str(beside)).key if beside.exists() else None
    if (place / "manifest.json").exists():
        raise BadInput(f"{path} has a manifest but no cases. Run `goldcase pull` first.")
    first = inputs.find(path, Path.cwd())[0]
    record = next(records.read(first, Source(path=path)), (0, None))[1] if first.format == "json" else None
    if not isinstance(record, dict) or not {"input", "now"} <= record.keys():
        return [], None
    return [case for file in inputs.find(path, Path.cwd()) for _, case in records.read(file, Source(path=path))], None


def _refuse_to_overwrite(output: Path, paths: list[str]) -> None:
    local = (path for path in paths if "://" not in path) if output.exists() else ()
    if any(output.samefile(file.location) for path in local for file in inputs.local_files(path, Path.cwd())):
        raise BadInput(f"{output} is also an input. Choose another file for -o.")


def _skipped(skipped: list[skips.Skipped]) -> list[str]:
    return [f"Rows skipped: {skips.describe(skipped)}."] if skipped else []
