import re

import pytest
from ruamel.yaml import YAML

from tests.helpers import CHECKOUT, goldcase, write_lines
from tests.sources.more_exports import MORE_EXPORTS
from tests.sources.samples import EXPORTS, ILSE, T1, T2, T3, THREAD, pulled, read_source, threads


def documented(marker):
    blocks = re.findall(r"```yaml\n(.*?)```", (CHECKOUT / "docs" / "sources.md").read_text(), re.DOTALL)
    return YAML(typ="safe").load(next(block for block in blocks if marker in block))["sources"][0]


@pytest.mark.parametrize("name", EXPORTS)
def test_exports_are_recognised_by_shape(tmp_path, name):
    found = pulled(tmp_path, str(write_lines(tmp_path / "export.json", [EXPORTS[name]])))
    assert threads(found) == {"1": THREAD}
    assert found.rows.collect()["customer"].to_list() == ["77"]


def test_an_incomplete_zendesk_ticket_is_counted(tmp_path):
    cut_off = EXPORTS["zendesk"] | {"id": 2, "comments": [{"error": "MaximumCommentsSizeExceeded"}]}
    assert pulled(tmp_path, str(write_lines(tmp_path / "z.json", [EXPORTS["zendesk"], cut_off]))).dropped == {
        "incomplete in the export": 1
    }


def test_the_documented_mapping_of_another_helpdesk(tmp_path):
    posts = [
        {"content": "<p>It broke.</p>", "posted": T1, "visibility": "public", "author": {"type": "contact"}},
        {"content": "Check stock.", "posted": T2},
        {"content": "We could", "posted": T2, "visibility": "public", "state": "draft"},
        {"content": "Sorry!", "posted": T3, "visibility": "public"},
    ]
    record = {"number": 1, "opened": T1, "title": "Lamp", "contact": ILSE, "thread": {"posts": posts}}
    write_lines(tmp_path / "conversations.jsonl", [record])
    assert threads(pulled(tmp_path, documented("thread.posts"))) == {"1": THREAD}


def test_a_mapped_body_makes_a_plain_table_of_a_helpdesks_file(tmp_path):
    (tmp_path / "EmailMessage.csv").write_text(
        f"ID,PARENTID,INCOMING,STATUS,TEXTBODY,MESSAGEDATE\na,500x,true,1,It broke.,{T1}\n"
        f"b,500x,false,5,A draft,{T2}\nc,500x,false,3,Sorry!,{T3}\n"
    )
    mapping = {"id": "ParentId", "role": "Incoming", "sent_at": "MessageDate", "body": "TextBody"}
    source = {"path": "EmailMessage.csv", "map": mapping, "skip_when": {"Status": [5]}}
    assert threads(pulled(tmp_path, source)) == {"500x": [THREAD[0], THREAD[2]]}


@pytest.mark.parametrize("name", MORE_EXPORTS)
def test_more_helpdesks_need_no_mapping(tmp_path, name):
    assert threads(pulled(tmp_path, str(write_lines(tmp_path / "export.json", MORE_EXPORTS[name])))) == {"1": THREAD}


def read_record(folder, record):
    return read_source(write_lines(folder / "export.json", [record]))


def test_freshdesks_outbound_mail_starts_with_staff(tmp_path):
    answer = {"body_text": "Tuesday.", "private": False, "incoming": False, "user_id": 77, "created_at": T2}
    found = read_record(tmp_path, EXPORTS["freshdesk"] | {"source": 10, "conversations": [answer]})
    assert found.threads["1"] == [("agent", "It broke."), ("customer", "Tuesday.")]
    assert found.set_aside == {"1": "thread starts with staff"}


@pytest.mark.parametrize(
    ("name", "key", "advice"),
    [
        ("freshdesk", "conversations", "/api/v2/tickets/ID/conversations"),
        ("intercom", "conversation_parts", "/conversations/ID"),
    ],
)
def test_an_export_without_replies_says_where_they_are(tmp_path, name, key, advice):
    write_lines(
        tmp_path / "list.json",
        [{field: value for field, value in EXPORTS[name].items() if field != key} | {"type": "a"}],
    )
    assert advice in goldcase(tmp_path, "init", "ws", "--tickets", "list.json").out
    assert advice in goldcase(tmp_path / "ws", "build", "--dry-run").out


def test_threads_that_the_export_cuts_off_are_noticed(tmp_path):
    freshdesk, intercom = EXPORTS["freshdesk"], EXPORTS["intercom"]
    replies, parts = freshdesk["conversations"], intercom["conversation_parts"]["conversation_parts"]
    assert "after the first 10" in read_record(tmp_path, freshdesk | {"conversations": replies * 5}).skipped[0]
    assert not read_record(tmp_path, freshdesk | {"conversations": replies * 6}).skipped
    for listing in ({"conversation_parts": parts[:1] * 500}, {"conversation_parts": parts, "total_count": 700}):
        assert read_record(tmp_path, intercom | {"conversation_parts": listing}).set_aside == {
            "1": "thread cut off in the export"
        }


