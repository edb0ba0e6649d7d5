"""Where a ticket can be cut: after a turn of the customer's that leaves the agent something to do.

Words alone cannot tell a request from small talk, so what staff said next counts too. Asked "How can I help?", a
customer has not yet made a request. Answered only with a farewell, they have made none.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from goldcase.schemas.ticket import Message
from goldcase.text.markers import GREETING

BRIEF, SUBSTANTIAL = 90, 160

_NO_REQUEST_YET = re.compile(
    rf"(?:\W*(?:{GREETING}|hi+|he+y+|hel+o+|ho|yo|there|again|team|sir|madam|support|yes|yeah|ok|okay|sure|please"
    r"|thanks|thank you|so|well|today"
    r"|how are you(?: doing)?|(?:i'?m|i am|doing) (?:good|fine|well|great|ok)|good|fine|great|(?:is )?any(?:one|body) "
    r"(?:there|here)|are you there"
    r"|(?:i )?(?:need|want|could use) (?:some |your |a little )?(?:help|assistance)|(?:can|could) you (?:please "
    r")?help(?: me)?(?: out)?|help"
    r"|(?:i (?:just )?(?:have|had|got)|just) (?:a|some|a few|a couple(?: of)?) (?:quick )?(?:questions?(?: (?:about"
    r"|regarding|for)(?: \w+){1,3})?|problems?|issues?)"
    r"|i(?:'d| would)? (?:like|want) to (?:know|learn|ask) (?:more )?about (?:a|an|some|one of your) (?:product"
    r"|item)s?|my name is \w+(?: \w+)?|this is (?-i:[A-Z]\w+(?: [A-Z]\w+)?))\b){1,8}\W*",
    re.IGNORECASE,
)
# The patterns below read lower case.
_INVITATION = re.compile(
    r"how (?:can|may|could) (?:i|we) (?:be of|help|assist)|what (?:can|may) (?:i|we) (?:do for|help|assist)"
    r"|what (?:do|did) you need|what brings you|what(?:'s| is| seems to be) (?:the|your) (?:question|problem|issue)"
    r"|^(?:hi|hello|hey)\W*\w*\W*$|and you\?|wie kann ich|comment puis-je|(?:qué|cómo) (?:le |te )?puedo ayudar"
)
_ANYTHING_ELSE = re.compile(
    r"any ?thing (?:else|more|further)|something else|any ?(?:more|other|further) (?:help|question|concern)"
    r"|(?:that|this) (?:be )?(?:all|everything)|noch etwas|autre chose|algo más"
)
_WINDING_UP = re.compile(
    r"thank|thx|appreciate|welcome|\b(?:good)?bye\b|that(?:'| i| wi| wa|'l)?l?s? (?:be )?(?:all|it|everything)"
    r"|nothing else|(?:great|good|nice|wonderful) (?:day|one|night|evening|weekend)|you too|take care"
    r"|(?:that|it) (?:work(?:s|ed)|did it|fixed)|danke|merci|gracias"
)
_ASKING = re.compile(
    r"(?<!hello)(?<!\bhi)(?<!\bok)(?<!there)(?<!really)\?|\bplease\b|\bbitte\b|por favor|merci de\b|pouvez"
    r"|\b(?:can|could|would|will) you\b|\bi(?: also| still| just)?(?: want| need|'d like| would like)\b(?! to thank)"
)
_TROUBLE = re.compile(
    r"\b(?:still|yet) (?:\w+ ){0,2}(?:no|not|nothing|waiting|broken|\w+n't)\b|\bit still\b|\b(?:is|it's) still\b"
    r"|(?:not|n't) (?:yet )?(?:work|help|arrive|receive|fix|acceptable)|same (?:issue|problem|error)|unfortunately"
    r"|immer noch|leider|toujours pas|todavía no|sigue sin"
)
_PROMPT = re.compile(
    r"\?|please (?:send|give|provide|confirm|tell)|\b(?:i|we)(?:'ll| will| just)? need\b"
    r"|\b(?:can|could|may) (?:i|you)\b"
)
_END_OF_NEW_TEXT = re.compile(r"\n[ \t]*(?:>|On .{5,99}\d|From:|-{2,}|_{5,})")


def opening(messages: list[Message]) -> int:
    """The end of the opening request, past turns that only greet or give a name. 0 if the customer never writes."""
    end, asked = 0, False
    for position, message in enumerate(messages, 1):
        if message["role"] == "customer":
            asked = asked or _is_a_request(messages, position)
            if asked or not end:
                end = position
        elif message["role"] == "agent" and (asked or (end and "maybe_private" in message)):
            break
    return end


def _is_a_request(messages: list[Message], position: int) -> bool:
    body = messages[position - 1]["body"]
    if len(body) > BRIEF or "attachments" in messages[position - 1]:
        return True
    if _NO_REQUEST_YET.fullmatch(body):
        return False
    reply = _reply_to(messages, position)
    if not reply or not any(message["role"] == "customer" for message in messages[position:]):
        return True
    is_a_name = len(body.split()) <= 3 and " name" in _last_reply(messages, position)
    return not is_a_name and not (
        _INVITATION.search(reply) and len(body.split()) <= 8 and not _asks_for_something(body)
    )


def _asks_for_something(body: str) -> bool:
    """Staff may open with "How can I help?" whatever was said."""
    return bool(re.search(r"(?i)\bmy (?!name)\w+", body))


def follow_ups(messages: list[Message], after: int, start: int = 0) -> Iterator[int]:
    """The ends of the customer's later turns after which the agent owes something.

    They come in a circle from the turn numbered `start`, so that a caller can take any one without judging them all.
    """
    roles = [message["role"] for message in takewhile(lambda message: "maybe_private" not in message, messages)]
    ends = [
        end
        for end in range(after + 1, len(roles) + 1)
        if roles[end - 1] == "customer" and roles[end : end + 1] != ["customer"]
    ]
    start %= len(ends) or 1
    return (end for end in ends[start:] + ends[:start] if _is_owed_more(messages, end))


def _is_owed_more(messages: list[Message], position: int) -> bool:
    said = _new_words(messages[position - 1])
    if len(said) <= 15:
        return False
    before, reply = _last_reply(messages, position), _reply_to(messages, position)
    is_dismissed = len(reply) < SUBSTANTIAL and (_WINDING_UP.search(reply) or _ANYTHING_ELSE.search(reply))
    if _ASKING.search(said) or _TROUBLE.search(said):
        return "?" in said or not (is_dismissed and (_WINDING_UP.search(said) or _ANYTHING_ELSE.search(before)))
    if (_WINDING_UP.search(said[-BRIEF:]) and len(said) < SUBSTANTIAL) or _ANYTHING_ELSE.search(before):
        return False
    is_an_answer = bool(_PROMPT.search(before))
    is_followed_up = any(message["role"] == "note" for message in messages[position : position + 1]) or not is_dismissed
    return is_followed_up and (is_an_answer or len(said) >= SUBSTANTIAL)


def _new_words(message: Message) -> str:
    return _END_OF_NEW_TEXT.split(message["body"][:600], 1)[0].lower().replace("’", "'").strip()


def _last_reply(messages: list[Message], position: int) -> str:
    earlier = (messages[index] for index in range(position - 2, max(-1, position - 6), -1))
    return next((_new_words(message) for message in earlier if message["role"] == "agent"), "")


def _reply_to(messages: list[Message], position: int) -> str:
    following = next((message for message in messages[position : position + 4] if message["role"] != "note"), None)
    return _new_words(following) if following and following["role"] == "agent" else ""
