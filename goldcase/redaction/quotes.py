"""Finding the lines that a thread quotes from itself. They are most of a long thread, and are read only once."""

from typing import NamedTuple

import regex

SHORTEST_LINE = 30
"""A shorter line may be another answer to another question, unless it follows a quoted one."""
SEARCHED = 200_000

_LINE = regex.compile(r"[ \t>]*+(?P<words>[^\n]*?)[ \t]*(?:\n|\Z)")


class Stretch(NamedTuple):
    """A stretch of a string, and where the document has its text."""

    in_string: int
    in_document: int
    length: int


def without_repeats(string: str, earlier: str) -> tuple[str, list[Stretch]]:
    """What to add to the document's `earlier` text for a message, and where each stretch of the message is then."""
    stretches: list[Stretch] = []
    added, fresh_from, follows_a_repeat = "", 0, False
    for line in _LINE.finditer(string) if earlier else ():
        if not line["words"]:
            continue
        may_repeat = follows_a_repeat or len(line["words"]) >= SHORTEST_LINE
        place = (
            _find_whole(line["words"], earlier, stretches[-1].in_document if follows_a_repeat else None)
            if may_repeat
            else -1
        )
        follows_a_repeat = place >= 0
        if follows_a_repeat:
            if (fresh := string[fresh_from : line.start()]).strip(" \t\n>"):
                stretches.append(Stretch(fresh_from, len(earlier) + len(added), len(fresh)))
                added += fresh + "\n"
            stretches.append(Stretch(line.start("words"), place, len(line["words"])))
            fresh_from = line.end()
    stretches.append(Stretch(fresh_from, len(earlier) + len(added), len(string) - fresh_from))
    return added + string[fresh_from:], stretches


def _find_whole(words: str, text: str, near: int | None) -> int:
    """A quote may be wrapped anew, so a line can be any run of whole words. A short one must follow the last."""
    if len(words) < SHORTEST_LINE and near is not None:
        place = text.find(words, near + 1, near + 400)
    else:
        place = text.find(words, max(0, len(text) - SEARCHED))
    is_whole = not (text[max(0, place - 1) : place] + text[place + len(words) : place + len(words) + 1]).strip(" \t\n>")
    return place if place >= 0 and is_whole else -1
