"""Requests to Zendesk: OAuth, rate limits and retries."""

import os
from typing import Any
from urllib.parse import urlsplit

import httpx
import tenacity

from goldcase import progress
from goldcase.errors import BadInput, GoldcaseError, NetworkFailed
from goldcase.schemas.settings import Zendesk
from goldcase.schemas.ticket import JsonObject

ATTEMPTS, ATTEMPTS_TO_CONNECT = 8, 3
LONGEST_WAIT = 900
WAIT_WHEN_LIMITED = 10


class Forbidden(Exception):
    pass


class Client:
    def __init__(self, settings: Zendesk) -> None:
        url = urlsplit(settings.url)
        if url.scheme != "https" and not (url.scheme == "http" and url.hostname in ("localhost", "127.0.0.1", "::1")):
            raise BadInput("`zendesk.url` must start with https://, as in https://yourshop.zendesk.com.")
        self._settings = settings
        self._http = httpx.Client(base_url=f"{url.scheme}://{url.netloc}", timeout=120)
        self._token = os.environ.get(settings.token_env) or self._new_token()

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, parameters: JsonObject) -> JsonObject | None:
        """The reply, or None for 404. An expired token is renewed once."""
        for renewed in (False, True):
            response = self._send("GET", path, params=parameters, headers={"Authorization": f"Bearer {self._token}"})
            if response.status_code != 401 or renewed:
                break
            self._token = self._new_token()
        if response.status_code == 401:
            raise refused_token()
        if response.status_code == 403:
            raise Forbidden
        if response.status_code == 404:
            return None
        if response.status_code != 200:
            raise GoldcaseError(f"Zendesk answered {response.status_code}. {_RESUMES}")
        return dict(response.json())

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
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(httpx.TransportError)
            | tenacity.retry_if_result(lambda response: response.status_code == 429 or response.is_server_error),
            stop=lambda state: state.attempt_number >= (ATTEMPTS if _response(state) else ATTEMPTS_TO_CONNECT),
            wait=_seconds_to_wait,
            before_sleep=lambda state: progress.notice(f"Zendesk is busy; waiting {state.upcoming_sleep:.0f} s."),
        )
        try:
            return retrying(self._http.request, method, path, **details)
        except tenacity.RetryError:
            raise NetworkFailed(f"{self._settings.url} is not answering. {_RESUMES}") from None


_RESUMES = "Run the command again; it resumes where it stopped."


def refused_token() -> BadInput:
    return BadInput("Zendesk refused the token. It needs the `read` scope and must belong to an admin.")


def _response(state: tenacity.RetryCallState) -> httpx.Response | None:
    return state.outcome.result() if state.outcome and not state.outcome.failed else None


def _seconds_to_wait(state: tenacity.RetryCallState) -> float:
    response = _response(state)
    if response and (asked := response.headers.get("Retry-After", "")).isdecimal():
        return min(LONGEST_WAIT, int(asked))
    return WAIT_WHEN_LIMITED if response and response.status_code == 429 else 2.0 ** (state.attempt_number - 1)
