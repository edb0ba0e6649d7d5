"""The exports, packs, sheets and runs that commands write: kept out of git, and known to erasure."""

import re
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from goldcase import files
from goldcase.erasure.ledger import Ledger, Output
from goldcase.erasure.records import Erased
from goldcase.versioning.workspace import Workspace

LARGEST_SEARCHED = 200 * 2**20
_CASE_ID = re.compile(rb"c[0-9a-f]{15}")
_OUR_OWN = ("sets/", "labels/", "erased.json", "goldcase.yaml")


def note(workspace: Workspace, path: Path, *, is_disposable: bool = True) -> None:
    if not (path := path.resolve()).is_file():
        return
    with suppress(OSError):  # in a checkout that is read-only
        if workspace.git.top and path.is_relative_to(workspace.git.top):
            workspace.git.exclude(path)
        ledger, met = Ledger.read(workspace), workspace.erasures.read().demands()
        ledger.outputs = {name: output for name, output in ledger.outputs.items() if Path(name).exists()}
        ledger.outputs[str(path)] = Output(
            hash=files.md5(path.read_bytes()), is_disposable=is_disposable, demands_met=met
        )
        ledger.save(workspace)


def holding(workspace: Workspace, erased: Erased, ledger: Ledger) -> dict[Path, set[str]]:
    """The files written before one of their cases was erased or fixed, with those cases."""
    found = {Path(name): _cases_since(erased, output.demands_met) for name, output in ledger.outputs.items()}
    # Of a file that was not noted, it is only known that it is there now.
    new = _cases_since(erased, ledger.demands_met)
    for name in workspace.git.untracked() + workspace.git.tracked_with(new) if new else ():
        if not name.startswith(_OUR_OWN):
            found.setdefault(workspace.root / name, new)
    return {path: held for path, cases in found.items() if cases and (held := cases & _case_ids(path))}


def is_removable(workspace: Workspace, path: Path, ledger: Ledger) -> bool:
    """A file that has changed may hold someone's labels, and one outside the workspace is not ours to delete."""
    output = ledger.outputs.get(str(path))
    is_ours = output is not None and output.is_disposable and path.is_relative_to(workspace.root)
    return is_ours and output is not None and files.md5(path.read_bytes()) == output.hash


def clean(workspace: Workspace, erased: Erased, ledger: Ledger) -> tuple[list[str], list[str]]:
    """The files that were cleaned, and a line on each one that is left to its owner."""
    from goldcase.labelling import page

    cleaned, left = [], []
    for path, cases in sorted(holding(workspace, erased, ledger).items()):
        is_inside = path.is_relative_to(workspace.root)
        if is_inside and workspace.git.files_at("HEAD", str(path)):
            left.append(f"{path}, which names one of these cases and is in git's history")
        if not is_removable(workspace, path, ledger):
            if is_inside:
                workspace.git.exclude(path)
            left.append(f"{path}, which names one of these cases: delete it or write it again")
            continue
        # A browser keeps a pack's unsent labels, and only that pack can save them.
        if page.drop_from_pack(path, cases):
            note(workspace, path)
        else:
            path.unlink()
        cleaned.append(str(path))
    return cleaned, left


def _cases_since(erased: Erased, met: Iterable[str]) -> set[str]:
    met = set(met)
    return (erased.cases - met) | {case_id for case_id, own in erased.fixes.items() if own.keys() - met}


def _case_ids(path: Path) -> set[str]:
    if not path.is_file() or path.stat().st_size > LARGEST_SEARCHED:
        return set()
    if zipfile.is_zipfile(path) and path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as workbook:
            content = b"".join(map(workbook.read, workbook.namelist()))
    else:
        content = path.read_bytes()
    return {match.decode() for match in _CASE_ID.findall(content)}
