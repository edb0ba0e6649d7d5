"""Telling source code and a program's output from prose."""

from functools import lru_cache

import regex

_MARK = regex.compile(r"[{}\\]|\w\(|\(\)|::|->|==|\w=|\w\[|\] ?\[|\w_\w|\s--?\p{L}|/\w+/|;$|^[\s>]*[$#] ")


def is_program_line(text: str, position: int) -> bool:
    start = max(text.rfind("\n", max(0, position - 200), position) + 1, position - 200, 0)
    return _is_program(text[start : position + 200].partition("\n")[0])


@lru_cache(maxsize=1024)
def _is_program(line: str) -> bool:
    marks = len(_MARK.findall(regex.sub(r"\S*(?:@|://)\S*|\[[A-Z_]+\d+[.\w]*\]", "", line)))
    return marks >= 2 and marks * 5 >= len(line.split())
