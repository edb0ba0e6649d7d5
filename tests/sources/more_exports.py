"""One invented thread as each further helpdesk gives it: a request, a private note and a reply."""

from tests.sources.samples import ILSE, T1, T2, T3

TURNS = [(T1, "It broke."), (T2, "Check stock."), (T3, "Sorry!")]
SECONDS = [1772614800, 1772618400, 1772622000]
REPORTER = {"accountId": "qm:77", "displayName": "Ilse Varnock"}
JOURNAL = (
    "2026-03-04 11:00:00 - Sam Tove (Additional comments)\nSorry!\n\n"
    "2026-03-04 10:00:00 - Sam Tove (Work notes)\nCheck stock.\n"
)
LINK = {"_links": {"related": {"conversation": "https://api.front.example/conversations/1"}}}


def _each(*extras, time, body):
    return [{time: at, body: text} | extra for (at, text), extra in zip(TURNS, extras, strict=True)]


def _document(text):
    return {"type": "doc", "content": [{"type": "paragraph", "content": [{"type": "text", "text": text}]}]}


_GORGIAS = _each(
    {"from_agent": False, "public": True, "sender": ILSE},
    {"from_agent": True, "public": False},
    {"from_agent": True, "public": True},
    time="created_datetime",
    body="body_text",
)
_NOTES = [
    {"note": {"id": number, "body": text, "created_at": at, "private": at == T2, "incoming": False}}
    for number, (at, text) in enumerate(TURNS[1:])
]
MORE_EXPORTS = {
    "freshdesk account": [
        {
            "helpdesk_ticket": {
                "id": 901,
                "display_id": 1,
                "requester_id": 77,
                "created_at": T1,
                "description": "It broke.",
                "notes": _NOTES,
            }
        }
    ],
    "help scout": [
        {
            "id": 1,
            "createdAt": T1,
            "primaryCustomer": ILSE,
            "threads": 3,
            "_embedded": {
                "threads": _each(
                    {"type": "customer"}, {"type": "note"}, {"type": "message"}, time="createdAt", body="body"
                )[::-1]
            },
        }
    ],
    "gorgias": [{"id": 1, "created_datetime": T1, "via": "email", "customer": ILSE, "messages": _GORGIAS}],
    "gorgias messages": [{"data": [message | {"id": 9, "ticket_id": 1} for message in _GORGIAS]}],
    "front": [
        LINK | {"is_inbound": False, "created_at": SECONDS[2], "text": "Sorry!"},
        LINK | {"posted_at": SECONDS[1], "body": "Check stock."},
        LINK
        | {
            "is_inbound": True,
            "created_at": SECONDS[0],
            "text": "It broke.",
            "recipients": [{"role": "from", "handle": ILSE["email"]}],
        },
    ],
    "hubspot inbox": [
        message | {"conversationsThreadId": "1"}
        for message in _each(
            {"type": "MESSAGE", "direction": "INCOMING"},
            {"type": "COMMENT"},
            {"type": "MESSAGE", "direction": "OUTGOING"},
            time="createdAt",
            body="text",
        )
    ],
    "jira": [
        {
            "key": "1",
            "fields": {
                "created": T1,
                "summary": "Lamp",
                "reporter": REPORTER,
                "description": _document("It broke."),
                "comment": {
                    "total": 2,
                    "comments": [
                        {"created": at, "body": _document(text), "jsdPublic": at == T3} for at, text in TURNS[1:]
                    ],
                },
            },
        }
    ],
    "jira service management": [
        {
            "issueKey": "1",
            "createdDate": {"iso8601": T1},
            "reporter": REPORTER,
            "requestFieldValues": [{"fieldId": "description", "value": "It broke."}],
            "comments": {
                "values": [{"created": {"iso8601": at}, "body": text, "public": at == T3} for at, text in TURNS[1:]]
            },
        }
    ],
    "servicenow": [
        {
            "result": [
                {
                    "number": "1",
                    "opened_at": "2026-03-04 09:00:00",
                    "short_description": "Lamp",
                    "description": "It broke.",
                    "caller_id": {"display_value": "Ilse Varnock", "link": "https://now.example/7"},
                    "comments_and_work_notes": JOURNAL,
                }
            ]
        }
    ],
    "salesforce": [
        {
            "Id": "1",
            "CaseNumber": "0001",
            "CreatedDate": T1,
            "Description": "It broke.",
            "CaseComments": {"records": [{"CreatedDate": T2, "CommentBody": "Check stock.", "IsPublished": False}]},
            "EmailMessages": {"records": [{"MessageDate": T3, "TextBody": "Sorry!", "Incoming": False}]},
        }
    ],
}
