"""How one thread went: who answered it, and whether that answer held. docs/monitoring.md gives the definitions."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from goldcase.monitoring.wording import Act
from goldcase.text import codes

REOPEN_WINDOW = 7 * 86_400
CHAT_PAUSE = 10 * 60
"""In a chat, what follows a reply within this many seconds is the same conversation."""
BARE_QUESTION, FEW_WORDS = 200, 60
"""Characters. A reply that asks and is longer has answered too; one that is shorter than a few words has not."""
ALIKE = 0.7
"""The share of their words that two messages have in common when one repeats the other."""

Side = Literal["agent", "people"]
_PASSES_ON = (Act.HANDOVER, Act.FORWARD)


@dataclass(slots=True, eq=False)
class Turn:
    """A message, as far as it matters here."""

    writer: Side | Literal["customer"]
    sender: str
    at: int
    """Seconds since 1970. A message without a time has that of the one before it."""
    is_timed: bool
    is_note: bool = False
    position: int = 0
    """How many messages the customer has written by now, which is what `add --turn` counts."""
    act: str = Act.REQUEST
    words: str = ""
    says_again: bool = False
    puts_right: bool = False


@dataclass(slots=True)
class Handling:
    side: Side | None = None
    """Whoever gave the first answer. None if no one has."""
    agent_wrote: bool = False
    reached_agent: bool = False
    escalated: bool = False
    reopened: bool = False
    corrected: bool = False
    repeated: bool = False
    bounced: bool = False
    turns: int = 0
    first_response: int | None = None
    """Seconds."""
    answered_at: int | None = None
    closed_at: int | None = None
    failed_turn: int | None = None
    """The customer's message whose answer did not hold."""
    decided_turn: int = 0
    """The last of the customer's messages that the agent acted on."""


def handling_of(thread: list[Turn], handovers: list[int | None], *, is_chat: bool, tagged_escalated: bool) -> Handling:
    """`thread` starts with the customer's first message. `handovers` has the time of each hand-over call, if known."""
    found = Handling(bounced=any(turn.act == Act.BOUNCE for turn in thread))
    turns = _first_matter(_without_noise(thread))
    own = [turn for turn in turns if turn.writer == "agent"]
    public = [turn for turn in turns if not turn.is_note]
    replies = [turn for turn in public if turn.writer != "customer"]
    by_call = _hands_over_by_call(turns, handovers)
    found.agent_wrote = bool(own)
    found.reached_agent = by_call or bool(own and not (replies and turns.index(replies[0]) < turns.index(own[0])))
    found.decided_turn = own[-1].position if own else replies[0].position if replies else turns[-1].position
    if found.reached_agent:
        # A call without a time, like a tag, may be the work of a person who came later.
        found.escalated = by_call or _hands_over(turns, tagged=tagged_escalated or None in handovers)
    if not replies:
        return found

    if found.escalated and replies[0].writer == "agent":
        alone = public[: _first_by_people(public)]
        if not _first_reopened(alone, is_chat=is_chat):
            # The agent claimed no answer, so the thread is people's from their first reply on.
            replies = [turn for turn in replies if turn.writer == "people"]
            if not replies:
                return found
    first = replies[0]
    since_first = public[public.index(first) :]
    found.side = "agent" if first.writer == "agent" else "people"
    reopened = _first_reopened(since_first, is_chat=is_chat)
    corrected = None if found.side == "agent" and found.escalated else _first_corrected(since_first)
    found.reopened, found.corrected = bool(reopened), bool(corrected)
    found.failed_turn = min((turn.position for turn in (reopened, corrected) if turn), default=None)
    found.repeated = _repeats_themselves(public)
    found.turns = public.index(replies[-1]) + 1
    found.answered_at, found.closed_at = first.at, replies[-1].at
    arrived = thread[0].at
    has_times = thread[-1].at > arrived  # a table without them gives every message the ticket's own
    if has_times and first.is_timed and first.at >= arrived:
        found.first_response = first.at - arrived
    return found


def _first_by_people(public: list[Turn]) -> int:
    return next((number for number, turn in enumerate(public) if turn.writer == "people"), len(public))


def _without_noise(thread: list[Turn]) -> list[Turn]:
    """Without what machines send, and without the thank-yous and farewells that follow an answer."""
    turns = [thread[0], *(turn for turn in thread[1:] if turn.act not in (Act.AWAY, Act.BOUNCE, Act.RECEIPT))]
    kept: list[Turn] = []
    last_reply, is_owed, was_thanked = None, True, False
    for number, turn in enumerate(turns):
        if turn.is_note:
            kept.append(turn)
        elif turn.writer == "customer":
            was_thanked = last_reply is not None and _only_thanks(turn, last_reply, turns[number + 1 : number + 5])
            if not was_thanked:
                kept.append(turn)
                is_owed = True
        elif is_owed or turn.puts_right or not (turn.act == Act.FAREWELL or (was_thanked and _says_little(turn))):
            kept.append(turn)
            last_reply, is_owed, was_thanked = turn, False, False
    return kept


