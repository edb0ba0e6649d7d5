"""Reading and threading an mbox, against a plain script. `--sizes` counts invented mails; real ones are a tenth."""

import re
import sys
from datetime import datetime
from email.header import Header
from email.utils import format_datetime, formataddr, parseaddr
from functools import partial
from itertools import count, islice

from benchmarks.measuring import invented_tickets, kept, measure, pull
from goldcase.sources import inputs
from goldcase.sources.mail import mbox

SEPARATOR = b"From MAILER-DAEMON Wed Mar  4 09:15:00 2026\n"
INBOX = "Fernhollow <help@fernhollow.example>"


def run(options):
    boxes = {path.name: path for path in options.mbox}
    for size in [] if boxes else options.sizes:
        invented = mails_of(invented_tickets(size, options.seed))
        boxes[f"{size} invented"] = kept(
            f"mails-{size}-{options.seed}.mbox", partial(write, mails=islice(invented, size))
        )
        real = _again_and_again(sorted((options.data / "mail").glob("*.mbox")))
        boxes[f"{size // 10} real"] = kept(f"real-{size // 10}.mbox", partial(write, mails=islice(real, size // 10)))
    return {name: _compare(path, options.policies) for name, path in boxes.items()}


def _compare(path, policies):
    ours = pull(path)
    result = {"gigabytes": round(path.stat().st_size / 1e9, 2), "goldcase": ours.figures() | _threads(ours)}
    for policy in policies:
        theirs = measure(sys.executable, "-m", "benchmarks.mailbox_peer", policy, path)
        result[policy] = (
            theirs.figures() | _threads(theirs) | {"times as fast": round(theirs.seconds / ours.seconds, 2)}
        )
    return result


def _threads(done):
    return {"threads": int(done.output.split()[-1])}


def write(path, mails):
    with path.open("wb") as file:
        file.writelines(SEPARATOR + re.sub(rb"\n(>*From )", rb"\n>\1", mail) + b"\n" for mail in mails)


def mails_of(tickets):
    """Each message as a mail with the fewest headers that a client would write."""
    for ticket in tickets:
        customer, earlier = formataddr((ticket["customer"]["name"], ticket["customer"]["email"])), []
        subject = ticket["subject"] if ticket["subject"].isascii() else Header(ticket["subject"]).encode()
        for number, message in enumerate(ticket["messages"]):
            staff = formataddr(parseaddr(message.get("from") or INBOX))
            sender, to = {"customer": (customer, INBOX), "agent": (staff, customer), "note": (staff, INBOX)}[
                message["role"]
            ]
            own = f"<{ticket['id']}.{number}@mail.example>"
            yield (
                f"Message-ID: {own}\nDate: {format_datetime(datetime.fromisoformat(message['sent_at']))}\n"
                f"From: {sender}\nTo: {to}\nSubject: {'Re: ' if earlier else ''}{subject}\n"
                + (f"In-Reply-To: {earlier[-1]}\nReferences: {' '.join(earlier)}\n" if earlier else "")
                + "MIME-Version: 1.0\nContent-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: 8bit\n\n"
                f"{message['body']}\n"
            ).encode()
            earlier.append(own)


def _again_and_again(paths):
    """Each round has its own ids, addresses and subjects, so that it makes new threads and no cache knows it."""
    mails = [raw for path in paths for _, raw in mbox.Mails(inputs.find(str(path), path.parent)[0])]
    for number in count():
        for head, blank, body in (mail.partition(b"\n\n") for mail in mails):
            fresh = re.sub(rb"\nSubject:.*(?:\n[ \t].*)*", rb"\g<0> %d" % number, head.replace(b"@", b"-%d@" % number))
            yield fresh + blank + body
