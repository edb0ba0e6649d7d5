"""Finding the records in a JSON document: a list, a page of an API, or a table as pandas writes it."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from goldcase.schemas.ticket import JsonObject
from goldcase.sources.cells import id_of
from goldcase.sources.json_stream import Stream

FEW_USERS = 50

_LISTS = "tickets records results conversations data items rows result _results issues values".split()


def records_in(document: Any) -> list[Any]:
    if isinstance(document, list):
        return document
    if not isinstance(document, dict) or type(document.get("id")) in (str, int):
        return [document]
    if table := _from_pandas(document):
        return table
    if not (path := path_to_records(document)):
        return [document]
    return list(with_users((document[path[0]] if path[1:] else document)[path[-1]], document))


def path_to_records(document: JsonObject) -> list[str]:
    """In a page such as `{"tickets": [...], "users": [...]}`. Empty if the document is no page."""
    if "id" in document or "messages" in document:
        return []
    is_embedded = isinstance(document.get("_embedded"), dict)
    inner = document["_embedded"] if is_embedded else document
    for name in _LISTS:
        records = inner.get(name)
        if isinstance(records, list) and all(
            isinstance(item, dict) and not {"value", "content"} & item.keys() for item in records[:1]
        ):
            return ["_embedded", name] if is_embedded else [name]
    return []


def with_users(records: Iterable[Any], page: JsonObject) -> Iterable[Any]:
    """Of many users, a record gets those whose ids it holds. With all of them, time would grow with the square."""
    if "users" not in page:
        return records
    users = page["users"]
    are_many = type(users) is list and len(users) > FEW_USERS
    by_id = {id_of(one["id"]): one for one in users if type(one) is dict and "id" in one} if are_many else {}

    def own(record: JsonObject) -> Any:
        return [by_id[one] for one in dict.fromkeys(_ids_in(record)) if one in by_id] if are_many else users

    return ({"users": own(record), **record} if type(record) is dict else record for record in records)


def _ids_in(record: JsonObject) -> Iterator[str]:
    todo: list[Any] = [record]
    while todo:
        value = todo.pop()
        if type(value) in (dict, list):
            todo += value.values() if type(value) is dict else value
        elif type(value) in (int, float) or (type(value) is str and len(value) < 200):
            yield id_of(value)


def outline(stream: Stream, parse: Callable[[str], Any], *, is_embedded: bool = False) -> JsonObject:
    """The object that comes next, with only the first item of each list but `users`."""
    found: JsonObject = {}
    for name in stream.names():
        if stream.peek() == "[":
            found[name] = [parse(item) for number, item in enumerate(stream.items()) if not number or name == "users"]
        elif name == "_embedded" and stream.peek() == "{" and not is_embedded:
            found[name] = outline(stream, parse, is_embedded=True)
        else:
            found[name] = parse(stream.value())
    return found


def items_at(stream: Stream, path: list[str]) -> Iterator[str]:
    if not path:
        yield from stream.items()
        return
    for name in stream.names():
        if name == path[0]:
            yield from items_at(stream, path[1:])
        elif stream.peek() == "[":
            for _ in stream.items():
                pass
        else:
            stream.value()


def _from_pandas(document: JsonObject) -> list[JsonObject]:
    """The records in what `to_json` writes by default, and with `orient` as "split" or "index"."""
    if document.keys() == {"columns", "index", "data"} and all(type(row) is list for row in document["data"] or [0]):
        return [dict(zip(map(str, document["columns"]), row, strict=False)) for row in document["data"]]
    if document and all(name.isdecimal() and type(row) is dict for name, row in document.items()):
        return list(document.values())
    first = next(iter(document.values()), None)
    if type(first) is not dict or not all(map(str.isdecimal, first)):
        return []
    is_table = all(type(column) is dict and column.keys() == first.keys() for column in document.values())
    return [{name: column[row] for name, column in document.items()} for row in first] if is_table else []
