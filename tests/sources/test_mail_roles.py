"""Who wrote each mail, and whether the customer ever saw it."""

import mailbox

import pytest

from tests.sources.samples import read_source
from tests.sources.test_mail import mail, store

ILSE, SAM = "Ilse Varnock <ilse@example.org>", "Sam <sam@shop.example>"
GROUP = {"List_Post": "<mailto:help@shop.example>"}


def read(folder, *mails, domains=("shop.example",)):
    return read_source(store(folder / "box.mbox", mails), domains)


def roles(found, one_id="m1@x"):
    return [role for role, _ in found.threads[one_id]]


@pytest.mark.parametrize(
    ("sender", "body", "headers"),
    [
        ("Website <no-reply@shop.example>", "It broke.", {"Reply_To": ILSE}),
        ("help@shop.example", "It broke.", {"Reply_To": ILSE}),
        ("Formly <robot@formly.example>", "It broke.", {"Reply_To": ILSE}),
        ("wordpress@shop.example", f"From: {ILSE}\n\nMessage Body:\nIt broke.", {}),
        ("forms@formly.example", "Name:\nIlse Varnock\n\nE-Mail:\nilse@example.org\n\nNachricht:\nKaputt.", {}),
    ],
)
def test_a_contact_form_is_from_whoever_filled_it_in(tmp_path, sender, body, headers):
    found = read(tmp_path, mail(1, sender, body, **headers))
    assert found.tickets["m1@x"]["customer"] == {"name": "Ilse Varnock", "email": "ilse@example.org"}
    assert (roles(found), found.set_aside) == (["customer"], {})


@pytest.mark.parametrize(
    ("sender", "body", "headers"),
    [
        (SAM, "Do not pay her.", {"Reply_To": "sam.home@example.org"}),
        (SAM, "Email: ilse@example.org\nComment: do not pay her.", {}),
        ("noreply@shop.example", "New order.\nEmail: ilse@example.org", {}),
    ],
)
def test_mail_among_staff_is_no_contact_form(tmp_path, sender, body, headers):
    assert roles(read(tmp_path, mail(1, sender, body, **headers))) == ["note"]


@pytest.mark.parametrize("domains", [["shop.example"], []])
def test_the_companys_own_group_is_its_inbox(tmp_path, domains):
    found = read(
        tmp_path,
        mail(1, ILSE, **GROUP),
        mail(2, SAM, reply_to=1, To="lead@shop.example, help@shop.example", **GROUP),
        mail(3, "tomas@example.org", reply_to=1, **GROUP),
        mail(4, SAM, reply_to=1, To=ILSE, Cc="help@shop.example", **GROUP),
        domains=domains,
    )
    assert roles(found) == ["customer", "note", "customer", "agent"]


def test_a_group_on_which_outsiders_answer_one_another_is_public(tmp_path):
    asked = [mail(1, ILSE, **GROUP), mail(2, "odile@example.org", **GROUP)]
    answers = [mail(2 + number, "tomas@example.org", reply_to=number, **GROUP) for number in (1, 2)]
    assert roles(read(tmp_path, *asked, *answers, mail(5, SAM, reply_to=1, **GROUP))) == ["customer", "agent", "agent"]


@pytest.mark.parametrize(
    ("headers", "reason"),
    [
        ({"X_Gmail_Labels": "Drafts"}, "a draft"),
        ({"X_Gmail_Labels": "Geöffnet,Papierkorb"}, "a mail in the bin"),
        ({"X_Mozilla_Status": "0009"}, "a mail in the bin"),
        ({"Auto_Submitted": "auto-replied"}, "an automatic reply or bounce within a thread"),
        ({"subject": "Automatic reply: Lamp"}, "an automatic reply or bounce within a thread"),
    ],
)
def test_what_staff_never_sent_or_wrote_is_left_out_and_counted(tmp_path, headers, reason):
    found = read(tmp_path, mail(1, ILSE), mail(2, SAM, reply_to=1, To=ILSE, **headers))
    assert (roles(found), found.skipped) == (["customer"], [reason])


def test_a_customers_out_of_office_is_still_a_ticket(tmp_path):
    assert read(tmp_path, mail(1, ILSE, Auto_Submitted="auto-replied")).tickets["m1@x"]["tags"] == ["auto-reply"]


def test_folders_of_drafts_and_binned_mail_are_counted(tmp_path):
    store(tmp_path / "Inbox", [mail(1, ILSE)])
    store(tmp_path / "Trash", [mail(2, "odile@example.org")])
    store(tmp_path / ".Drafts", [mail(3, SAM, reply_to=1, To=ILSE)], mailbox.Maildir)
    found = read_source(tmp_path)
    assert (found.threads, sorted(found.skipped)) == (
        {"m1@x": [("customer", "It broke.")]},
        ["a draft", "a mail in the bin"],
    )
