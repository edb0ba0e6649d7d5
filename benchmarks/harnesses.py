"""python -m benchmarks.harnesses [WORKSPACE]. Runs the exports in the real Inspect AI, promptfoo and DeepEval.

The stand-in agent echoes its input, so each reply shows what the harness made of the customer's text. The sets are the
demo's (or the given workspace's) and one full of template and file markers. promptfoo needs Node.js 20.20 or 22.22.
"""

import argparse
import json
import sys
from pathlib import Path

import goldcase
from benchmarks.measuring import CHECKOUT, WORK, fresh, measure, workspace
from goldcase import files
from goldcase.evaluation import rubric
from goldcase.text.display import as_text

VERSIONS = {"inspect-ai": "0.3.299", "deepeval": "4.3.1", "promptfoo": "0.121.20"}
TOOLS = WORK / "harnesses"
PYTHON = TOOLS / "venv" / "bin" / "python"
QUIET = {
    "PROMPTFOO_DISABLE_TELEMETRY": "1",
    "PROMPTFOO_DISABLE_UPDATE": "1",
    "PROMPTFOO_DISABLE_SHARING": "1",
    "PROMPTFOO_DISABLE_REMOTE_GENERATION": "1",
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "DEEPEVAL_UPDATE_WARNING_OPT_IN": "0",
    "DEEPEVAL_DISABLE_DOTENV": "1",
    "CONFIDENT_API_KEY": "",
}
# With its telemetry off, promptfoo still posts one event to say so.
NO_FETCH = 'globalThis.fetch = async () => { throw new Error("This check runs offline."); };'
JUDGE = """module.exports = class {
  id() { return "stand-in"; }
  async callApi() { return { output: JSON.stringify({ pass: true, score: 1, reason: "A stand-in agrees." }) }; }
};"""
MARKERS = (
    "{{ 7*7 }}",
    "{{{ now }}}",
    "{% if true %} yes",
    "{% endraw %}",
    "{# unclosed",
    "{question} {0} }",
    "file://absent.txt",
    "package:absent:name",
    "[DEEPEVAL:IMAGE:absent]",
)


def install():
    if not PYTHON.exists():
        measure(sys.executable, "-m", "uv", "venv", "--python", sys.executable, TOOLS / "venv")
    pins = [f"{name}=={VERSIONS[name]}" for name in ("inspect-ai", "deepeval")]
    measure(sys.executable, "-m", "uv", "pip", "install", "--python", PYTHON, *pins)
    package = TOOLS / "node_modules" / "promptfoo" / "package.json"
    if not package.exists() or json.loads(package.read_text())["version"] != VERSIONS["promptfoo"]:
        measure("npm", "install", "--prefix", TOOLS, "--no-audit", "--no-fund", f"promptfoo@{VERSIONS['promptfoo']}")


def demo():
    folder = fresh("harnesses/demo") / "ws"
    measure("goldcase", "demo", folder)
    return folder


def marked():
    """A released set with the markers in its mail, its fixtures and every kind of label item."""
    source = fresh("harnesses/tickets") / "tickets.jsonl"
    ticket = {
        "id": "1",
        "created_at": "2026-03-04T09:15:00Z",
        "subject": "{{ 7*7 }}",
        "intent": "file://absent.txt",
        "fixtures": {"get_order": {"notes": MARKERS}},
        "messages": [{"role": "customer", "body": "file://absent.txt is what it shows, and then " + " ".join(MARKERS)}],
    }
    files.write_lines(source, [ticket])
    folder = workspace("harnesses/marked", source)
    settings = folder / "goldcase.yaml"
    settings.write_text(settings.read_text().replace("keep: []", f"keep: {json.dumps(MARKERS)}"))
    measure("goldcase", "build", cwd=folder)
    (case,) = goldcase.load(workspace=folder)
    if lost := [marker for marker in MARKERS if marker not in case.input.messages[0].body]:
        raise SystemExit(f"Redaction removed {lost}, so they would go untested.")
    label = {
        "case": case.id,
        "escalation": "resolve",
        "must_include": [f'"{marker}"' for marker in MARKERS],
        "must_not_include": ['"file://other.txt"', '"{{ 6*7 }}"'],
        "must_include_any": [['"{{ 5*5 }}"', '"{{ 7*7 }}"']],
        "max_words": 500,
        "tone": MARKERS,
    }
    files.write_lines(source.with_name("labels.jsonl"), [label])
    measure("goldcase", "labels", "import", source.with_name("labels.jsonl"), "--labeller", "ana", cwd=folder)
    measure("goldcase", "release", cwd=folder)
    return folder


