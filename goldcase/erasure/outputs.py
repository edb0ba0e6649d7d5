"""The exports, packs, sheets and runs that commands write: kept out of git, and known to erasure."""

import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from goldcase import files
from goldcase.erasure.ledger import Ledger, Output
from goldcase.erasure.records import Erased
from goldcase.versioning.workspace import Workspace

LARGEST_SEARCHED = 200 * 2**20
_SEARCHED = (".json", ".jsonl", ".csv", ".tsv", ".xlsx", ".html", ".txt", ".md", ".bak")
_CASE_ID = re.compile(rb"c[0-9a-f]{15}")
_A_THREAD = re.compile(rb'Subject: |"subject"|"messages"|"reply":|"votes":|class="thread"')


def note(workspace: Workspace, path: Path, *, is_disposable: bool = True, is_for_git: bool = False) -> None:
    """An agent in the sandbox cannot read a file that is noted."""
    if not (path := path.resolve()).is_file():
        return
    with suppress(OSError):  # in a checkout that is read-only
        if not is_for_git and workspace.git.top and path.is_relative_to(workspace.git.top):
            workspace.git.exclude(path)
        met = workspace.erasures.read().demands() & (workspace.erasures.first_read or set())
        _remember(
            workspace, path, Output(hash=files.md5(path.read_bytes()), is_disposable=is_disposable, demands_met=met)
        )


def holding(workspace: Workspace, erased: Erased, ledger: Ledger) -> dict[Path, set[str]]:
    """The files that hold a case from before it was erased or fixed, with those cases."""
    suspects = {Path(name): _cases_since(erased, output.demands_met) for name, output in ledger.outputs.items()}
    new = _cases_since(erased, ledger.demands_met)
    suspects = dict.fromkeys(_other_files(workspace) if new else (), new) | suspects
    found = {}
    for path, cases in suspects.items():
        content = _content(path) if cases else b""
        # A file that was not noted may merely name a case, as a list of labels does.
        is_copy = str(path) in ledger.outputs or _A_THREAD.search(content)
        if is_copy and (held := cases.intersection(map(bytes.decode, _CASE_ID.findall(content)))):
            found[path] = held
    return found


def is_removable(workspace: Workspace, path: Path, ledger: Ledger) -> bool:
    """A file that has changed may hold someone's labels, and one outside the workspace is not ours to delete."""
    output = ledger.outputs.get(str(path))
    if output is None or not output.is_disposable or not path.is_relative_to(workspace.root):
        return False
    return files.md5(path.read_bytes()) == output.hash


def drop_votes(workspace: Workspace, erased: Erased, met: set[str]) -> None:
    """A judge's reasons quote the case."""
    for case_id in erased.cases | _cases_since(erased, met):
        (workspace.judged / f"{case_id}.jsonl").unlink(missing_ok=True)


def clean(workspace: Workspace, erased: Erased, ledger: Ledger) -> tuple[list[str], list[str]]:
    """The files that were cleaned, and a line on each one that is left to its owner."""
    from goldcase.labelling import page

    drop_votes(workspace, erased, ledger.demands_met)
    cleaned, left = [], []
    for path, cases in sorted(holding(workspace, erased, ledger).items()):
        is_inside = path.is_relative_to(workspace.root)
        if is_inside and workspace.git.files_at("HEAD", str(path)):
            left.append(f"{path}, which holds one of these cases and is in git's history")
        if is_removable(workspace, path, ledger):
            # A browser keeps a pack's unsent labels, and only that pack can save them.
            if page.drop_from_pack(path, cases):
                fresh = Output(hash=files.md5(path.read_bytes()), is_disposable=True, demands_met=erased.demands())
                _remember(workspace, path, fresh)
            else:
                path.unlink()
            cleaned.append(str(path))
            continue
        if is_inside:
            workspace.git.exclude(path)
        if str(path) not in ledger.outputs:  # so that `verify` goes on naming it
            _remember(workspace, path, Output(hash="", is_disposable=False, demands_met=ledger.demands_met))
        left.append(f"{path}, which holds one of these cases: delete it or write it again")
    return cleaned, left


def _remember(workspace: Workspace, path: Path, output: Output) -> None:
    ledger = Ledger.read(workspace)
    ledger.outputs = {name: one for name, one in ledger.outputs.items() if Path(name).exists()} | {str(path): output}
    ledger.save(workspace)


def _other_files(workspace: Workspace) -> Iterator[Path]:
    """Whether or not git ignores them. The sweep itself sees to the sets, the labels and the hidden folders."""
    for folder, inner, names in os.walk(workspace.root):
        ours = ("sets", "labels") if folder == str(workspace.root) else ()
        inner[:] = [name for name in inner if name[0] != "." and name not in (*ours, "node_modules", "site-packages")]
        yield from (Path(folder, name) for name in names if name.lower().endswith(_SEARCHED))


def _cases_since(erased: Erased, met: set[str]) -> set[str]:
    return (erased.cases - met) | {case_id for case_id, own in erased.fixes.items() if own.keys() - met}


def _content(path: Path) -> bytes:
    if not path.is_file() or not os.access(path, os.R_OK) or path.stat().st_size > LARGEST_SEARCHED:
        return b""
    if path.suffix == ".xlsx" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as workbook:
            parts = (part for part in workbook.infolist() if part.file_size <= LARGEST_SEARCHED)
            return b"".join(map(workbook.read, parts))
    return path.read_bytes()
