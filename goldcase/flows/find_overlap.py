"""`overlap`: which of some tickets or cases a training corpus holds."""

from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from goldcase import files, parallel
from goldcase.errors import BadInput
from goldcase.flows.cluster import on_cluster
from goldcase.schemas.manifest import Manifest
from goldcase.schemas.settings import Settings, Source
from goldcase.sources import inputs, reader, records, skips
from goldcase.versioning import history, key, origin
from goldcase.versioning.sets import DEFAULT_SET
from goldcase.versioning.workspace import Workspace

if TYPE_CHECKING:
    from goldcase.overlaps.scan import Overlap

TICKETS_AT_ONCE = 20_000


@dataclass
class Overlaps:
    sought: int
    overlapping: int
    rows: int
    notes: list[str]


def overlap(paths: list[str], template: Source, against: list[str], output: Path, settings: Settings) -> Overlaps:
    files.refuse_to_overwrite(output, inputs.local_paths([*paths, *against], Path.cwd()))
    found, report = search(paths, template, against, settings, Path.cwd())
    files.write_lines(output, map(asdict, found))
    return report


def search(
    paths: list[str], template: Source, against: list[str], settings: Settings, folder: Path
) -> tuple[list["Overlap"], Overlaps]:
    """A version among the `paths` is one of the workspace around `folder`."""
    from goldcase.overlaps import queries
    from goldcase.overlaps.scan import scan

    released = {path: _released_cases(path, folder) for path in paths}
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
        disguise = partial(origin.as_known, secret.case_id, {case["id"] for case in cases}) if secret else None
        result = scan(sought, against, Path.cwd(), disguise)
    if cases and not secret and not result.checksum:
        raise BadInput(
            "The corpus holds only ids, and comparing them with cases needs the key that the set was made with."
        )
    hits = [result.found[one_id] for one_id in dict.fromkeys(query.key for query in sought) if one_id in result.found]
    notes = skips.notes(skipped)
    if cases and not secret:
        notes.append("Cases were compared by text alone: comparing their ids needs the key that the set was made with.")
    elif None in fingerprints:
        notes.append("Ids were compared under the key here. An export does not say whether that is the set's own.")
    return hits, Overlaps(len(sought), len(result.found), result.rows, notes)


def _released_cases(path: str, around: Path) -> tuple[list[dict[str, Any]], str | None]:
    """The cases of a version, a set's folder or an export, and their key's fingerprint. Tickets give no cases."""
    place = Path(path)
    if not place.exists() and history.numbers(path) != (0, 0):
        workspace = Workspace.find(around)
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