def _only_thanks(turn: Turn, last_reply: Turn, following: list[Turn]) -> bool:
    if turn.act != Act.THANKS_AND_MORE:
        return turn.act == Act.THANKS
    answer = next((one for one in following if not one.is_note), None)
    is_taken_up = answer and answer.writer != "customer" and answer.act != Act.FAREWELL and not _says_little(answer)
    return not is_taken_up and not (last_reply.act == Act.QUESTION and answer)


def _says_little(reply: Turn) -> bool:
    return (
        reply.act == Act.ANSWER
        and len(reply.words) < FEW_WORDS
        and not (reply.puts_right or re.search(r"\d", reply.words))
    )


def _first_matter(turns: list[Turn]) -> list[Turn]:
    """A customer who writes after the window has closed starts another matter, unless they answer a question."""
    last = None
    for number, turn in enumerate(turns):
        if turn.writer == "customer" and last and turn.at - last.at > REOPEN_WINDOW:
            return turns[:number]
        if not turn.is_note:
            last = turn if turn.writer != "customer" and turn.act not in (Act.QUESTION, Act.HANDOVER) else None
    return turns


def _hands_over_by_call(turns: list[Turn], handovers: list[int | None]) -> bool:
    """A call does not say who made it. It is taken for the agent's if no person had been at the thread yet."""
    people = [turn for turn in turns if turn.writer == "people"]
    if not handovers or not people:
        return bool(handovers)
    has_answered = any(turn.writer == "agent" and not turn.is_note for turn in turns[: turns.index(people[0])])
    is_put_right = has_answered and any(turn.puts_right for turn in people)
    return not is_put_right and any(at is not None and at < people[0].at for at in handovers)


def _hands_over(turns: list[Turn], *, tagged: bool) -> bool:
    """Whether the agent brought a person in. One who comes because the customer objected was not brought."""
    person = next((n for n, turn in enumerate(turns) if turn.writer == "people" and not turn.is_note), None)
    before = turns[:person]
    own = [turn for turn in before if turn.writer == "agent"]
    if any(turn.act == Act.HANDOVER for turn in own):
        return True
    if person is None or not own:
        return False
    if all(turn.is_note for turn in own):
        return True
    last_public = next(turn for turn in reversed(before) if not turn.is_note)
    may_have = own[-1].act == Act.FORWARD or (tagged and last_public.writer == "agent")
    return may_have and not turns[person].puts_right


def _first_reopened(public: list[Turn], *, is_chat: bool) -> Turn | None:
    """The first reply that the customer came back on."""
    for reply, turn in pairwise(public):
        if reply.writer == "customer" or turn.writer != "customer" or turn.at - reply.at > REOPEN_WINDOW:
            continue
        asks_further = "?" in turn.words and len(reply.words) > BARE_QUESTION
        was_asked_for = reply.act == Act.QUESTION and turn.act != Act.COMPLAINT and not asks_further
        is_chatting = is_chat and reply.is_timed and turn.is_timed and 0 < turn.at - reply.at <= CHAT_PAUSE
        if not (was_asked_for or is_chatting or (reply.writer == "agent" and reply.act == Act.HANDOVER)):
            return reply
    return None


def _first_corrected(public: list[Turn]) -> Turn | None:
    """The reply after which a person other than its writer stepped in, without having been called.

    People share a queue, so one who answers the customer's next message corrects a colleague only by saying so.
    """
    last = public[0]
    for before, turn in pairwise(public):
        if turn.writer == "people" and last.writer == "agent":
            return last
        steps_in = before is last or turn.puts_right
        if turn.writer == "people" and turn.sender != last.sender and last.act not in _PASSES_ON and steps_in:
            return last
        if turn.writer == last.writer:
            last = turn
    return None


def _repeats_themselves(public: list[Turn]) -> bool:
    """The customer says that they have said it, gives a code again when asked, or sends much the same words."""
    given: set[str] = set()
    previous: set[str] = set()
    reply = None
    for turn in public:
        if turn.writer != "customer":
            reply = turn
            continue
        own_codes, words = set(codes.find(turn.words)), set(re.findall(r"\w+", turn.words))
        if reply:
            gives_again = reply.act == Act.QUESTION and own_codes and own_codes <= given
            is_alike = len(words) >= 5 and len(words & previous) >= ALIKE * len(words | previous)
            if turn.says_again or gives_again or is_alike:
                return True
        given, previous, reply = given | own_codes, words, None
    return False
