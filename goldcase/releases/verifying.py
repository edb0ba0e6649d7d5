"""`verify`: hashes, schema, leaks and overlap."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial

import orjson

from goldcase.erasure import audit
from goldcase.errors import BadInput
from goldcase.labelling import remove_list
from goldcase.labelling.validation import identifiers_in, public_text
from goldcase.redaction.leak_check import LeakCheck, shared_codes
from goldcase.schemas.documents import strings
from goldcase.schemas.manifest import Manifest
from goldcase.text.display import counted
from goldcase.versioning import history, key, origin, verify
from goldcase.versioning.case_files import sound_files
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace

_LABELLERS_OWN = ("label", "fixtures")
_NOT_FROM_THE_TICKET = ("format", "id", "origin", "fixes", *_LABELLERS_OWN)
_CODES = ("ID", "USERNAME")


@dataclass
class Verification:
    version: str
    ok: bool
    versions_checked: int
    problems: list[str]
    notes: list[str]


def leaks_in(
    workspace: Workspace, manifest: Manifest, contents: Iterable[bytes], *, releasing: bool = False
) -> list[str]:
    """Whatever is shaped like an identifier in these files or in the manifest's own words. Needs no raw ticket.

    A code that an earlier release already shows is for `verify` to report: it does not hold up the next one's labels.
    """
    rules = workspace.house_rules()
    check = LeakCheck(rules)
    words = {text for row in manifest.population for text in row[:2]} | {
        text for entry in manifest.cases for text in (entry.intent, entry.state)
    }
    found = [
        f"the manifest holds something shaped like personal data ({span.entity_type})"
        for span in check.hits([*words, *manifest.notes])
        if span.entity_type not in _CODES
    ]
    # A stale label may quote a number that only an earlier policy had.
    public = public_text(workspace.settings, [workspace.policies.current(), *workspace.policies.editions()])
    # Most strings are keys and values that every case has, and each string is judged on its own.
    in_ticket = cache(lambda text: [span.entity_type for span in check.read(text)])
    in_label = cache(lambda text: identifiers_in(text, check, public))
    drawn, written = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for document in map(orjson.loads, contents):
        drawn[document["id"]] += strings([document[name] for name in document if name not in _NOT_FROM_THE_TICKET])
        typed = strings([document.get(name) for name in _LABELLERS_OWN])
        written[document["id"]] += [text for text in typed if text != document["id"]]
    released = {entry.id for entry in manifest.cases if releasing and entry.added_in}
    shared = {entry.id: entry.shared_codes for entry in manifest.cases if entry.shared_codes}
    for case_id, texts in drawn.items():
        entities = [entity for text in texts for entity in in_ticket(text)]
        entities += [entity for text in written[case_id] for entity in in_label(text)]
        is_known = case_id in released or (case_id in shared and shared_codes(texts, rules) <= shared[case_id])
        found += [
            f"case {case_id} holds something shaped like personal data ({entity}); run `goldcase reredact`, or see "
            "`goldcase fix`"
            for entity in dict.fromkeys(entities)
            if not (is_known and entity in _CODES)
        ]
    return found


def check(workspace: Workspace, set_name: str, version: str | None, *, policy_too: bool) -> Verification:
    _, manifest = history.resolve(workspace, set_name, version)
    erased = workspace.erasures.read()
    every_version = verify.every_version(workspace, manifest)
    versions = [manifest] if version else every_version
    problems = [] if version else verify.files_on_disk(workspace, manifest)
    wanted = sound_files(manifest, erased)
    lost = verify.stored_data(workspace, versions)
    contents = {} if lost else workspace.cases.contents(wanted)
    problems += lost or verify.schema(wanted, contents)
    notes = [
        f"{one.tag}: {counted(count, 'case was', 'cases were')} purged after its release"
        for one in versions
        if (count := sum(map(erased.hides, one.cases)))
    ]
    if not problems:
        problems += leaks_in(workspace, manifest, contents.values())
        holders = remove_list.fixes_due(workspace, Draft(manifest), retired_too=not version)
        problems += [
            f"case {case_id} holds a word that is listed for removal: run `goldcase release --yes --set {manifest.set}`"
            for case_id in holders
        ]
        problems += [
            f"case {case_id} has a word that is listed for removal in its label or intent: see `goldcase label`"
            for case_id in remove_list.in_labels(workspace, map(orjson.loads, contents.values()))
            if case_id not in holders
        ]
        problems += _overlaps(workspace, manifest, every_version, notes)
    left, remarks = audit.copies_left(workspace)
    problems, notes = problems + left, notes + remarks
    if not version and workspace.policies.differs(manifest.policy, workspace.policies.current()):
        (problems if policy_too else notes).append(
            f"the policy has changed since {manifest.tag}: run `goldcase relabel`"
        )
    if others := [name for name in workspace.sets.names() if name != manifest.set]:
        notes.append(f"each set is verified on its own: add --set for {', '.join(others)}")
    return Verification(manifest.tag, not problems, len(versions), problems, notes)


def _overlaps(workspace: Workspace, manifest: Manifest, every_version: list[Manifest], notes: list[str]) -> list[str]:
    training = workspace.settings.training
    if not training:
        notes.append("overlap was not checked: the settings name no training corpus")
        return []
    from goldcase.overlaps import queries
    from goldcase.overlaps.scan import scan
    from goldcase.sources import inputs

    try:
        for path in training:
            inputs.find(path, workspace.root)
    except BadInput:
        notes.append("overlap was not checked: the training corpus is not on this machine")
        return []
    secret = key.find()
    secret = secret if secret and secret.fingerprint == manifest.key else None
    disguise = partial(origin.as_known, secret.case_id, manifest.ever_held()) if secret else None
    if not disguise:
        notes.append("overlap was checked by text alone: comparing ids needs the key")
    sought = queries.for_cases(history.open_cases(workspace, manifest)[0])
    result = scan(sought, training, workspace.root, disguise)
    found = result.found
    pinned = {entry.id for entry in manifest.cases if entry.pinned}
    described = {
        case_id: f"case {case_id} is in the training corpus ({hit.file}, row {hit.row}: {hit.reason})"
        for case_id, hit in found.items()
    }
    notes += [f"pinned {text}" for case_id, text in described.items() if case_id in pinned]
    cleared = result.look_alikes(every_version)
    notes += [
        f"case {case_id} resembles {found[case_id].file}, row {found[case_id].row}, but its raw text was no copy"
        for case_id in sorted(cleared)
    ]
    return [text for case_id, text in described.items() if case_id not in pinned | cleared]