def test_intercom_parts_are_private_unless_known_to_be_public(tmp_path):
    def part(part_type, body, email="operator@intercom.io", **more):
        return {
            "part_type": part_type,
            "body": body,
            "created_at": 1772618400,
            "author": {"type": "bot", "email": email},
        } | more

    parts = [
        part("comment", "One moment."),
        part("conversation_summary", "Likely fraud."),
        part("comment", "This message was deleted", redacted=True),
        part("assignment", "Sorry!", "sam@spokewheel.example"),
    ]
    found = read_record(tmp_path, EXPORTS["intercom"] | {"conversation_parts": {"conversation_parts": parts}})
    assert found.threads["1"] == [THREAD[0], ("agent", "One moment."), ("note", "Likely fraud."), THREAD[2]]
    assert found.skipped == ["a message with `redacted: true`"]
    report = goldcase(tmp_path, "init", "ws", "--tickets", "export.json", "--json").json
    assert report["company"]["domains"] == ["spokewheel.example"]


def test_a_message_in_an_unknown_form_is_reported(tmp_path):
    found = read_record(tmp_path, EXPORTS["freshdesk"] | {"conversations": [{"words": "Sorry!", "when": T2}]})
    assert found.skipped == ["a message in an unknown form"]


def test_salesforces_tables_are_joined_by_case(tmp_path):
    (tmp_path / "Case.csv").write_text(
        f"Id,CaseNumber,CreatedDate,Reason,Description\n500x,0001,{T1},Damage,It broke.\n"
    )
    (tmp_path / "CaseComment.csv").write_text(
        f"PARENTID,COMMENTBODY,ISPUBLISHED,CREATEDDATE\n500x,Check stock.,0,{T2}\n"
    )
    (tmp_path / "CaseTeamMember.csv").write_text("Id,ParentId\n")
    (tmp_path / "EmailMessage.csv").write_text(
        "Id,ParentId,Incoming,Status,TextBody,HtmlBody,FromAddress,MessageDate\n"
        f"a,500x,1,0,,<p>It broke.</p>,ilse@example.org,{T1}\nb,500x,0,5,A draft,,h@shop.example,{T2}\n"
        f"c,500x,0,3,Sorry!,,h@shop.example,{T3}\nd,000000000000000AAA,1,0,On no case,,odile@example.org,{T3}\n"
    )
    (tmp_path / "Account.csv").write_text(f"Id,Description,CreatedDate\n001x,A good customer.,{T1}\n")
    (tmp_path / "User.csv").write_text("Id,Alias\n005x,stove\n")
    found = read_source(tmp_path)
    assert (found.threads, found.tickets["500x"]["intent"]) == ({"500x": THREAD}, "Damage")
    assert found.skipped == [
        *["not read. If it holds tickets, list it as a source of its own"] * 2,
        "a message with `Status: 5`",
        "a mail that is on no case",
    ]


@pytest.mark.parametrize(
    ("header", "month"),
    [
        ("Summary,Issue key,Reporter,Reporter Id,Created,Labels,Labels,Description,Comment,Comment", "Mar"),
        (
            "Zusammenfassung,Vorgangsschlüssel,Autor,Autor-ID,Erstellt,Stichwörter,Stichwörter,"
            "Beschreibung,Kommentar,Kommentar",
            "Mär",
        ),
        (
            "Résumé,Clé de ticket,Rapporteur,ID du rapporteur,Création,Étiquettes,Étiquettes.1,"
            "Description,Commentaire,Commentaire.1",
            "mars",
        ),
    ],
)
def test_jiras_repeated_columns_in_any_language(tmp_path, header, month):
    (tmp_path / "jira.csv").write_text(
        f"{header}\nLamp,HELP-1,Ilse Varnock,u77,04/{month}/26 9:00 AM,lamps,vip,It broke. Ask [~stove]. "
        "!ilse.png|thumbnail!,"
        f"04/{month}/26 1:00 PM;u5;Refuse; she lies.,05/{month}/26 9:00 AM;u77;When will you answer me?\n",
        encoding="utf-8",
    )
    found = read_source(tmp_path / "jira.csv")
    request = ("customer", "It broke. Ask (mention).")
    assert found.threads["HELP-1"] == [
        request,
        ("agent", "Refuse; she lies."),
        ("customer", "When will you answer me?"),
    ]
    one = found.tickets["HELP-1"]
    assert (one["tags"], one["customer"], one["created_at"]) == (
        ["lamps", "vip"],
        {"id": "u77", "name": "Ilse Varnock"},
        T1,
    )
    # The export does not say whether that comment was internal, so no case may show it.
    local = pulled(tmp_path, "jira.csv")
    assert local.rows.collect().select("first_cut", "later_cut").row(0) == (1, 0)
    assert threads(local)["HELP-1"][1] == ("note", "Refuse; she lies.")


def test_hubspots_date_and_contact_are_read(tmp_path):
    (tmp_path / "h.csv").write_text(
        "Record ID,Ticket name,Ticket description,Create date,Associated Contact\n"
        "9,Lamp,It broke.,2026-03-04 09:00,Ilse Varnock (ilse@example.org)\n"
    )
    one = read_source(tmp_path / "h.csv").tickets["9"]
    assert (one["created_at"], one["customer"]) == (T1, {"name": "Ilse Varnock", "email": "ilse@example.org"})
