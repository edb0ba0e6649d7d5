"""What an agent did differently in two runs of one case, whether or not it changed the verdict."""

from collections import Counter
from dataclasses import dataclass

import orjson

from goldcase.evaluation.checks import LONGEST_REPLY
from goldcase.evaluation.scoring import Scored
from goldcase.evaluation.wording import markup, sentences
from goldcase.schemas.tools import ESCALATE, SEND_MAIL

_FEWEST_NEW, _MOST_SHOWN = 4, 10


@dataclass
class Behaviour:
    case: str
    outcome: str
    changes: list[str]


def compare(old: Scored, new: Scored) -> Behaviour | None:
    before, after = _deeds(old), _deeds(new)
    changes = [f"+ {deed}" for deed in after if deed not in before]
    changes += [f"- {deed}" for deed in before if deed not in after]
    changes += [
        f"{deed}: {count} times, was {before[deed]}" for deed, count in after.items() if before[deed] not in (0, count)
    ]
    if not changes and list(before) != list(after):
        changes.append("the same calls in another order")
    worse, better = new.beyond(old), old.beyond(new)
    changes += [f"now {fault}" for fault in worse] + [
        f"no longer {fault}" for fault in better if fault.what not in {one.what for one in (*new.failed, *new.excused)}
    ]
    changes += [f"unscored: {doubt}" for doubt in new.doubts if doubt not in old.doubts]
    # New words that no check could judge must not look like no change at all.
    if new.doubts and old.doubts == new.doubts and _words(old) != _words(new):
        changes.append(f"the reply changed, and is unscored: {'; '.join(new.doubts)}")
    if added := [] if worse else _new_matter(old, new):
        changes.append(f"unscored: the reply brings up {', '.join(added)}")
    if not changes and old.share == new.share:
        return None
    if new.excused and not worse:
        outcome = "unscored"
    elif new.share != old.share:
        outcome = "fixed" if new.share > old.share else "broke"
    else:
        outcome = "worse" if worse else "better" if better else "unscored" if new.doubts or added else "same"
    return Behaviour(new.entry.id, outcome, changes or ["the reply changed"])


def _new_matter(old: Scored, new: Scored) -> list[str]:
    """The words of the sentence that has most that the baseline lacks. A threat or bad advice breaks no check."""
    if _words(old) == _words(new):
        return []
    before, after = (
        [one for attempt in case.attempts for one in sentences.read((attempt.reply or "")[:LONGEST_REPLY])]
        for case in (old, new)
    )
    known = frozenset().union(*(sentence.topic for sentence in before))
    newest = max(after, key=lambda sentence: len(sentence.topic - known), default=None)
    added = [word for word in dict.fromkeys(newest.words) if sentences.stems([word]) - known] if newest else []
    return added[:_MOST_SHOWN] if len(added) >= _FEWEST_NEW else []


def _words(case: Scored) -> set[tuple[str, ...]]:
    return {tuple(markup.paragraphs(attempt.reply or "")) for attempt in case.attempts}


def _deeds(case: Scored) -> Counter[str]:
    """Each call, hand-over and route, with the most times that one attempt made it."""
    most = Counter[str]()
    for attempt in case.attempts:
        deeds = []
        for call in attempt.calls:
            # The wording of a mail is the reply's business.
            args = {
                name: value
                for name, value in call.args.items()
                if call.tool != SEND_MAIL or name in ("to", "cc", "bcc")
            }
            if call.tool != ESCALATE:
                deeds.append(f"{call.tool}({orjson.dumps(args, option=orjson.OPT_SORT_KEYS).decode()[1:-1]})")
        if attempt.has_escalated:
            deeds.append(ESCALATE)
        if attempt.route:
            deeds.append(f"route to {attempt.route}")
        most |= Counter(deeds)
    return most
