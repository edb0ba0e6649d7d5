"""The labelling page as one HTML document: for the local server, or with its cases inside, as a pack."""

import base64
import hashlib
import html
import re
from importlib.resources import files as package_files
from pathlib import Path
from string import Template
from typing import Any

import orjson

from goldcase import files
from goldcase.labelling import assignment, rules
from goldcase.labelling.intake import Intake
from goldcase.labelling.names import person_key, person_name
from goldcase.labelling.views import Views
from goldcase.schemas.label import FIELDS, Label
from goldcase.versioning.workspace import Workspace

_SCRIPTS = "dom items rules server pack hints picker case form editing review list saving main".split()


def render(boot: dict[str, Any]) -> bytes:
    web = package_files("goldcase.labelling").joinpath("web")
    script = '"use strict";\n' + "\n".join(web.joinpath(f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    style = web.joinpath("page.css").read_text(encoding="utf-8")
    allowed = [
        f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'" for text in (script, style)
    ]
    policy = (
        f"default-src 'none'; script-src {allowed[0]}; style-src {allowed[1]}; img-src data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'"
    )
    limits = {"rules": rules.RULES, "schema": Label.model_json_schema(), "longest_name": rules.LONGEST_NAME}
    data = _as_data(boot | {"fields": FIELDS} | limits)
    page = Template(web.joinpath("page.html").read_text(encoding="utf-8"))
    return page.substitute(policy=policy, style=style, data=data, script=script).encode()


def notice(*lines: str) -> bytes:
    paragraphs = "".join(f"<p>{html.escape(line)}</p>" for line in lines)
    body = f'<body style="font: 16px system-ui; max-width: 34em; margin: 20vh auto"><h1>goldcase</h1>{paragraphs}'
    return f'<!doctype html><html lang="en"><meta charset="utf-8"><title>goldcase</title>{body}'.encode()


def home(intake: Intake) -> str:
    """Tells this set's work from any other's in a browser's storage, which all packs on a disk share."""
    return files.digest([intake.draft.manifest.key, intake.draft.manifest.set])


def write_pack(workspace: Workspace, set_name: str, person: str, output: Path | None) -> tuple[Path, int, list[str]]:
    """Also returns why the model gave no draft, where that is so."""
    views, person = Views(intake := Intake(workspace, set_name)), person_name(person)
    overview = views.overview(person)
    own = {entry.id for entry in assignment.cases_for(intake, person)}
    own |= {row["id"] for row in overview["queues"]["label"]}
    overview["queues"] = {name: [row for row in rows if row["id"] in own] for name, rows in overview["queues"].items()}
    drafts, cases = views.drafts.for_all(sorted(own)), {}
    for case_id in sorted(own):
        view = cases[case_id] = views.case(case_id, person, drafts.get(case_id))
        view["asks_model"] = False
        documents, applied = intake.fixed(case_id, intake.records.get(case_id, []))
        view["texts"] = [[number, text.content] for number, text in documents.texts(applied).items()]
        view["known"]["rare"] = intake.quotes.among(rules.words_in(list(documents.strings().values())))
    workspace.policies.remember(intake.resolver.policy)
    name = f"{set_name}-{person_key(person)}"
    pack = {"name": name, "id": f"{home(intake)} {person_key(person)}", "overview": overview, "cases": cases}
    files.write(path := output or Path(f"{name}.html"), render({"person": person, "home": home(intake), "pack": pack}))
    return path, len(cases), list(dict.fromkeys(draft.note for draft in drafts.values() if draft.note))


def drop_from_pack(path: Path, case_ids: set[str]) -> bool:
    """Keeps the pack's id and its script, which alone can read what a browser holds for it. False if it is no pack."""
    if not (found := re.search(rb'id="boot">(.*?)</script>', content := path.read_bytes())):
        return False
    boot = orjson.loads(found[1])
    pack, queues = boot["pack"], boot["pack"]["overview"]["queues"]
    pack["cases"] = {case_id: view for case_id, view in pack["cases"].items() if case_id not in case_ids}
    queues |= {name: [row for row in rows if row["id"] not in case_ids] for name, rows in queues.items()}
    files.write(path, content[: found.start(1)] + _as_data(boot).encode() + content[found.end(1) :])
    return True


def _as_data(boot: dict[str, Any]) -> str:
    return orjson.dumps(boot).decode().replace("<", "\\u003c")
