"""A mail's bytes as text."""

import re
from functools import lru_cache

import webencodings

# In UTF-8: a control character, and a letter that would open a UTF-8 sequence. Apart, each has a byte to search for.
_MISREAD = (re.compile(rb"\xc2[\x80-\x9f]"), re.compile(rb"\xc3[\x82-\xb4][\x80-\xff]"))
_PLAIN_STRETCH, _GAP = re.compile(r"(?<=[\0-\x7f]{4})([\0-\x7f]+)(?=[\0-\x7f]{4})"), "\x01"
_lookup = lru_cache(maxsize=100)(webencodings.lookup)


def decode(content: bytes, charset: str | None) -> str:
    """Labels mean what they mean to a browser. Mail with none, or with one that cannot be right, is Windows-1252."""
    stated = _lookup(charset or "") or webencodings.UTF8
    try:
        text = stated.codec_info.decode(content)[0]
    except UnicodeError:
        # Latin-1 has a character for every byte, and ftfy reads its control characters as Windows-1252 meant them.
        text = content.decode("latin-1")
    # Looking first for the marks of a wrong label saves a quarter of the time that a real mailbox takes.
    if text.isascii() or not (_MISREAD[0].search(encoded := text.encode()) or _MISREAD[1].search(encoded)):
        return text
    return _mended(text)


def _mended(text: str) -> str:
    """ftfy is slow, and looks only a few characters beyond those that are not ASCII, so it is spared the rest."""
    import ftfy

    pieces = _PLAIN_STRETCH.split(text)
    mended = ftfy.fix_encoding(_GAP.join(pieces[::2])).split(_GAP)
    if len(mended) != len(pieces[::2]):
        return ftfy.fix_encoding(text)
    pieces[::2] = mended
    return "".join(pieces)
