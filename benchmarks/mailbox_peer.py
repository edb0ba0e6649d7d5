"""python -m benchmarks.mailbox_peer POLICY FILE: a plain script that threads an mbox with `mailbox` and `email`.

It takes the plain text of each mail, or else its HTML as it stands. It tells no roles apart and stores nothing.
"""

import email
import email.policy
import mailbox
import re
import sys
from collections import defaultdict
from contextlib import suppress
from email.header import decode_header, make_header
from email.utils import getaddresses, parsedate_to_datetime


def with_compat32(path):
    def text(value):
        return str(make_header(decode_header(value)))

    for message in mailbox.mbox(path):
        with suppress(ValueError, LookupError):
            mail = {
                field: [(text(name), address) for name, address in getaddresses(message.get_all(field, []))]
                for field in ("from", "to", "cc")
            }
            parts = {part.get_content_type(): part for part in reversed(list(message.walk()))}
            part = parts.get("text/plain", parts.get("text/html"))
            if part is not None:
                mail["body"] = part.get_payload(decode=True).decode(part.get_content_charset("utf-8"), "replace")
            date = parsedate_to_datetime(message["date"])
            yield message, mail | {"subject": text(message.get("subject", "")), "time": date.timestamp()}


def with_default(path):
    def parse(file):
        return email.message_from_binary_file(file, policy=email.policy.default)

    for message in mailbox.mbox(path, factory=parse):
        with suppress(ValueError, LookupError, AttributeError):
            mail = {
                field: [(one.display_name, one.addr_spec) for one in getattr(message[field], "addresses", ())]
                for field in ("from", "to", "cc")
            }
            if (part := message.get_body(("plain", "html"))) is not None:
                mail["body"] = part.get_content()
            yield message, mail | {"subject": str(message["subject"]), "time": message["date"].datetime.timestamp()}


def threads(parsed):
    root, mails = {}, {}

    def find(key):
        while root.setdefault(key, key) != key:
            root[key] = key = root[root[key]]
        return key

    for message, mail in parsed:
        own = str(message["message-id"]).strip()
        mails[own] = mail
        for parent in re.findall(r"<[^<>]+>", f"{message['references']} {message['in-reply-to']}"):
            root[find(own)] = find(parent)
    found = defaultdict(list)
    for own, mail in mails.items():
        found[find(own)].append(mail)
    return [sorted(thread, key=lambda mail: mail["time"]) for thread in found.values()]


if __name__ == "__main__":
    policy, path = sys.argv[1:]
    print(len(threads({"compat32": with_compat32, "default": with_default}[policy](path))))
