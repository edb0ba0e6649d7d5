"""The votes that were paid for already. Each case has a file of its own, which erasure deletes."""

import threading
from contextlib import suppress
from typing import Literal

import orjson
from pydantic import BaseModel, ValidationError

from goldcase import files
from goldcase.versioning.workspace import Workspace


class Vote(BaseModel):
    format: Literal[1] = 1
    request: str
    """A fingerprint of all that was sent."""
    model: str
    met: bool
    reason: str


class Votes:
    """Those of the model that last answered to the configured name, since a name can be moved to another model."""

    def __init__(self, workspace: Workspace) -> None:
        self._folder, self._turn = workspace.judged, threading.Lock()
        settings = workspace.settings.model
        self._model_file = self._folder / f"model-{files.digest([settings.url, settings.name])}.json"
        self.model = orjson.loads(self._model_file.read_bytes())["model"] if self._model_file.exists() else None
        self._by_case: dict[str, list[Vote]] = {}

    def on(self, case_id: str, request: str) -> list[Vote]:
        with self._turn:
            return [vote for vote in self._of(case_id) if (vote.request, vote.model) == (request, self.model)]

    def add(self, case_id: str, vote: Vote) -> None:
        with self._turn:
            if vote.model != self.model:
                files.write(self._model_file, orjson.dumps({"format": 1, "model": vote.model}))
                self.model = vote.model
            self._of(case_id).append(vote)
            # The line break comes first, so that a line which a kill cut short spoils no other.
            with (self._folder / f"{case_id}.jsonl").open("a", encoding="utf-8") as file:
                file.write(f"\n{vote.model_dump_json()}")

    def _of(self, case_id: str) -> list[Vote]:
        if case_id not in self._by_case:
            path, self._by_case[case_id] = self._folder / f"{case_id}.jsonl", []
            for line in path.read_bytes().splitlines() if path.exists() else ():
                with suppress(ValidationError):
                    self._by_case[case_id].append(Vote.model_validate_json(line))
        return self._by_case[case_id]
