"""Sharing with colleagues: `push` and `pull`."""

from dataclasses import dataclass

from goldcase.erasure import ledger, sweeping
from goldcase.erasure.receipts import Receipt
from goldcase.errors import BadInput
from goldcase.steps import step
from goldcase.versioning import release, share, working_tree
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace


@dataclass
class Pushed:
    uploaded: int
    purged: int
    git_remote: str | None
    versions: int
    lacking_data: list[str]
    """The versions with files that neither DVC's cache nor its remote has."""
    erasure: Receipt | None


@dataclass
class PulledIn:
    downloaded: int
    versions: list[str]
    set_aside: list[str]
    lacking_data: list[str]
    erasure: Receipt | None
    notes: list[str]


def push(workspace: Workspace) -> Pushed:
    """Data goes first, so that no one can see a version whose data is not there yet."""
    with release.changing(workspace):
        team = share.fetch(workspace)
        receipt = sweeping.sweep(workspace)
        release.commit_labels(workspace, "Add labels")
        share.refuse_to_push_blindly(workspace, team)
        remote = workspace.storage.remote()
        ledger.refuse_to_start_afresh(workspace, remote, is_erasing=bool(receipt and receipt.unreached_remotes))
        working_tree.refill_cache(workspace)
        needed = share.shared_files(workspace)
        uploaded, absent = workspace.storage.upload([*needed, *share.keep_listings(workspace)])
        ledger.note_use(workspace, remote)
        if receipt and remote.name in receipt.unreached_remotes:
            receipt = sweeping.sweep(workspace)  # this was the remote's first use
            release.commit_labels(workspace, "Record an erasure")
        versions = share.push_commits(workspace, team)
    purged = sum(receipt.deleted_on_remotes.values()) if receipt else 0
    return Pushed(uploaded, purged, team.remote, versions, sorted({needed[md5] for md5 in absent}), receipt)


@step("sync", lambda pulled: f"{pulled.downloaded:,} files")
def pull(workspace: Workspace) -> PulledIn:
    with release.changing(workspace):
        team, ours = share.fetch(workspace), {manifest.set: manifest for manifest in workspace.sets.current()}
        if not team.remote and not workspace.storage.has_remote:
            raise BadInput(
                "There is nothing to pull from. Add remotes with `git remote add origin URL` and `dvc remote add -d "
                "storage URL`."
            )
        working_tree.refill_cache(workspace)
        set_aside = share.merge(workspace, team) if team.remote else []
        workspace = Workspace(workspace.root)  # the merge may have brought new settings or a new DVC remote
        if receipt := sweeping.sweep(workspace):
            release.commit_labels(workspace, "Record an erasure")
        if downloaded := workspace.storage.download(share.shared_files(workspace)):
            ledger.note_use(workspace, workspace.storage.remote())
        current, erased = workspace.sets.current(), workspace.erasures.read()
        lacking = [manifest.tag for manifest in current if not working_tree.check_out(workspace, Draft(manifest))]
    notes = []
    for manifest in current:
        if any(tag.startswith(f"{manifest.set}/") for tag in set_aside) and manifest.set in ours:
            notes += share.undone(ours[manifest.set], manifest, erased.cases)
        if any(map(erased.condemns, manifest.cases)):
            notes.append(f"{manifest.tag} lacks an erasure or fix. Run `goldcase release --set {manifest.set}`.")
    return PulledIn(len(downloaded), [manifest.tag for manifest in current], set_aside, lacking, receipt, notes)
