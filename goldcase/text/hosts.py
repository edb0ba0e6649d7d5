"""Host names, split by the copy of the Public Suffix List that tldextract ships."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tldextract import TLDExtract

IN_LINK = r"(?:://(?:www\.)?|\bwww\.)([a-z0-9-]+(?:\.[a-z0-9-]+)+)"
"""For lower-case text, in Python and in polars."""


class Host(NamedTuple):
    labels: list[str]
    """What stands before the suffix: the part that the owner chose."""
    suffix: str
    is_listed: bool
    """Whether the suffix is a real one. If not, it is the last label."""
    is_rented: bool
    """Whether the suffix belongs to a service that hands out names, as blog hosts and dynamic DNS do."""


@lru_cache(maxsize=10_000)
def split(host: str) -> Host:
    parts = _splitter()(host)
    if not parts.suffix:
        *labels, last = host.split(".")
        return Host(labels, last, is_listed=False, is_rented=False)
    labels = [label for label in (*parts.subdomain.split("."), parts.domain) if label]
    return Host(labels, parts.suffix, is_listed=True, is_rented=parts.is_private and bool(labels))


@cache
def _splitter() -> "TLDExtract":
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
