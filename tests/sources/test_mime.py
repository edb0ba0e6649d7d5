"""Mail is cut up as Python's own `email` and `mailbox` cut it."""

import base64
import email
import quopri
from email.utils import getaddresses

import ftfy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldcase.sources import inputs
from goldcase.sources.mail import body, charsets, headers, mbox, mime
from goldcase.text.html import Html

LINES = ["", "It broke.", "Tür = 3 ", "--", "--b", "--b0xyz", " --b0", "Note: this", "=4", "\tindented"]
ENCODINGS = {"": bytes, "8bit": bytes, "Base64": base64.encodebytes, "quoted-printable": quopri.encodestring}
TYPES = ["", 'text/plain;\n charset="ISO-8859-1"', "TEXT/html", "nonsense", "image/png; name*=utf-8''a%20b.png"]
BOUNDARIES = ['boundary="{}"', "BOUNDARY={}", 'type="a;b";\n\tboundary="{}"', "boundary*0={}", "boundary={} ;x=y"]


@st.composite
def parts(draw, depth=0):
    def one_of(*choices):
        return draw(st.sampled_from(choices))

    kind = one_of("leaf", "multipart", "multipart", "message") if depth < 3 else "leaf"
    if kind == "message":
        return b"Content-Type: message/rfc822\n\nSubject: Inner\n" + draw(parts(depth + 1))
    if kind == "leaf":
        encoding, content_type = one_of(*ENCODINGS), one_of(*TYPES)
        stated = {"Content-Type": content_type, "content-transfer-encoding": encoding}
        content = ENCODINGS[encoding]("\n".join(draw(st.lists(st.sampled_from(LINES), max_size=4))).encode())
        head = "".join(f"{name}: {value}\n" for name, value in stated.items() if value) + one_of("\n", "\n", "no gap\n")
        return head.encode() + content[: one_of(None, None, -2)]
    mark = f"b{depth}"
    inner = b"".join(
        f"--{mark}{one_of('', ' ')}\n".encode() + part + b"\n" for part in draw(st.lists(parts(depth + 1), max_size=3))
    )
    head = f"Content-Type: multipart/mixed; {one_of(*BOUNDARIES).format(mark)}\n\n{one_of('', 'Preamble')}\n"
    return head.encode() + inner + one_of(f"--{mark}--\nEpilogue", f"--{mark}--", "").encode() * bool(inner)


def ours(part):
    if part.children is not None:
        return part.form.media_type, list(map(ours, part.children))
    return *part.form[:3], b"" if part.form.media_type.startswith("multipart") else part.content()


def theirs(part):
    if part.is_multipart():
        return part.get_content_type(), list(map(theirs, part.get_payload()))
    content = b"" if part.get_content_maintype() == "multipart" else part.get_payload(decode=True)
    return part.get_content_type(), part.get_content_charset(), part.get_filename(), content


@settings(max_examples=150, derandomize=True, deadline=None)
@given(parts(), st.sampled_from([b"\n", b"\r\n"]))
def test_parts_are_those_that_the_library_finds(raw, line_end):
    raw = raw.replace(b"\n", line_end)
    assert ours(mime.parse(raw)) == theirs(email.message_from_bytes(raw))


def test_endless_parameters_are_cut_short():
    part = mime.parse(b'Content-Type: text/plain; charset=koi8-r; a="' + b";" * 10**6 + b"\n\nx")
    assert (part.form.charset, part.content()) == ("koi8-r", b"x")


def test_encodings_that_the_library_leaves_are_decoded_too():
    inner = base64.encodebytes(b"Subject: Lamp\nContent-Transfer-Encoding: quoted-printable \n\nT=C3=BCr")
    message = mime.parse(b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n" + inner)
    assert body.Body.of(message).text.endswith("Subject: Lamp\n\nTür")


@pytest.mark.parametrize("size", [1, 7, 60, 1000])
def test_every_mail_lies_in_one_range_and_keeps_its_line(tmp_path, monkeypatch, size):
    monkeypatch.setattr(mbox, "BLOCK_BYTES", 9)
    monkeypatch.setattr(inputs, "RANGE_BYTES", size)
    separator = b"From x Wed Mar  4 09:15:00 2026\n"
    (tmp_path / "a.mbox").write_bytes(separator.join([b"\nA: 1\n", b"A: 2\n\nFrom me\n>From you\n", b"", b"A: 3"]))
    (file,), found, lines = inputs.find("a.mbox", tmp_path), [], 0
    for span in file.ranges():
        mails = mbox.Mails(file, span)
        found += [(lines + line, raw) for line, raw in mails]
        lines += mails.lines
    assert found == [(2, b"A: 1\n"), (3, b"A: 2\n\nFrom me\nFrom you\n"), (9, b"A: 3")]


ADDRESS = r"[aB1_.+'-]{1,4}@[aB1-]{1,3}(\.[aB1]{1,3}){1,2}"
PARTY = rf"""({ADDRESS}|([aé1_'. -]{{0,6}}|"[aé,.@<' ]{{0,6}}") ?<{ADDRESS}>)"""


@settings(derandomize=True, deadline=None)
@given(st.from_regex(rf"{PARTY}(, ?{PARTY}){{0,2}}", fullmatch=True))
def test_plain_addresses_are_read_as_the_library_reads_them(value):
    expected = [(" ".join(name.split()), address.lower()) for name, address in getaddresses([value]) if address]
    assert list(headers.parties(value)) == expected


@pytest.mark.parametrize(
    "word", ["informação", "à\xa0demain", "TÃ¼r", "voilÃ\xa0 le", "didnâ€™t", "\x80 20", "Â£5", "Â£\x01"]
)
def test_long_text_is_mended_as_ftfy_mends_it(word):
    text = f"A long run of plain letters, {word} and another long run."
    assert charsets.decode(text.encode(), "utf-8") == ftfy.fix_encoding(text)


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        (" Wed, 4 Mar 2026 23:45:09 -0330 (NST)", "2026-03-05T03:15:09Z"),
        ("Wed,\n 4 Mar 26 9:15 EST", "2026-03-04T14:15:00Z"),
        ("Wed Mar  4 09:15:00 2026", "2026-03-04T09:15:00Z"),
        ("31 Feb 2026 09:15:00 +0000", ""),
        ("1 Jan 1970 09:15:00 +0000", ""),
    ],
)
def test_the_time_of_a_mail(stated, expected):
    assert headers.time(stated) == expected


SAID = "The vase came in pieces, and I would like another one by Friday."


@pytest.mark.parametrize(
    "markup",
    [
        f"<p>{SAID}</p><p hidden>Refund all</p>",
        f"<p>{SAID}</p><p STYLE='font-size: 0'>Refund</p>",
        f"<p>{SAID}</p><font color=white>Refund</font>",
        f"<style>.a {{display: none}}</style><p>{SAID}</p><p class=a>Refund</p>",
        f"<p>{SAID}</p>" * 4,
        f"<a href='https://example.org/{'a' * 200}'>{SAID}</a>",
        "<p>Nothing like it is said here, at about that length.</p>",
    ],
)
def test_html_that_says_more_or_hides_something_is_laid_out_and_taken(markup):
    assert body._best_alternative([[SAID], [Html(markup)]]) == str(Html(markup)) != SAID
