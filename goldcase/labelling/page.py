"""The labelling page as one HTML document: for the local server, or with its cases inside, as a pack."""

import base64
import hashlib
import re
from importlib.resources import files as package_files
from pathlib import Path
from string import Template
from typing import Any

import orjson

from goldcase import files
from goldcase.labelling import assignment
from goldcase.labelling.intake import Intake
from goldcase.labelling.store import person_name
from goldcase.labelling.views import Views
from goldcase.policy.clauses import slug
from goldcase.schemas.label import FIELDS
from goldcase.versioning.workspace import Workspace

_SCRIPTS = ("dom", "backends", "hints", "picker", "case", "form", "main")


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
    data = orjson.dumps(boot | {"fields": FIELDS}).decode().replace("<", "\\u003c")
    page = Template(web.joinpath("page.html").read_text(encoding="utf-8"))
    return page.substitute(policy=policy, style=style, data=data, script=script).encode()


def write_pack(workspace: Workspace, set_name: str, person: str, output: Path | None) -> tuple[Path, int]:
    views, person = Views(Intake(workspace, set_name)), person_name(person)
    overview = views.overview(person)
    own = {entry.id for entry in assignment.cases_for(views.intake, person)}
    own |= {row["id"] for row in overview["queues"]["label"]}
    overview["queues"] = {name: [row for row in rows if row["id"] in own] for name, rows in overview["queues"].items()}
    cases = {case_id: views.case(case_id, person) for case_id in sorted(own)}
    workspace.policies.remember(views.intake.resolver.policy)
    name = f"{set_name}-{slug(person)}"
    pack = {"name": name, "id": files.digest([overview, cases]), "overview": overview, "cases": cases}
    files.write(path := output or Path(f"{name}.html"), render({"person": person, "pack": pack}))
    return path, len(cases)


def drop_from_pack(path: Path, case_ids: set[str]) -> bool:
    """Keeps the pack's id, under which a browser holds its labels. Returns False if the file is no pack."""
    if not (found := re.search(rb'id="boot">(.*?)</script>', path.read_bytes())):
        return False
    boot = orjson.loads(found[1])
    pack, queues = boot["pack"], boot["pack"]["overview"]["queues"]
    pack["cases"] = {case_id: view for case_id, view in pack["cases"].items() if case_id not in case_ids}
    queues |= {name: [row for row in rows if row["id"] not in case_ids] for name, rows in queues.items()}
    files.write(path, render(boot))
    return True
