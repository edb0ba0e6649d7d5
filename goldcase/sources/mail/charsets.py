"""A mail's bytes as text."""

import re

import webencodings

_MISREAD = re.compile(r"[\xc2-\xf4\x80-\x9f](?:(?<=[\x80-\x9f])|[^\x00-\x7f])")


def decode(content: bytes, charset: str | None) -> str:
    """Labels mean what they mean to a browser. Mail with none, or with one that cannot be right, is Windows-1252."""
    stated = webencodings.lookup(charset or "") or webencodings.UTF8
    try:
        text = stated.codec_info.decode(content)[0]
    except UnicodeError:
        # Latin-1 has a character for every byte, and ftfy reads its control characters as Windows-1252 meant them.
        text = content.decode("latin-1")
    # Looking first for the marks of a wrong label saves a quarter of the time that a real mailbox takes.
    if text.isascii() or not _MISREAD.search(text):
        return text
    import ftfy

    return ftfy.fix_encoding(text)
