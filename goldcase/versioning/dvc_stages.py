"""The entries that each set has in the workspace's dvc.yaml."""

import io

from ruamel.yaml import YAML

from goldcase import files
from goldcase.versioning.sets import manifest_path
from goldcase.versioning.workspace import Workspace


def declare(workspace: Workspace, set_name: str) -> str:
    """Add or update the set's stage, metrics and plot, leaving the rest of the file alone. Returns the stage's name."""
    path, yaml, folder = workspace.root / "dvc.yaml", YAML(), f"sets/{set_name}"
    document = (yaml.load(path) if path.exists() else None) or {}
    policy = [workspace.settings.policy.path] if workspace.policies.current() else []
    stage = {
        "cmd": f"goldcase verify --set {set_name} --policy",
        "deps": [*policy, f"{folder}/cases", manifest_path(set_name)],
    }
    document.setdefault("stages", {})[f"check-{set_name}"] = stage
    plot = {
        "template": "bar_horizontal_sorted",
        "x": "cases",
        "y": "intent",
        "title": f"Cases per intent in {set_name}",
    }
    for section, entry in (("metrics", f"{folder}/metrics.json"), ("plots", {f"{folder}/coverage.csv": plot})):
        if entry not in document.setdefault(section, []):
            document[section].append(entry)
    text = io.StringIO()
    yaml.dump(document, text)
    files.write(path, text.getvalue())
    return f"check-{set_name}"
