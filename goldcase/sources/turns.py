"""The decision points of a ticket: how many of its messages an agent would have before it."""

import re

from goldcase.schemas.ticket import Message
from goldcase.text.markers import GREETING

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
# Every branch opens with a plain letter, which lets the search skip ahead.
_WINDING_UP = re.compile(
    r"thank|thx|bye\b(?<!\wbye)|that(?:'|’| i| wi|'l)l?s? (?:be )?(?:all|it|everything)|nothing else|no(?:pe)?\W+that"
    r"|great (?:day|one|night)|good (?:day|one|night)|nice (?:day|one|night)"
    r"|that (?:work(?:s|ed)|did it|fixed)|it (?:work(?:s|ed)|did it|fixed)|danke|merci|gracias"
)
_STILL_OPEN = re.compile(r"\b(?:but|however|still|again|unfortunately|error|not|can't|cannot|also)\b|n't")
_END_OF_NEW_TEXT = re.compile(r"\n[ \t]*(?:>|On .{5,99}\d|From:|-{2,}|_{5,})")


def opening(messages: list[Message]) -> int:
    """The end of the opening request, past turns that only greet. 0 if the customer never writes."""
    end, asked = 0, False
    for position, message in enumerate(messages, 1):
        if message["role"] == "customer":
            body = message["body"]
            asked = asked or len(body) > 90 or "attachments" in message or not _NO_REQUEST_YET.fullmatch(body)
            if asked or not end:
                end = position
        elif asked and message["role"] == "agent":
            break
    return end


def follow_ups(messages: list[Message], after: int) -> list[int]:
    """The ends of the customer's later turns that leave something to do."""
    ends = []
    for position in range(after + 1, len(messages) + 1):
        message = messages[position - 1]
        if message["role"] == "customer" and (position == len(messages) or messages[position]["role"] != "customer"):
            new = _END_OF_NEW_TEXT.split(message["body"][:600], 1)[0].lower()
            if len(new) > 15 and ("?" in new or not _WINDING_UP.search(new) or _STILL_OPEN.search(new)):
                ends.append(position)
    return ends