def in_python(harness, file, folder):
    own_data = {"XDG_DATA_HOME": str(folder), "XDG_CACHE_HOME": str(folder)}
    measure(PYTHON, CHECKOUT / "benchmarks" / "stand_ins.py", harness, file, cwd=folder, env=QUIET | own_data)
    return json.loads((folder / "seen.json").read_text())


def in_promptfoo(_, file, folder):
    config = {
        "prompts": ["{{email}}\n--8<--\n{{fixtures}}\n{{state}}\n{{now}}"],
        "providers": ["echo"],
        "defaultTest": {"options": {"provider": "file://judge.cjs", "transform": "output.split('\\n--8<--\\n')[0]"}},
        "tests": f"file://{file}",
    }
    for name, text in (("config.json", json.dumps(config)), ("judge.cjs", JUDGE), ("offline.cjs", NO_FETCH)):
        files.write(folder / name, text)
    measure(
        TOOLS / "node_modules" / ".bin" / "promptfoo",
        *("eval", "--config", "config.json", "--output", "seen.json", "--no-cache", "--no-table"),
        cwd=folder,
        codes=(0, 100),  # 100 says that some tests failed, as they do for an agent that only echoes
        env=QUIET | {"PROMPTFOO_CONFIG_DIR": str(folder), "NODE_OPTIONS": "--require ./offline.cjs"},
    )
    seen = []
    for result in json.loads((folder / "seen.json").read_text())["results"]["results"]:
        if not result.get("gradingResult"):
            raise SystemExit(f"promptfoo could not run a test: {result.get('error')}")
        checks = [
            (check["assertion"]["metric"], check["pass"])
            for check in result["gradingResult"].get("componentResults", [])
        ]
        seen.append(
            {
                "id": result["testCase"]["description"],
                "reply": result["response"]["output"],
                "facts": ("facts", False) not in checks,
                "agreed": checks.count(("rubric", True)),
            }
        )
    return seen


HARNESSES = {
    "inspect": (in_python, "cases.jsonl", "cases_task.py"),
    "promptfoo": (in_promptfoo, "cases.json", "cases.json"),
    "deepeval": (in_python, "cases.json", "cases_test.py"),
}


def expected(case):
    text = as_text(case.input.model_dump(mode="json", by_alias=True))

    def found(items):
        return [rubric.literal(item).lower() in text.lower() for item in items if rubric.is_literal(item)]

    facts = all(found(case.label.must_include)) and not any(found(case.label.must_not_include))
    return {"id": case.id, "reply": text, "facts": facts, "agreed": len(rubric.questions(case.label))}


def check(name, source):
    wanted = {case.id: expected(case) for case in goldcase.load(workspace=source, labelled=True)}
    for harness, (run, dataset, entry) in HARNESSES.items():
        folder = fresh(f"harnesses/runs/{name}-{harness}")
        measure("goldcase", "export", "--format", harness, "-o", folder / dataset, cwd=source)
        seen = run(harness, entry, folder)
        if sorted(one["id"] for one in seen) != sorted(wanted):
            raise SystemExit(f"{harness} ran {len(seen)} cases, which are not the {len(wanted)} of the {name} set.")
        for one in seen:
            if one | {"reply": one["reply"].replace("\u2060", "")} != wanted[one["id"]]:
                raise SystemExit(f"{harness} gave\n{one}\nin place of\n{wanted[one['id']]}")
        print(
            f"{name} set in {harness}: {len(seen)} cases with their text intact, "
            f"{sum(one['facts'] for one in seen)} pass on facts, {sum(one['agreed'] for one in seen)} questions judged",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", nargs="?", type=Path)
    given = parser.parse_args().workspace
    install()
    print(VERSIONS)
    check("marked", marked())
    check("given" if given else "demo", given or demo())


if __name__ == "__main__":
    main()
