"""The product as a user meets it: installed from a wheel, and as the docs describe it."""

import ast
import json
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter

import typer
from ruamel.yaml import YAML

from goldcase.cli.app import app
from goldcase.schemas import settings
from goldcase.schemas.documents import Strict
from tests.evaluation.world import isolation
from tests.helpers import CHECKOUT, shell, tags

DOCS = {path.name: path.read_text() for path in [CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md")]}
MANUAL = "\n".join(DOCS.values())


def test_the_demo_tells_its_story_from_a_wheel(tmp_path, monkeypatch):
    shell(CHECKOUT, sys.executable, "-m", "uv", "build", "--wheel", "--out-dir", tmp_path)
    shell(
        tmp_path, sys.executable, "-m", "uv", "pip", "install", "--no-deps", "--target", "site", *tmp_path.glob("*.whl")
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    assert shell(tmp_path, sys.executable, "-c", "import goldcase; print(goldcase.__file__)").startswith(str(tmp_path))
    report = json.loads(shell(tmp_path, sys.executable, "-m", "goldcase", "demo", "demo", "--json"))
    assert tags(tmp_path / "demo") == ["golden/v1.0"] and report["release"]["labels"] == {"labelled": 300}
    assert report["release"]["funnel"]["passed_over"]["in the training corpus"]
    gate = report["gate"]
    assert (gate["passed"], gate["difference"]["verdict"]) == (False, "improved")
    assert {failure["detail"] for failure in gate["failures"]} == {
        "forbidden: order_replacement",
        "missing: 30 days; unsupported: 14 days",
    }
    for command in (["report"], ["label", "--pack", "ana"], ["export", "--format", "inspect", "-o", "x.jsonl"]):
        shell(tmp_path / "demo", sys.executable, "-m", "goldcase", *command)


def test_the_quick_start_runs(tmp_path):
    shutil.copytree(CHECKOUT / "data", tmp_path / "data")
    script = "\n".join(re.findall(r"```sh\n(.*?)```", DOCS["quickstart.md"], re.DOTALL))
    script = script.replace("goldcase replay", " ".join(["goldcase replay", *isolation()]))
    done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Gate passed" in done.stdout or "Production estimate" in done.stdout


def test_help_imports_nothing_heavy():
    probe = "import sys; from goldcase.cli import main\ntry: main()\nfinally: print(*sys.modules)"
    loaded = shell(CHECKOUT, sys.executable, "-c", probe, "--help").splitlines()[-1].split()
    assert "typer" in loaded and not {"polars", "spacy", "prefect", "dvc", "numpy", "pydantic"} & set(loaded)


def test_verifying_and_releasing_do_not_import_presidio():
    probe = "import sys, goldcase.releases.verifying, goldcase.releases.publishing; print(*sys.modules)"
    assert not {"presidio_analyzer", "spacy"} & set(shell(CHECKOUT, sys.executable, "-c", probe).split())


def test_every_command_and_setting_is_documented():
    commands = typer.main.get_command(app).commands
    names = [*commands, *(f"labels {name}" for name in commands["labels"].commands)]
    assert [name for name in names if not re.search(rf"(goldcase |`){name}\b", MANUAL)] == []
    models = [model for model in vars(settings).values() if isinstance(model, type) and issubclass(model, Strict)]
    assert [
        name for model in models for name in model.model_fields if not re.search(rf"[`. {{\"]{name}[`:.\"]", MANUAL)
    ] == []


def test_the_documented_settings_are_valid():
    blocks = [YAML(typ="safe").load(block) for block in re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)]
    ours = [block for block in blocks if not {"steps", "recognizers"} & set(block)]  # not a workflow's or Presidio's
    assert len(list(map(settings.Settings.model_validate, ours))) > 4


def test_packages_import_in_no_new_circle():
    known = {("versioning", "erasure.records"), ("labelling", "evaluation.catching")}
    known |= {("erasure", f"labelling.{module}") for module in ("store", "edits", "page")}
    needs, found = defaultdict(set), set()
    for path in CHECKOUT.glob("goldcase/*/**/*.py"):
        package = path.relative_to(CHECKOUT).parts[1]
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("goldcase."):
                for name in node.names:
                    other, module, *_ = f"{node.module}.{name.name}".split(".")[1:]
                    found.add(link := (package, f"{other}.{module}"))
                    if other != package and link not in known:
                        needs[package].add(other)
    TopologicalSorter(needs).prepare()  # which raises an error that names the circle
    assert known <= found


def test_imports_point_one_way():
    rank = {"api": 3, "cli": 3, "demo": 3, "flows": 2, "schemas": 0}
    for path in CHECKOUT.glob("goldcase/*/*.py"):
        imported = set(re.findall(r"^\s*(?:from|import) (?:goldcase\.)?(\w+)", path.read_text(), re.MULTILINE))
        ours = [name for name in imported if (CHECKOUT / "goldcase" / name).is_dir()]
        assert all(rank.get(name, 1) <= rank.get(path.parent.name, 1) for name in ours), path
        assert path.parent.name == "flows" or not {"prefect", "prefect_dask"} & imported, path
        assert path.parent.name == "versioning" or "dvc" not in imported, path
        commands = re.findall(r"""\bgit\.(?:run|ask|attempt)\(|[\[(]\s*["'](?:git|dvc)["' ]""", path.read_text())
        assert path.parent.name == "versioning" or not commands, path
