"""Zendesk's incremental exports: the tickets that changed, with their comments and authors.

https://developer.zendesk.com/api-reference/ticketing/ticket-management/incremental_exports/
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, time

import orjson

from goldcase import progress
from goldcase.errors import BadInput
from goldcase.parallel import batched
from goldcase.schemas.settings import Zendesk
from goldcase.schemas.ticket import JsonObject
from goldcase.sources.cells import pick
from goldcase.sources.helpdesks.zendesk import CHAT_CHANNELS
from goldcase.sources.zendesk_http import Client, Forbidden, refused_token
from goldcase.sources.zendesk_position import Position

WORTH_A_BULK_PULL = 20
# Without this, Zendesk leaves out the tickets that its AI agents handled.
_EVERY_TICKET = {"support_type_scope": "all"}


def pages(settings: Zendesk, position: Position) -> Iterator[tuple[list[JsonObject], list[int], Position]]:
    """Each page of changed tickets, the ids of those that may not be read, and the position that resumes after it."""
    start, in_full = (
        int(datetime.combine(day, time(), UTC).timestamp()) for day in (position.since, position.in_full_since)
    )
    newest = position.caught_up or in_full
    with closing(Client(settings)) as client, closing(_BulkComments(client, newest)) as bulk:
        while True:
            place = {"cursor": position.cursor} if position.cursor else {"start_time": start}
            try:
                page = client.get("/api/v2/incremental/tickets/cursor.json", place | _EVERY_TICKET)
            except Forbidden:
                raise refused_token() from None
            if page is None or "tickets" not in page:
                raise BadInput(f"{settings.url} has no incremental ticket export. Check `zendesk.url`.")
            # An older ticket matters only if it was deleted, since a case may have been made from it.
            wanted = [
                one for one in page["tickets"] if _time(one, "created_at") >= start or one.get("status") == "deleted"
            ]
            newest = max([newest, *(_time(one, "updated_at") for one in page["tickets"])])
            is_last = page.get("end_of_stream") or page.get("after_cursor") in (None, position.cursor)
            position = replace(
                position,
                cursor=page.get("after_cursor") or position.cursor,
                caught_up=newest if is_last else position.caught_up,
            )
            older = [one | {"listed_only": True} for one in wanted if _time(one, "created_at") < in_full]
            complete, refused = _completed(client, [one for one in wanted if _time(one, "created_at") >= in_full], bulk)
            yield older + complete, refused, position
            if is_last:
                return


def _time(ticket: JsonObject, name: str) -> int:
    return int(datetime.fromisoformat(ticket.get(name) or ticket["created_at"]).timestamp())


class _BulkComments:
    """The comments made since `start`, a thousand events to a request, where a ticket's own take a request each.

    They wait for their tickets in a temporary database, which SQLite deletes even if the process is killed.
    """

    def __init__(self, client: Client, start: int) -> None:
        self._client, self._start, self._end = client, start, 0
        self._is_pulled = False
        self._changed_later: set[int] = set()
        self._store = sqlite3.connect("")
        self._store.execute("create table comments (ticket, id, comment, primary key (ticket, id)) without rowid")

    def close(self) -> None:
        self._store.close()

    def pull_if_worth_it(self, tickets: list[JsonObject]) -> None:
        if self._is_pulled or sum(_time(one, "created_at") >= self._start for one in tickets) < WORTH_A_BULK_PULL:
            return
        self._is_pulled, moment = True, self._start
        while True:
            try:
                page = self._client.get(
                    "/api/v2/incremental/ticket_events.json",
                    {"start_time": moment, "include": "comment_events"} | _EVERY_TICKET,
                )
            except Forbidden:
                return
            if not page or "ticket_events" not in page:
                return
            for event in page["ticket_events"]:
                self._keep(event)
            self._end = page.get("end_time") or moment
            if page.get("end_of_stream") or self._end <= moment:
                # Short of the end, the last second's events may go on in a page that was not read.
                self._end -= 0 if page.get("end_of_stream") else 1
                return
            moment, self._end = self._end, self._end - 1

    def _keep(self, event: JsonObject) -> None:
        for child in event.get("child_events") or ():
            event_type = str(child.get("event_type") or child.get("type"))
            if event_type in ("Comment", "VoiceComment"):
                comment = {"created_at": event.get("created_at"), "author_id": event.get("updater_id")} | child
                comment.pop("metadata", None)
                row = event["ticket_id"], child.get("id") or event["id"], orjson.dumps(comment)
                self._store.execute("insert or replace into comments values (?, ?, ?)", row)
            elif "Privacy" in event_type or "Redaction" in event_type:
                self._changed_later.add(event["ticket_id"])

    def of(self, ticket: JsonObject) -> list[JsonObject]:
        """Empty unless all of the ticket's history lies within what was pulled."""
        is_within = self._start <= _time(ticket, "created_at") and _time(ticket, "updated_at") <= self._end
        if not is_within or ticket["id"] in self._changed_later:
            return []
        rows = self._store.execute("select comment from comments where ticket = ? order by id", [ticket["id"]])
        return [orjson.loads(comment) for (comment,) in rows]


def _completed(client: Client, tickets: list[JsonObject], bulk: _BulkComments) -> tuple[list[JsonObject], list[int]]:
    bulk.pull_if_worth_it([ticket for ticket in tickets if not _is_messaging(ticket)])
    complete, refused = list[JsonObject](), list[int]()
    for ticket in progress.track(tickets, "Pulling from Zendesk", len(tickets)):
        try:
            complete.append({"comments": []} | ticket | _conversation(client, ticket, bulk))
        except Forbidden:
            refused.append(ticket["id"])
    _add_authors(client, complete)
    return complete, refused


def _is_messaging(ticket: JsonObject) -> bool:
    """A chat's turns are not comments, and only the conversation log has them one by one."""
    return ticket.get("support_type") == "ai_agent" or pick(ticket, "via.channel") in CHAT_CHANNELS - {"chat"}


def _conversation(client: Client, ticket: JsonObject, bulk: _BulkComments) -> JsonObject:
    if ticket.get("status") == "deleted":
        return {}
    path = f"/api/v2/tickets/{int(ticket['id'])}"
    if _is_messaging(ticket) and (log := _every(client, f"{path}/conversation_log", "events")):
        return {"conversation_log": log}
    comments = bulk.of(ticket) or _every(client, f"{path}/comments.json", "comments")
    return {"status": "deleted"} if comments is None else {"comments": comments}


def _every(client: Client, path: str, name: str) -> list[JsonObject] | None:
    found, position = list[JsonObject](), {"page[size]": 100}
    while (page := client.get(path, position)) is not None:
        found += page.get(name, [])
        if not pick(page, "meta.has_more"):
            return found
        position = position | {"page[after]": page["meta"]["after_cursor"]}
    return None


def _add_authors(client: Client, tickets: list[JsonObject]) -> None:
    people = [{one.get("requester_id"), *(comment.get("author_id") for comment in one["comments"])} for one in tickets]
    users: dict[int | None, JsonObject] = {}
    for batch in batched(sorted({one for ids in people for one in ids if isinstance(one, int) and one > 0}), 100):
        try:
            reply = client.get("/api/v2/users/show_many.json", {"ids": ",".join(map(str, batch))}) or {}
        except Forbidden:
            raise refused_token() from None
        users |= {user["id"]: user for user in reply.get("users", [])}
    for ticket, ids in zip(tickets, people, strict=True):
        ticket["users"] = [users[person] for person in ids if person in users]
        ticket["requester"] = users.get(ticket.get("requester_id"))
