"""A policy: Markdown or text documents, read as clauses and versioned by what they say."""

import re
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Literal

from goldcase import files
from goldcase.errors import BadInput
from goldcase.schemas.documents import Strict

SUFFIXES = (".md", ".markdown", ".txt")

_NUMBERING = re.compile(
    r"^(?:§\s*|section\s+)?\d+(?:\.\d+)*[.)]\s+|^(?:§\s*|section\s+)\d+\s+|^\d+(?:\.\d+)+\s+", re.IGNORECASE
)
_PLAIN_HEADING = re.compile(r"(?m)(?:\A|(?<=\n\n))(?P<number>(?:\d+\.)+\d* +)?(?P<title>[^\W\d][^\n.:;,]{2,60}):?$")


class Clause(Strict):
    id: str
    heading: str
    text: str

    @cached_property
    def wording(self) -> str:
        """What the clause says, however it is wrapped or bulleted. Of its heading only the figures count."""
        unmarked = re.sub(r"(?m)^[ \t>]*(?:[-*+] +)?", "", self.text).replace("**", "")
        figures = re.findall(r"\d+", _NUMBERING.sub("", self.heading))
        return " ".join([*figures, *re.sub(r"(?<=\w-)\n|\]\(#[^)]*\)", "", unmarked).split()]).replace(" - ", " ")


class Policy(Strict):
    format: Literal[1] = 1
    clauses: list[Clause]

    @cached_property
    def version(self) -> str:
        return "p" + files.digest(sorted(filter(None, (clause.wording for clause in self.clauses))), 9)

    @cached_property
    def edition(self) -> str:
        """Also tells apart two layouts of one version, since a label cites clauses by their headings."""
        return f"{self.version}-{files.digest(sorted((clause.id, clause.wording) for clause in self.clauses), 6)}"

    @cached_property
    def by_id(self) -> dict[str, Clause]:
        return {clause.id: clause for clause in self.clauses}


def documents(path: Path) -> list[Path]:
    inside = path.rglob("*") if path.is_dir() else [path]
    return sorted(
        file for file in inside if file.suffix.lower() in SUFFIXES and file.is_file() and not file.name.startswith(".")
    )


def read(path: Path) -> Policy | None:
    per_document = {}
    for file in documents(path):
        try:
            per_document[file] = sections(file.read_text("utf-8-sig"), file)
        except UnicodeError:
            raise BadInput(f"{file} is not UTF-8. Save it as UTF-8.") from None
    in_documents = Counter(one_id for found in per_document.values() for one_id in {clause.id for clause in found})
    clauses, seen = [], Counter[str]()
    for file, found in per_document.items():
        for clause in found:
            one_id = f"{slug(file.stem)}/{clause.id}" if in_documents[clause.id] > 1 else clause.id
            seen[one_id] += 1
            clauses.append(
                Clause(
                    id=f"{one_id}-{seen[one_id]}" if seen[one_id] > 1 else one_id,
                    heading=clause.heading,
                    text=clause.text,
                )
            )
    return Policy(clauses=clauses) if clauses else None


def slug(heading: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", re.sub(r"['’]", "", heading.lower()))) or "section"


def sections(text: str, file: Path) -> list[Clause]:
    from markdown_it import MarkdownIt

    text = re.sub(r"\A---\n(?:\w+:.*\n)+---\n", "", text)
    if file.suffix.lower() == ".txt":
        text = _PLAIN_HEADING.sub(_as_markdown, text)
    tokens, lines = MarkdownIt("commonmark").disable("inline").parse(text), text.split("\n")
    headings = [
        (int(token.tag[1]), tokens[position + 1].content, token.map[0], token.map[1])
        for position, token in enumerate(tokens)
        if token.type == "heading_open" and token.map and token.level == 0
    ]
    title = file.stem
    if headings and headings[0][0] == 1 and all(level > 1 for level, *_ in headings[1:]):
        _, title, start, end = headings.pop(0)
        lines[start:end] = [""] * (end - start)
    ends = [start for _, _, start, _ in headings] + [len(lines)]
    opening = "\n".join(lines[: ends[0]]).strip()
    clauses = [Clause(id=slug(title), heading="", text=opening)] if opening else []
    path: list[tuple[int, str]] = []
    for (level, heading, _, start), end in zip(headings, ends[1:], strict=True):
        path = [*(step for step in path if step[0] < level), (level, slug(_NUMBERING.sub("", heading)))]
        clauses.append(
            Clause(id="/".join(name for _, name in path), heading=heading, text="\n".join(lines[start:end]).strip("\n"))
        )
    return clauses


def _as_markdown(line: re.Match[str]) -> str:
    """In plain text, a short line that is numbered or in capitals is a heading."""
    if not line["number"] and not line["title"].isupper():
        return line[0]
    depth = len(re.findall(r"\d+", line["number"] or "1"))
    return f"{'#' * min(6, depth + 1)} {line['title']}"
