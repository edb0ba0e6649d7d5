"""What a team's own settings say to keep and to remove."""

from collections.abc import Iterable

import regex

from goldcase.redaction.passage import Passage, Span
from goldcase.redaction.vocabulary import FREE_MAIL, MAILBOX
from goldcase.schemas.settings import Company, Redaction
from goldcase.schemas.tokens import TOKEN

_ADDRESS = regex.compile(r"(?<![\w.+-])(?P<local>[\w.+-]{1,64}+)(?:@| at )(?P<host>(?:[\w-]{1,63}\.){1,8}\p{L}{2,24})")


def phrases(words: Iterable[str]) -> regex.Pattern[str] | None:
    """A pattern for any of the phrases as whole words, in any letter case and however they are wrapped."""
    ordered = sorted({word.strip() for word in words if word.strip()}, key=lambda word: (-len(word), word))
    choices = "|".join(r"[\s>]{1,20}".join(map(regex.escape, word.split())) for word in ordered)
    return regex.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_])", regex.IGNORECASE) if ordered else None


class HouseRules:
    def __init__(self, settings: Redaction, company: Company) -> None:
        self.company, self.languages = company, {"en", *settings.languages}
        self._patterns = {kind.upper(): regex.compile(pattern) for kind, pattern in settings.patterns.items()}
        self._remove = phrases(settings.remove)
        self._keep = phrases([*settings.keep, *company.addresses])
        self._names = phrases(company.names)

    def shield_tokens(self, passage: Passage) -> None:
        for match in TOKEN.finditer(passage.text) if "[" in passage.text else ():
            passage.keep(*match.span())

    def claim_removals(self, passage: Passage) -> None:
        for kind, pattern in self._patterns.items():
            for match in pattern.finditer(passage.text):
                passage.claim(Span(*match.span(pattern.groupindex.get("value", 0)), kind, "your pattern", 1))
        for match in self._remove.finditer(passage.text) if self._remove else ():
            if not _inside_address(passage, match):
                passage.claim(Span(*match.span(), "REMOVED", "your list", 1))

    def shield_own(self, passage: Passage) -> None:
        """Keep the listed phrases and the company's shared mailboxes. Its staff's own addresses are personal."""
        for match in self._keep.finditer(passage.text) if self._keep else ():
            if "@" in match[0] or not _inside_address(passage, match):
                passage.keep(*match.span())
        for match in _ADDRESS.finditer(passage.text) if self.company.domains else ():
            parts = regex.split(r"[._-]", match["local"].lower())
            if (
                self.company.owns(match["host"])
                and "+" not in match["local"]
                and MAILBOX.intersection(parts)
                and not regex.search(r"\d{3}", match["local"])
            ):
                passage.keep(*match.span())

    def shield_names(self, passage: Passage) -> None:
        for match in self._names.finditer(passage.text) if self._names else ():
            passage.keep(*match.span())

    def outside_hosts(self, texts: Iterable[str]) -> set[str]:
        """The mail domains that are neither the company's nor a public provider's, and so say where someone works."""
        hosts = {
            match["host"].lower()
            for text in texts
            if "@" in text
            for match in _ADDRESS.finditer(text)
            if "@" in match[0]
        }
        return {host for host in hosts if not self.company.owns(host) and host.split(".")[0] not in FREE_MAIL}


def _inside_address(passage: Passage, match: regex.Match[str]) -> bool:
    """A listed word inside a mail address must not split it, or the rest of the address would be missed."""
    return bool(
        regex.search(r"@[\w.-]*\Z", passage.before(match.start(), 60))
        or regex.match(r"[\w.+-]{0,60}@", passage.text, pos=match.end())
    )
