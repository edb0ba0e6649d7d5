"""A language model behind an OpenAI-compatible endpoint, as the settings `model.url` and `model.name` give it."""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson

from goldcase.errors import BadInput, CheckFailed, NetworkFailed
from goldcase.schemas.settings import Model

if TYPE_CHECKING:
    from openai import OpenAI


class Completion(NamedTuple):
    content: str
    model: str
    """As the endpoint names it."""
    input_tokens: int
    output_tokens: int


class Chat:
    """The errors say nothing of what the endpoint said, which may quote the request."""

    def __init__(self, settings: Model, *, seconds: float = 60, retries: int = 1) -> None:
        self._settings, self.name, self._seconds, self._retries = settings, settings.name or "", seconds, retries

    @cached_property
    def _client(self) -> "OpenAI":
        from openai import DefaultHttpxClient, OpenAI

        return OpenAI(
            base_url=self._settings.url,
            # Without a key of its own, the client would send OPENAI_API_KEY to whatever the URL is.
            api_key=os.environ.get(self._settings.key_env) or "none",
            timeout=self._seconds,
            max_retries=self._retries,
            http_client=DefaultHttpxClient(follow_redirects=False),  # cases go only where the settings say
        )

    def ask(self, instructions: str, text: str, options: Mapping[str, Any] = {}) -> Completion:
        """The client waits as long as `Retry-After` says before it tries again.

        NetworkFailed may pass, CheckFailed is about this one request, and BadInput holds for every request."""
        import openai

        try:
            completion = self._client.chat.completions.create(
                model=self.name,
                messages=[{"role": "system", "content": instructions}, {"role": "user", "content": text}],
                extra_body=options,
            )
            usage = [getattr(completion.usage, name, 0) or 0 for name in ("prompt_tokens", "completion_tokens")]
            content = completion.choices[0].message.content or ""
            return Completion(content.strip(), str(completion.model or self.name)[:200], *map(int, usage))
        except openai.APITimeoutError:
            raise NetworkFailed(f"The model at `model.url` does not answer within {self._seconds:g} s.") from None
        except openai.APIConnectionError:
            raise NetworkFailed("The model at `model.url` does not answer.") from None
        except openai.APIStatusError as error:
            answered = f"The model at `model.url` answered HTTP {error.status_code}."
            if error.status_code in (408, 409, 429) or error.status_code >= 500:
                raise NetworkFailed(answered) from None
            if error.status_code in (400, 413, 422):
                raise CheckFailed(f"{answered} The case may be too long for it, or an option unknown.") from None
            raise BadInput(
                f"{answered} Check `model.url`, which usually ends in /v1, `model.name`, and the key in "
                f"{self._settings.key_env}."
            ) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise CheckFailed("The answer from `model.url` was not a chat completion.") from None

    def ask_for_json(self, instructions: str, text: str) -> dict[str, Any]:
        content = self.ask(instructions, text).content
        try:
            # Not every endpoint has a JSON mode, and models like to put a code fence around their answer.
            return dict(orjson.loads(content[content.index("{") : content.rindex("}") + 1]))
        except (TypeError, ValueError):
            raise CheckFailed("The model's answer was not JSON.") from None
