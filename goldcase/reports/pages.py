"""HTML pages that need nothing else, made from the templates in web/. Whatever is put into one stays text."""

import base64
import hashlib
from importlib.resources import files as package_files
from typing import Any

import jinja2
import orjson
from markupsafe import Markup, escape

from goldcase.schemas.documents import leaves
from goldcase.schemas.tokens import TOKEN
from goldcase.text.display import counted, folded


def render(template: str, script: str | None = None, **context: Any) -> str:
    """`script` names the one script that the page may run."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("goldcase.reports", "web"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {
        "count": "{:,}".format,
        "percent": "{:.0%}".format,
        "counted": counted,
        "folded": folded,
        "leaves": leaves,
        "tokens": _with_tokens_marked,
        "json": _as_json,
    }
    code = package_files("goldcase.reports").joinpath("web", script).read_text(encoding="utf-8") if script else ""
    allowed = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    return environment.get_template(template).render(script=Markup(code), script_hash=allowed, **context)


def _with_tokens_marked(text: Any) -> Markup:
    return Markup(TOKEN.sub(r"<code>\g<0></code>", str(escape(text))))


def _as_json(value: Any) -> str:
    return value if isinstance(value, str) else orjson.dumps(value, default=str).decode()
