import pytest

from tests.helpers import write_lines
from tests.sources.samples import ILSE, T1, T2, read_source

SAM = {"id": 5, "name": "Sam Tove", "role": "agent"}
TRANSCRIPT = (
    "Chat started: 2026-03-04 09:00 AM UTC\n\n(09:00:01) *** Ilse Varnock joined the chat ***\n"
    "(09:00:05) Ilse Varnock: It broke.\nNote: twice.\n(09:00:40) Sam Tove: Refunded."
)


def comment(author, body, channel="email", public=True, at=T2):
    return {"author_id": author, "body": body, "public": public, "via": {"channel": channel}, "created_at": at}


def read(folder, *comments, channel="email", **more):
    ticket = {"id": 1, "created_at": T1, "via": {"channel": channel}, "requester": ILSE | {"role": "end-user"}}
    return read_source(write_lines(folder / "z.json", [ticket | {"assignee": SAM, "comments": comments} | more]))


@pytest.mark.parametrize("public", [True, False])
def test_a_chat_transcript_becomes_turns(tmp_path, public):
    placeholder = comment(77, "Conversation with Web User 12ab", "native_messaging", public, T1)
    found = read(tmp_path, placeholder, comment(-1, TRANSCRIPT, "chat_transcript"), channel="native_messaging")
    assert found.threads["1"] == [("customer", "It broke.\nNote: twice."), ("agent", "Refunded.")]
    assert found.tickets["1"]["messages"][1]["sent_at"] == "2026-03-04T09:00:40Z"


def test_a_transcript_pasted_into_a_mail_stays_whole(tmp_path):
    assert read(tmp_path, comment(77, TRANSCRIPT)).threads["1"] == [("customer", TRANSCRIPT)]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("Conversation with Ilse Varnock", "a chat without its transcript"),
        (
            "(09:00:05) Odile: It broke.\n(09:00:40) Sam: Refunded.",
            "a chat in which the customer cannot be told from the agent",
        ),
    ],
)
def test_a_chat_that_cannot_be_split_is_counted(tmp_path, body, reason):
    assert read(tmp_path, comment(77, body, "chat"), channel="chat").skipped == [reason]


def test_authors_that_the_export_does_not_list(tmp_path):
    comments = [
        comment(77, "a"),
        comment(78, "b"),
        comment(6, "c", "web"),
        comment(7, "d"),
        comment(7, "e", public=False),
    ]
    assert [role for role, _ in read(tmp_path, *comments).threads["1"]] == [
        "customer",
        "customer",
        "agent",
        "agent",
        "note",
    ]


def test_an_agent_who_is_the_requester_is_no_customer(tmp_path):
    assert read(tmp_path, comment(5, "She phoned."), requester=SAM).threads["1"] == [("agent", "She phoned.")]


def test_merged_tickets_and_merge_notices_are_left_out_and_counted(tmp_path):
    notice = comment(5, 'Request #2 "Lamp" was closed and merged into this request. Last comment in request #2: Hi')
    translated = comment(5, "Anfrage Nr. 2 wurde zusammengeführt.") | {"via": {"source": {"rel": "merge"}}}
    found = read(tmp_path, comment(77, "It broke."), notice, translated, tags=["closed_by_merge"])
    assert (found.threads["1"], found.skipped) == ([("customer", "It broke.")], ["a merge notice"] * 2)
    assert found.set_aside == {"1": "merged into another ticket"}
