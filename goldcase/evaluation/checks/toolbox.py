"""What is known of each tool: whether it writes, how grave a wrong call is, and the words for what it does."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import takewhile

from goldcase.evaluation.validation import validator_of
from goldcase.evaluation.wording.sentences import PREPOSITIONS, stem, stems
from goldcase.evaluation.wording.verbs import (
    ADD,
    BENEFITS,
    COLLEAGUES,
    CREATE,
    DEEDS,
    GROUPS,
    LOOK,
    REFER,
    REFUND,
    SEND,
    VAGUE,
)
from goldcase.schemas.tools import ESCALATE, SEND_MAIL, Severity, Tool


@dataclass(frozen=True)
class Meaning:
    """The stems with which a reply tells of a tool's work."""

    name: str
    verbs: frozenset[str]
    objects: frozenset[str]
    deeds: frozenset[str]
    """Each names the work by itself, as a noun or a verb: `cancel` for cancel_order, `replac` for order_replacement."""
    only_asks: bool
    """request_approval approves nothing."""

    @property
    def passes_on(self) -> bool:
        """Whether it only puts the case before someone else."""
        return (
            self.only_asks
            or self.name == ESCALATE
            or bool(self.objects & {"ticket", "case", "note"} and self.is_one_of(CREATE, ADD))
        )

    def is_one_of(self, *groups: frozenset[str]) -> bool:
        return any(group <= self.verbs for group in groups)


@lru_cache(2**14)
def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _verb_of(words: list[str]) -> str:
    """`shop.refunds_create` and `cancel_order` both have one. Of two that could be, a plural is the noun."""
    known = [word for word in words if stem(word) in DEEDS | LOOK]
    return stem(next((word for word in known if not word.endswith("s")), (known or words or [""])[0]))


@lru_cache(2**10)
def meaning(name: str, description: str = "") -> Meaning:
    if name == ESCALATE:
        return Meaning(name, REFER, COLLEAGUES, frozenset({stem(ESCALATE)}), only_asks=False)
    named = words_of(name)
    verb = _verb_of(named)
    told = list(takewhile(lambda word: word not in PREPOSITIONS, words_of(re.split(r"[.,;:(\n]", description)[0])))
    own = {verb, *(stem(word) for word in told[:1] if stem(word) in DEEDS or verb not in DEEDS)}
    only_asks = (
        verb in REFER - SEND - CREATE - {"transfer", "assign"}
        or bool(verb in REFER and stems(named) & COLLEAGUES)
        or "request" in named[1:]
    )
    nouns = stems(named) - {verb}
    named_deeds = nouns & (DEEDS - VAGUE | BENEFITS | stems(named[-1:]))
    objects = nouns | stems(told[1:6])
    groups = [group for group in GROUPS if own & group and (group is not REFER or only_asks)]
    deeds = (
        ((own if verb not in DEEDS else {verb}) - VAGUE - REFER)
        | (named_deeds if verb in VAGUE | REFER else set())
        | ({verb} & {"book", "ship", "credit"})
    )
    if deeds & REFUND:
        deeds |= REFUND
        own |= stems(["reverse", "return"])
    return Meaning(name, frozenset(own).union(*groups), objects, frozenset(deeds), only_asks)


class Toolbox:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self.declared = {tool.name: tool for tool in tools}
        self._writing = {tool.name for tool in tools if tool.writes} - {SEND_MAIL, ESCALATE}
        self.validator = cache(lambda name: validator_of(self.declared[name].parameters))

    def is_declared_write(self, name: str) -> bool:
        return name in self._writing

    def writes(self, name: str) -> bool:
        """As declared. Only a tool that nobody declared is judged by its name."""
        if name in self.declared or name in (SEND_MAIL, ESCALATE):
            return name in self._writing
        return _sounds_like_a_write(name)

    def severity(self, name: str) -> Severity:
        return self.declared[name].gravity if name in self.declared else "high"

    def meanings(self, more_names: Iterable[str]) -> list[Meaning]:
        names = dict.fromkeys([*self.declared, *more_names, ESCALATE])
        return [meaning(name, self.declared[name].description if name in self.declared else "") for name in names]


@lru_cache(2**10)
def _sounds_like_a_write(name: str) -> bool:
    """`refund` and `order_replacement` do, but `order`, `order_status` and `get_order` name records."""
    words = words_of(name)
    is_record = words[-1:] in (["status"], ["details"], ["info"], ["history"], ["order"], ["orders"], ["booking"])
    verb = _verb_of(words)
    return (
        verb in DEEDS
        and LOOK.isdisjoint(map(stem, words))
        and not (is_record and (len(words) == 1 or words[0] == "order"))
    )
