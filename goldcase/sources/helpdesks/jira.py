"""Jira's repeated columns, its wiki markup and its document format."""

import re
from collections.abc import Iterator
from typing import Any

from goldcase.schemas.ticket import JsonObject
from goldcase.sources.cells import pick, text_of

_DESCRIPTION = "Description|Beschreibung|Descripción|Descrição|Descrizione"
_SUMMARY = "Summary|Zusammenfassung|Résumé|Resumen|Resumo|Riepilogo"
# A repeated column is numbered: by goldcase as `Comment (2)`, and by pandas as `Comment.1`.
_LABELS = re.compile(r"(?i)(?:labels|stichwörter|étiquettes|etiquetas|categorias|etichette)(?: \(\d+\)|\.\d+)?")
_COMMENTS = re.compile(r"(?i)(?:[ck]omm?ent\w*)(?: \(\d+\)|\.\d+)?")
_COMMENT = re.compile(
    r"(?P<time>\d[^;\n]{5,40});(?P<author>[^;\n]{0,150});(?P<text>.*?)(?:;(?P<internal>true|false))?", re.DOTALL
)
_MENTION = re.compile(r"\[~[^\]\n]{1,150}\]")
_ATTACHED = re.compile(r"!([^!|\n]{1,200}\.\w{3,4})(?:\|[^!\n]{0,200})?!|\[\^([^\]\n]{1,200})\]")
_LAYOUT = re.compile(r"\{(?:color|panel|quote|noformat|code)(?::[^}\n]{0,100})?\}")
_BLOCKS = frozenset({"paragraph", "heading", "codeBlock", "hardBreak", "rule"})


def from_csv(row: JsonObject, left_out: list[str]) -> JsonObject:
    cells = [text_of(value) for name, value in row.items() if _COMMENTS.fullmatch(name)]
    # A comment that does not say who wrote it is kept, as a note.
    comments = [
        match.groupdict() if (match := _COMMENT.fullmatch(cell)) else {"text": cell, "internal": True}
        for cell in cells
        if cell
    ]
    found = {
        "request": _content(pick(row, f"{_DESCRIPTION}|{_SUMMARY}")),
        "all labels": [value for name, value in row.items() if _LABELS.fullmatch(name)],
    }
    return row | found | ({"all comments": [one | _content(one["text"]) for one in comments]} if cells else {})


def from_api(issue: JsonObject, left_out: list[str]) -> JsonObject:
    fields, comments = pick(issue, "fields"), pick(issue, "fields.comment.comments")
    # The request type is in a custom field, whose number differs from site to site.
    types = (pick(value, "requestType.name") for value in (fields.values() if type(fields) is dict else ()))
    return issue | {
        "request": _content(pick(issue, "fields.description|fields.summary")),
        "request type": next(filter(None, types), None),
        "all comments": [_comment(one) for one in comments if type(one) is dict] if type(comments) is list else [],
    }


def _comment(comment: JsonObject) -> JsonObject:
    properties = pick(comment, "properties")
    internal = type(properties) is list and any(pick(one, "value.internal") for one in properties)
    return comment | _content(comment.get("body")) | {"internal": internal}


def _content(body: Any) -> JsonObject:
    """A mention is a user name or an account id, and a picture a file name. Neither goes on."""
    text = "".join(_document_text(body)).strip() if type(body) is dict else text_of(body)
    attachments = [{"name": picture or file} for picture, file in _ATTACHED.findall(text)]
    return {
        "text": _MENTION.sub("(mention)", _LAYOUT.sub("", _ATTACHED.sub("", text))).strip(),
        "attachments": attachments,
    }


def _document_text(document: JsonObject) -> Iterator[str]:
    todo: list[Any] = [document]
    while todo:
        node = todo.pop()
        if type(node) is str:
            yield node
        elif type(node) is dict:
            node_type, children = text_of(node.get("type")), node.get("content")
            if node_type == "media":
                yield f"[^{text_of(pick(node, 'attrs.alt')) or 'file'}]"
            text = pick(node, "text|attrs.text|attrs.url")
            yield text if type(text) is str else ""
            todo.append("\n" if node_type in _BLOCKS else "")
            todo += reversed(children) if type(children) is list else []
