"""A language model behind an OpenAI-compatible endpoint, as the settings `model.url` and `model.name` give it."""

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any

import orjson

from goldcase.errors import BadInput, CheckFailed, NetworkFailed
from goldcase.schemas.settings import Model

if TYPE_CHECKING:
    from openai import OpenAI

SECONDS = 60


class Chat:
    def __init__(self, settings: Model) -> None:
        self._settings, self.name = settings, settings.name or ""

    @cached_property
    def _client(self) -> "OpenAI":
        from openai import OpenAI

        # Without a key of its own, the client would send OPENAI_API_KEY to whatever the URL is.
        key = os.environ.get(self._settings.key_env) or "none"
        return OpenAI(base_url=self._settings.url, api_key=key, timeout=SECONDS, max_retries=1)

    def ask_for_json(self, instructions: str, text: str) -> dict[str, Any]:
        """The errors say nothing of what the endpoint said, which may quote the request."""
        import openai

        try:
            completion = self._client.chat.completions.create(
                model=self.name,
                messages=[{"role": "system", "content": instructions}, {"role": "user", "content": text}],
            )
        except openai.APIConnectionError:
            raise NetworkFailed("The model at `model.url` does not answer.") from None
        except openai.APIStatusError as error:
            refusal = CheckFailed if error.status_code in (400, 413) else BadInput
            raise refusal(
                f"The model at `model.url` answered HTTP {error.status_code}. Check `model.name`, and the key in "
                f"{self._settings.key_env}."
            ) from None
        try:
            # Not every endpoint has a JSON mode, and models like to put a code fence around their answer.
            content = completion.choices[0].message.content or ""
            return dict(orjson.loads(content[content.index("{") : content.rindex("}") + 1]))
        except (AttributeError, IndexError, TypeError, ValueError):
            raise CheckFailed("The model's answer was not JSON.") from None
