from types import SimpleNamespace

from goldcase.schemas.settings import Company, Settings, Source
from goldcase.sources import pull, reader
from goldcase.sources.skips import Skipped

T1, T2, T3 = (f"2026-03-04T{hour}:00:00Z" for hour in ("09", "10", "11"))
THREAD = [("customer", "It broke."), ("note", "Check stock."), ("agent", "Sorry!")]


ILSE = {"id": 77, "name": "Ilse Varnock", "email": "ilse@example.org"}


COMMENTS = [
    {"author_id": 77, "public": True, "body": "It broke.", "created_at": T1},
    {"author_id": 5, "public": False, "body": "Check stock.", "created_at": T2},
    {"author_id": 5, "public": True, "html_body": "<p>Sorry!</p>", "created_at": T3},
]


EXPORTS = {
    "zendesk": {"id": 1, "created_at": T1, "description": "It broke.", "requester": ILSE, "comments": COMMENTS},
    "freshdesk": {
        "id": 1,
        "created_at": T1,
        "requester_id": 77,
        "description": "<div>It broke.</div>",
        "description_text": "It broke.",
        "conversations": [
            {"body_text": "Check stock.", "private": True, "incoming": False, "created_at": T2},
            {"body": "<p>Sorry!</p>", "private": False, "incoming": False, "created_at": T3},
        ],
    },
    "intercom": {
        "type": "conversation",
        "id": "1",
        "created_at": 1772614800,
        "source": {"body": "<p>It broke.</p>", "author": {"type": "user", **ILSE}},
        "conversation_parts": {
            "conversation_parts": [
                {
                    "part_type": "note",
                    "body": "<p>Check stock.</p>",
                    "created_at": 1772618400,
                    "author": {"type": "admin"},
                },
                {"part_type": "snoozed", "body": None, "created_at": 1772618500, "author": {"type": "admin"}},
                {"part_type": "close", "body": "<p>Sorry!</p>", "created_at": 1772622000, "author": {"type": "admin"}},
            ]
        },
    },
}


def pulled(folder, *sources):
    return pull.merge(pull.refresh(Settings.model_validate({"sources": list(sources)}), folder, folder / "store"))


def threads(found):
    return {
        one_id: [(message["role"], message["body"]) for message in one["messages"]]
        for one_id, one in found.tickets(found.rows.collect()).items()
    }


def read_source(path, domains=(), **options):
    """The tickets by id, why some are set aside, and all that was skipped."""
    pieces = reader.plan(Source(path=str(path), **options), path.parent, Company(domains=list(domains)))
    items = [item for piece in pieces for item in reader.read(piece)]
    found = [item for item in items if not isinstance(item, Skipped)]
    return SimpleNamespace(
        tickets={one["id"]: one for one, _ in found},
        threads={one["id"]: [(m["role"], m["body"].strip()) for m in one["messages"]] for one, _ in found},
        set_aside={one["id"]: reason for one, reason in found if reason},
        skipped=[item.reason for item in items if isinstance(item, Skipped)],
    )
