"""What a case's own evidence and the policy suggest, before there is any label to learn from."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from goldcase.erasure.fixes import Documents
from goldcase.labelling.drafts.proposal import Item, Proposal
from goldcase.policy.clauses import Clause
from goldcase.schemas.calls import CALLS
from goldcase.schemas.case import CaseJson
from goldcase.schemas.documents import scalars
from goldcase.schemas.ticket import Message
from goldcase.schemas.tokens import tokens_in
from goldcase.schemas.tools import ESCALATE, SEND_MAIL

SUGGESTED_CLAUSES = 4
FOOTER_SHARE, FOOTER_CASES = 1 / 3, 3
"""Below a half, since a history often spans two footers."""
FIGURE = re.compile(r"[$€£]\d+(?:[.,]\d+)*|\b\d+ (?:business |working )?(?:hour|day|week|month|year)s?")


def _stems(text: str) -> Counter[str]:
    return Counter(word[:6] for word in re.findall(r"[^\W\d_]{4,}", text.lower()))


class ClauseFinder:
    """By the words that a clause shares with the case, its intent and its tags, and by the `governs` setting."""

    def __init__(self, clauses: Sequence[Clause], governs: Mapping[str, list[str]]) -> None:
        own = {clause.id: _stems(f"{clause.text} {f'{clause.id} ' * 4}") for clause in clauses}
        spread = Counter(stem for stems in own.values() for stem in stems)
        self._governs = governs
        self._weights = {
            one_id: {
                stem: math.log(1 + count) * math.log(1 + len(own) / spread[stem]) / len(stems) ** 0.25
                for stem, count in stems.items()
            }
            for one_id, stems in own.items()
        }

    def likely(self, documents: Documents) -> list[str]:
        case, evidence = documents
        bodies = [message["body"][:3000] for message in case["input"]["messages"] if message["role"] == "customer"]
        said = _stems(" ".join([case["input"]["subject"], *bodies]))
        filed_under = _stems(" ".join([case["intent"], *evidence["tags"]]))
        governed = [key for key, intents in self._governs.items() if case["intent"] in intents]
        scores = {
            one_id: sum(weights.get(stem, 0) for stem in said)
            + 2 * sum(weights.get(stem, 0) for stem in filed_under)
            + (100 if any(f"{one_id}/".startswith(f"{key}/") for key in governed) else 0)
            for one_id, weights in self._weights.items()
        }
        return sorted(filter(scores.__getitem__, scores), key=lambda one_id: -scores[one_id])[:SUGGESTED_CLAUSES]


def from_calls(proposal: Proposal, case: CaseJson) -> bool:
    """Returns whether any call was recorded after the cut. An argument that the agent could not know is left open."""
    recorded = case["fixtures"].get(CALLS)
    calls = [call for call in recorded if not call.get("earlier")] if isinstance(recorded, list) else []
    fixtures = {name: value for name, value in case["fixtures"].items() if name != CALLS}
    visible = set(tokens_in([case["input"], case["state"], fixtures]))
    source = "the recorded calls"
    for call in calls:
        if call["tool"] == ESCALATE:
            proposal.add("escalation", "escalate", source)
        elif call["tool"] != SEND_MAIL and call.get("error") is None:
            arguments = {
                name: value
                for name, value in (call.get("args") or {}).items()
                if visible.issuperset(tokens_in(value)) and not _is_prose(value)
            }
            action = {"tool": call["tool"], **({"args": arguments} if arguments else {})}
            if not any(item.value == action for item in proposal.items):
                proposal.items.append(Item("required_actions", action, [source]))
        visible.update(tokens_in(call.get("result")))
    return bool(calls)


def _is_prose(value: object) -> bool:
    """An agent would word a note or a query differently."""
    return any(isinstance(leaf, str) and len(leaf.split()) > 3 for leaf in scalars(value))


def after_the_cut(documents: Documents) -> list[Message]:
    """The evidence also holds the earlier private notes, which tell of what was done already."""
    cut = documents.case["input"]["messages"][-1].get("sent_at") or ""
    return [message for message in documents.evidence["messages"] if (message.get("sent_at") or cut) >= cut]


class StaffWords:
    """What staff wrote in a case, less the footer: the sentences that are in a large share of all their mails."""

    def __init__(self, cases: Iterable[Documents]) -> None:
        mails = [(number, mail) for number, documents in enumerate(cases) for mail in _staff_mails(documents)]
        wordings = [(number, wording) for number, mail in mails for wording in set(map(_wording, mail))]
        in_mails, in_cases = (Counter(wording for _, wording in uses) for uses in (wordings, set(wordings)))
        self._footer = {
            wording
            for wording, count in in_mails.items()
            if count >= FOOTER_SHARE * len(mails) and in_cases[wording] >= FOOTER_CASES
        }

    def sentences(self, documents: Documents) -> list[str]:
        found = []
        for mail in _staff_mails(documents):
            # A mail with no words of its own is a saved reply, which does say what was done.
            found += [sentence for sentence in mail if _wording(sentence) not in self._footer] or mail
        return found


def _staff_mails(documents: Documents) -> Iterator[list[str]]:
    """Each as its sentences."""
    for message in after_the_cut(documents):
        if message["role"] != "customer":
            lines = (line for line in message["body"][:6000].splitlines() if not line.startswith(">"))
            yield [sentence for line in lines for sentence in re.split(r"(?<=[.!?])\s+", line) if sentence.strip()]


def _wording(sentence: str) -> str:
    """Without tokens, links and numbers, which differ between two copies of a footer."""
    return " ".join(word for word in sentence.lower().split() if not re.search(r"[\d@/]", word))


def naming(tool: str, texts: Iterable[str]) -> str | None:
    """The first text with every word of the tool's name in it."""
    words = _stems(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tool)).keys()
    return next((text for text in texts if words and words <= _stems(text).keys()), None)


def quoting(sentence: str) -> str:
    return f"what staff wrote: “{sentence.strip()[:110]}{'…' if len(sentence.strip()) > 110 else ''}”"
