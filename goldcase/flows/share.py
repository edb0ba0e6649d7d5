"""Sharing with colleagues: `push` and `pull`."""

from goldcase.erasure import purging
from goldcase.flows import forget
from goldcase.labelling.store import every_fix
from goldcase.steps import step
from goldcase.versioning import release, share
from goldcase.versioning.share import PulledIn, Pushed
from goldcase.versioning.workspace import Workspace


def push(workspace: Workspace) -> Pushed:
    with release.changing(workspace):
        forget.clean_up(workspace)
        return share.push(workspace)


@step("pull policy", lambda pulled: f"{pulled.downloaded:,} files")
def pull(workspace: Workspace) -> PulledIn:
    with release.changing(workspace):
        report = share.pull(workspace)
        merged = Workspace(workspace.root)
        if forget.clean_up(merged):
            release.commit_labels(workspace, "Drop the labels of erased cases")
        if leaky := purging.leaky_copies(merged, every_fix(merged), []).cases:
            report.notes.append(
                f"Copies of {', '.join(sorted(leaky))} still hold a value that was fixed. Run `goldcase release --yes`."
            )
        return report
