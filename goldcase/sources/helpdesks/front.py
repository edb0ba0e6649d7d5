"""A Front message names its conversation only in a link."""

from goldcase.schemas.ticket import JsonObject
from goldcase.sources.cells import pick, text_of


def prepare(message: JsonObject, left_out: list[str]) -> JsonObject:
    return message | {"conversation": text_of(pick(message, "_links.related.conversation")).rpartition("/")[2]}
