"""What Zendesk puts among a ticket's comments that is no comment: chat transcripts, placeholders and merge notices."""

import re
from collections.abc import Iterator

from goldcase.schemas.ticket import JsonObject
from goldcase.sources.cells import flag, id_of, nested, pick, text_of
from goldcase.sources.mapping import people_of
from goldcase.sources.normalise import Unusable
from goldcase.text.html import html_to_text

CHAT_CHANNELS = frozenset(
    "chat chat_transcript native_messaging sunshine_conversations_api whatsapp line wechat telegram instagram_dm "
    "sunshine_conversations_facebook_messenger sunshine_conversations_twitter_dm apple_business_chat".split()
)

_PLACEHOLDER = re.compile(
    r"(?:Conversation|Chat|Konversation|Unterhaltung|Conversación|Conversa) (?:with|mit|avec|con|com) (?P<name>.{1,80})"
    r"(?:\s+URL: \S+)?\s*"
)
_MERGE_NOTICE = re.compile(
    r"This request was closed and merged into request #\d"
    r"|Requests? #\d.{0,300}? (?:was|were) closed and merged into this",
    re.DOTALL,
)
_LINE = re.compile(r"(?m)^\((\d\d?:\d\d:\d\d)(?: ?([AP]M))?\) (?:\*\*\*.*|([^:\n]{1,80}?)(?:: ?| uploaded: (?=(\S))))")
_VISITOR = re.compile(r"(?:Web User|Visitor|Android User|iOS User) \w+")
_CUSTOMER_TYPES = ("user", "end-user", "end_user")


def prepare(ticket: JsonObject, left_out: list[str]) -> JsonObject:
    log = nested(ticket.get("conversation_log"))
    comments = (
        [_from_log(event) for event in log if type(event) is dict]
        if type(log) is list
        else nested(ticket.get("comments"))
    )
    if type(comments) is not list or not all(
        type(comment) is dict and not comment.get("error") for comment in comments
    ):
        return ticket
    is_chat, kept = text_of(pick(ticket, "via.channel")) in CHAT_CHANNELS, list[JsonObject]()
    for comment in comments:
        text = text_of(comment.get("body") or comment.get("plain_body"))
        via = comment.get("via")
        channel = text_of(via and pick(via, "channel"))
        if (via and pick(via, "source.rel") == "merge") or _MERGE_NOTICE.match(text):
            left_out.append("a merge notice")
        elif (channel in CHAT_CHANNELS or (is_chat and channel != "email")) and _LINE.search(text):
            kept += _turns(text, comment, ticket)
        elif not (is_chat and _PLACEHOLDER.fullmatch(text)):
            kept.append(comment)
    if is_chat and comments and not kept:
        raise Unusable("a chat without its transcript")
    subject = None if is_chat and _PLACEHOLDER.fullmatch(text_of(ticket.get("subject"))) else ticket.get("subject")
    return ticket | {"comments": kept, "subject": subject, "users": _with_unlisted_authors(ticket, kept)}


def _with_unlisted_authors(ticket: JsonObject, comments: list[JsonObject]) -> list[JsonObject]:
    """An export lists few of the authors. One who is copied in, or writes by mail and leaves no note, is a customer."""
    people = people_of(ticket)
    staff = {id_of(comment.get("author_id")) for comment in comments if not flag(comment.get("public"))}
    staff |= {id_of(ticket.get("assignee_id")), "-1"}
    copied = nested(ticket.get("email_cc_ids"))
    outsiders = set(map(id_of, copied)) if type(copied) is list else set()
    for comment in comments:
        author = id_of(comment.get("author_id"))
        if (
            author not in people
            and author not in staff
            and (author in outsiders or pick(comment, "via.channel") == "email")
        ):
            sender = pick(comment, "via.source.from")
            people[author] = (sender if type(sender) is dict else {}) | {"id": author, "role": "end-user"}
    return list(people.values())


def _turns(transcript: str, comment: JsonObject, ticket: JsonObject) -> Iterator[JsonObject]:
    """A transcript names its speakers and not their roles, so the customer is known by the ticket's own names."""
    titles = (_PLACEHOLDER.fullmatch(text_of(ticket.get(name))) for name in ("subject", "description"))
    names = {text_of(pick(ticket, "requester.name")), *(title["name"].strip() for title in titles if title)}
    lines = list(_LINE.finditer(transcript))
    customers = {line[3] for line in lines if line[3] and (line[3] in names or _VISITOR.fullmatch(line[3]))}
    if not customers:
        raise Unusable("a chat in which the customer cannot be told from the agent")
    times = _times(lines, text_of(ticket.get("created_at")), text_of(comment.get("created_at")))
    ends = [line.start() for line in lines[1:]] + [len(transcript)]
    for line, end, time in zip(lines, ends, times, strict=True):
        if line[3]:
            text = transcript[line.end() : end].strip()
            content = {"attachments": [{"name": text.partition("\n")[0]}]} if line[4] else {"body": text}
            author = {"name": line[3], "role": "end-user" if line[3] in customers else "agent"}
            yield {"public": True, "created_at": time, "author": author, **content}


def _times(lines: list[re.Match[str]], opened: str, filed: str) -> list[str]:
    """The clock may be in the account's time zone. Unless it fits UTC, each turn gets the transcript's own time."""
    times = [f"{filed[:10]}T{line[1]:0>8}Z" for line in lines]
    fits = (
        not any(line[2] for line in lines) and times == sorted(times) and opened[:13] <= times[0] and times[-1] <= filed
    )
    return times if fits else [filed] * len(lines)


def _from_log(event: JsonObject) -> JsonObject:
    """https://developer.zendesk.com/documentation/ticketing/reference-guides/conversation-log-events-reference/"""
    markup, media = pick(event, "content.body"), pick(event, "content.mediaType|content.media_type")
    role = "end-user" if pick(event, "author.type") in _CUSTOMER_TYPES else "agent"
    return {
        "body": html_to_text(markup) if type(markup) is str else pick(event, "content.text|content.textFallback"),
        "public": event.get("type") == "Messaging::ConversationMessage" or pick(event, "metadata.public"),
        "created_at": event.get("created_at"),
        "author": {"name": pick(event, "author.display_name"), "role": role},
        "attachments": event.get("attachments") or ([{"type": media}] if media else None),
    }
