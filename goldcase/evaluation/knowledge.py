"""A version's knowledge base: its passages, and a BM25 search of them."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from goldcase import files
from goldcase.policy import clauses
from goldcase.schemas.tools import Rulebook, Tool
from goldcase.text.html import html_to_text
from goldcase.versioning.articles import SUFFIXES

PASSAGE_CHARS = 1500
RESULTS, MOST_RESULTS = 5, 20


@dataclass(frozen=True)
class Passage:
    id: str
    """The document's path without its suffix, then `#` and the heading."""
    title: str
    text: str


class KnowledgeBase:
    def __init__(self, book: Rulebook) -> None:
        self._articles, self._turn = book.articles, threading.Lock()
        self.tool = Tool(
            name=book.knowledge.tool,
            description="Search the knowledge base. Gives the best passages, each with an id to cite.",
            parameters={
                "type": "object",
                "properties": {"query": {"type": "string"}, "limit": {"type": "integer", "minimum": 1}},
                "required": ["query"],
            },
            writes=False,
        )

    def __bool__(self) -> bool:
        return bool(self._articles)

    @cached_property
    def passages(self) -> list[Passage]:
        found = []
        for name, text in self._articles.items():
            path = PurePosixPath(name)
            for section in clauses.sections(html_to_text(text) if "htm" in path.suffix else text, Path(name)):
                place = f"{path.with_suffix('')}#{section.id}" if section.heading else str(path.with_suffix(""))
                title = section.heading or section.id.replace("-", " ")
                found += [Passage(place, title, piece) for piece in _pieces(section.text)]
        return found

    def named(self, sources: list[str]) -> list[Passage]:
        """The passages of these ids or documents."""
        wanted = set(map(source_id, sources))
        return [one for one in self.passages if wanted & {one.id.lower(), one.id.partition("#")[0].lower()}]

    def search(self, args: dict[str, Any]) -> list[dict[str, str]]:
        """A declared tool may call its query anything, so every text argument counts."""
        query = args.get("query") or " ".join(value for value in args.values() if isinstance(value, str))
        limit = args["limit"] if isinstance(args.get("limit"), int) else RESULTS
        with self._turn:  # a stemmer serves one thread
            if not self.passages or not (words := self._words([str(query)])[0]):
                return []
            scores = self._index.get_scores(words)
        best = (-scores).argsort(kind="stable")[: min(limit, MOST_RESULTS)]
        return [dict(vars(self.passages[at])) for at in best if scores[at] > 0]

    def write_to(self, folder: Path) -> None:
        for name, text in self._articles.items():
            files.write(folder / name, text)

    @cached_property
    def _index(self) -> Any:
        import bm25s

        index = bm25s.BM25()
        index.index(self._words([f"{one.id} {one.title} {one.text}" for one in self.passages]), show_progress=False)
        return index

    def _words(self, texts: list[str]) -> list[list[str]]:
        import bm25s
        import Stemmer

        return bm25s.tokenize(texts, stemmer=Stemmer.Stemmer("english"), return_ids=False, show_progress=False)


def is_among(source: str, others: Iterable[str]) -> bool:
    """A document is there if any of its passages is."""
    wanted = source_id(source)
    return any(wanted in (other, other.partition("#")[0]) for other in map(source_id, others))


def source_id(source: str) -> str:
    """`Returns.md#window` is `returns#window`."""
    document, mark, heading = source.strip().lower().partition("#")
    return f"{document.rpartition('.')[0] if document.endswith(SUFFIXES) else document}{mark}{heading}"


def _pieces(text: str) -> list[str]:
    pieces: list[str] = []
    for paragraph in filter(str.strip, text.split("\n\n")):
        if pieces and len(pieces[-1]) + len(paragraph) < PASSAGE_CHARS:
            pieces[-1] += f"\n\n{paragraph}"
        else:
            pieces.append(paragraph)
    return pieces
