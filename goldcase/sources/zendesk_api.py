"""Zendesk's incremental ticket export, with OAuth."""

import os
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

import httpx

from goldcase import progress
from goldcase.errors import BadInput, GoldcaseError
from goldcase.parallel import batched
from goldcase.schemas.settings import Zendesk
from goldcase.schemas.ticket import JsonObject

ATTEMPTS = 8
LONGEST_WAIT = 900
DEFAULT_WAIT = 10
DEFAULT_HISTORY = timedelta(days=400)


class Client:
    def __init__(self, settings: Zendesk) -> None:
        url = urlsplit(settings.url)
        if url.scheme != "https" and not (url.scheme == "http" and url.hostname in ("localhost", "127.0.0.1", "::1")):
            raise BadInput("`zendesk.url` must start with https://, as in https://yourshop.zendesk.com.")
        self._settings = settings
        self._http = httpx.Client(base_url=f"{url.scheme}://{url.netloc}", timeout=120)
        self._token = os.environ.get(settings.token_env) or self._new_token()

    def pages(self, cursor: str | None) -> Iterator[tuple[list[JsonObject], str | None]]:
        """Each page of changed tickets, with their comments and authors, and the cursor that resumes after it."""
        since = self._settings.since or date.today() - DEFAULT_HISTORY
        start = int(datetime(since.year, since.month, since.day, tzinfo=UTC).timestamp())
        with closing(self._http):
            while True:
                position = {"cursor": cursor} if cursor else {"start_time": start}
                page = self._get("/api/v2/incremental/tickets/cursor.json", position)
                if page is None or "tickets" not in page:
                    raise BadInput(f"{self._settings.url} has no incremental ticket export. Check `zendesk.url`.")
                moved = page.get("after_cursor") not in (None, cursor)
                cursor = page.get("after_cursor") or cursor
                yield self._complete(page["tickets"]), cursor
                if page.get("end_of_stream") or not moved:
                    return

    def _complete(self, tickets: list[JsonObject]) -> list[JsonObject]:
        for ticket in progress.track(tickets, "Pulling from Zendesk", len(tickets)):
            comments = None if ticket.get("status") == "deleted" else self._comments(ticket["id"])
            ticket.update({"status": "deleted", "comments": []} if comments is None else {"comments": comments})
        people = [
            {ticket.get("requester_id"), *(comment.get("author_id") for comment in ticket["comments"])}
            for ticket in tickets
        ]
        wanted = sorted({person for ids in people for person in ids if isinstance(person, int) and person > 0})
        users: dict[int | None, JsonObject] = {}
        for batch in batched(wanted, 100):
            reply = self._get("/api/v2/users/show_many.json", {"ids": ",".join(map(str, batch))}) or {}
            users |= {user["id"]: user for user in reply.get("users", [])}
        for ticket, ids in zip(tickets, people, strict=True):
            ticket["users"] = [users[person] for person in ids if person in users]
            ticket["requester"] = users.get(ticket.get("requester_id"))
        return tickets

    def _comments(self, ticket_id: int) -> list[JsonObject] | None:
        comments, position = [], {"page[size]": 100}
        while (page := self._get(f"/api/v2/tickets/{int(ticket_id)}/comments.json", position)) is not None:
            comments += page["comments"]
            if not page.get("meta", {}).get("has_more"):
                return comments
            position = {**position, "page[after]": page["meta"]["after_cursor"]}
        return None

    def _get(self, path: str, parameters: JsonObject) -> Any:
        """The reply, or None for 404. An expired token is renewed once."""
        for renewed in (False, True):
            response = self._send("GET", path, params=parameters, headers={"Authorization": f"Bearer {self._token}"})
            if response.status_code != 401 or renewed:
                break
            self._token = self._new_token()
        if response.status_code in (401, 403):
            raise BadInput("Zendesk refused the token. It needs the `read` scope and must belong to an admin.")
        if response.status_code == 404:
            return None
        if response.status_code != 200:
            raise GoldcaseError(
                f"Zendesk answered {response.status_code}. Run the command again; it resumes where it stopped."
            )
        return response.json()

    def _new_token(self) -> str:
        names = self._settings.client_id_env, self._settings.client_secret_env
        if not all(os.environ.get(name) for name in names):
            raise BadInput(
                f"Zendesk needs an OAuth client in {names[0]} and {names[1]}, or an unexpired token in "
                f"{self._settings.token_env}."
            )
        client_id, secret = (os.environ[name] for name in names)
        grant = {"grant_type": "client_credentials", "client_id": client_id, "client_secret": secret, "scope": "read"}
        response = self._send("POST", "/oauth/tokens", json=grant)
        if not response.is_success:
            raise BadInput(
                f"Zendesk refused the OAuth client ({response.status_code}). Check {names[0]} and {names[1]}, and "
                "that the client is confidential."
            )
        return str(response.json()["access_token"])

    def _send(self, method: str, path: str, **details: Any) -> httpx.Response:
        for attempt in range(ATTEMPTS):
            try:
                response = self._http.request(method, path, **details)
            except httpx.TransportError:
                if attempt >= 2:
                    break
                time.sleep(attempt + 1)
                continue
            if response.status_code not in (429, 502, 503, 504):
                return response
            asked = response.headers.get("Retry-After", "")
            wait = min(LONGEST_WAIT, int(asked) if asked.isdigit() else DEFAULT_WAIT)
            progress.notice(f"Zendesk is busy ({response.status_code}); waiting {wait} s.")
            time.sleep(wait)
        raise GoldcaseError(
            f"{self._settings.url} is not answering. Run the command again; it resumes where it stopped."
        )
