"""A mail's text is what a mail client would show."""

import base64
from datetime import UTC, datetime

import compressed_rtf
import pytest

from tests.helpers import goldcase
from tests.sources import outlook_files
from tests.sources.samples import read_source

HEAD = b"From: Ilse <ilse@example.org>\nDate: Wed, 4 Mar 2026 09:15:00 +0000\nMessage-ID: <1@x>\n"


def text_of(folder, content_type, body, more=b""):
    (folder / "one.eml").write_bytes(HEAD + more + b"Content-Type: " + content_type + b"\n\n" + body)
    found = read_source(folder / "one.eml")
    return found.threads["1@x"][0][1] if found.threads else found.skipped


@pytest.mark.parametrize(
    ("options", "body", "expected"),
    [
        (b"format=flowed", b"Card 4000 0073 \n1904 5520.\nThanks", "Card 4000 0073 1904 5520.\nThanks"),
        (b'Format="Flowed"; DelSp=Yes', b"To ilse@exam \r\nple.org or  \r\nme", "To ilse@example.org or me"),
        (b"format=flowed", b"> It is \n> late.\nYes.\n-- \nIlse", "> It is late.\nYes.\n-- \nIlse"),
        (b"format=flowed", b">>A \n>B \n>c\n >d \n-- \nE", ">> A \n> B c\n>d \n-- \nE"),
        (b"format=fixed", b"One \nTwo", "One \nTwo"),
    ],
)
def test_soft_line_breaks_are_rejoined(tmp_path, options, body, expected):
    assert text_of(tmp_path, b"text/plain; " + options, body) == expected


@pytest.mark.parametrize("label", [b"iso-8859-1", b"us-ascii", b"utf-8", b"windows-1252", b"unknown-8bit"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_wrong_charset_label_garbles_nothing(tmp_path, label, encoding):
    text = "Jörg O’Quill didn’t get the €20."
    assert text_of(tmp_path, b"text/plain; charset=" + label, text.encode(encoding)) == text


def test_a_right_label_is_believed(tmp_path):
    assert text_of(tmp_path, b"text/plain; charset=koi8-r", "Где заказ?".encode("koi8-r")) == "Где заказ?"


def test_a_character_split_over_two_encoded_words_and_escaped_from_lines(tmp_path):
    subject = b"Subject: =?utf-8?Q?T=C3?=\n =?utf-8?Q?=BCr?=\n"
    (tmp_path / "a.mbox").write_bytes(b"From x Wed Mar  4 09:15:00 2026\n" + HEAD + subject + b"\n>>From a\n>From b\n")
    found = read_source(tmp_path / "a.mbox")
    assert (found.tickets["1@x"]["subject"], found.threads["1@x"][0][1]) == ("Tür", ">From a\nFrom b")


@pytest.mark.parametrize(
    ("plain", "expected"),
    [
        (b"Your client cannot show this message. Please open it in one that can.", "The vase came in pieces."),
        (b"", "The vase came in pieces."),
        (b"The vase came in *pieces*.", "The vase came in *pieces*."),
    ],
)
def test_a_plain_part_is_taken_only_if_it_says_what_the_html_says(tmp_path, plain, expected):
    parts = b"--b\n\n" + plain + b"\n--b\nContent-Type: text/html\n\n<p>The vase came in <b>pieces</b>.</p>\n--b--"
    assert text_of(tmp_path, b"multipart/alternative; boundary=b", parts) == expected


@pytest.mark.parametrize(
    ("media_type", "content", "expected"),
    [
        (b"application/ms-tnef", outlook_files.winmail("The café table split."), "The café table split."),
        (b"application/ms-tnef", b"not TNEF at all", ["a mail whose text is encrypted or unreadable"]),
        (b"application/pkcs7-mime", b"sealed", ["a mail whose text is encrypted or unreadable"]),
    ],
)
def test_text_inside_a_container_is_read_or_counted(tmp_path, media_type, content, expected):
    encoded = b"Content-Transfer-Encoding: base64\n"
    assert text_of(tmp_path, media_type, base64.encodebytes(content), encoded) == expected


def test_a_folder_of_outlook_and_thunderbird_files(tmp_path):
    folder = tmp_path / "mail"
    folder.mkdir()
    sent = {0x0039: datetime(2026, 3, 4, 10, tzinfo=UTC), 0x0037: "Re: Lamp", 0x1035: "<2@x>", 0x1042: "<1@x>"}
    sender = {0x0C1A: "Sam Tove", 0x0C1F: "/O=SHOP/CN=SAM", 0x5D01: "sam@shop.example"}
    body = {0x1009: compressed_rtf.compress(rb"{\rtf1\ansi So sorry, Ilse.\par}")}
    (folder / "reply.msg").write_bytes(outlook_files.msg(sent | sender | body, {0x0C15: 1, 0x3003: "ilse@example.org"}))
    (folder / "torn.msg").write_bytes(b"\xd0\xcf\x11\xe0 and no more")
    (folder / "Inbox").write_bytes(
        b"From - Wed Mar  4 09:15:00 2026\n" + HEAD + b"To: help@shop.example\n\nIt broke.\n"
    )
    (folder / "Inbox.msf").write_text("// <!-- <mdb:mork")
    (folder / "2019.pst").write_bytes(b"!BDN\0\0")
    assert read_source(folder).threads == {"1@x": [("customer", "It broke."), ("agent", "So sorry, Ilse.")]}
    shown = goldcase(tmp_path, "init", "ws", "--tickets", "mail").out
    assert "2019.pst: not read. Convert it to mbox" in shown and "a damaged .msg file" in shown and "msf" not in shown
    assert "readpst" in goldcase(tmp_path, "init", "other", "--tickets", "mail/2019.pst", code=2).err
