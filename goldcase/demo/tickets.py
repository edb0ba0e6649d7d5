"""Inventing tickets from a seed: threads, signatures, forwards, a peak week, and the ugly ones."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache
from itertools import accumulate
from random import Random
from typing import Any

from anyascii import anyascii
from faker import Faker

from goldcase.demo import phrases
from goldcase.schemas.ticket import Message, Ticket

HELP = "help@fernhollow.example"
FIRST_DAY, PEAK = date(2026, 1, 1), date(2026, 11, 23)
_LOCALES = ("en_US", "en_GB", "en_IN", "de_DE", "es_MX", "fr_FR", "pl_PL", "en_NG")


@dataclass(frozen=True)
class Truth:
    """What the generator knows of a ticket, from which its label follows."""

    intent: str
    twists: tuple[str, ...]


@cache
def _parsed(template: str) -> list[Any]:
    """A template as a sequence of texts and choices; a choice is a list of such sequences."""
    stack: list[list[list[Any]]] = [[[]]]
    for piece in re.split(r"([(|)])", template):
        if piece == "(":
            stack.append([[]])
        elif piece == "|":
            stack[-1].append([])
        else:
            item = stack.pop() if piece == ")" else piece
            stack[-1][-1].append(item)
    return stack[0][0]


class Inventor:
    def __init__(self, seed: int, customers: int) -> None:
        self._random, self._customers = Random(seed), customers
        fakers = [Faker(locale) for locale in _LOCALES]
        for faker in fakers:
            faker.seed_instance(seed)
        self._given = [faker.first_name() for faker in fakers for _ in range(125)]
        self._family = [faker.last_name() for faker in fakers for _ in range(127)]
        self._streets = [f"{fakers[0].street_name()}, {fakers[0].city()}, {fakers[0].state_abbr()}" for _ in range(400)]
        self._firms = [fakers[0].last_name() + self.say(" (Partners|Consulting|Labs|Group Ltd)") for _ in range(100)]
        self._intents, self._shares = (
            list(phrases.INTENTS),
            list(accumulate(share for share, _, _ in phrases.INTENTS.values())),
        )

    def say(self, template: str, details: dict[str, Any] | None = None) -> str:
        pick = self._random.random

        def spell(sequence: list[Any]) -> str:
            return "".join([item if type(item) is str else spell(item[int(pick() * len(item))]) for item in sequence])

        text = spell(_parsed(template))
        return text.format_map(details).strip() if details else text

    def tickets(
        self, count: int, first_day: date = FIRST_DAY, days: int = 365, first_id: int = 100_000
    ) -> Iterator[tuple[Ticket, Truth]]:
        calendar = [first_day + timedelta(days=number) for number in range(days)]
        volume = [
            (1 + number / 1000) * (0.5 if day.weekday() > 4 else 1) * (3 if 0 <= (day - PEAK).days < 7 else 1)
            for number, day in enumerate(calendar)
        ]
        for number, day in enumerate(sorted(self._random.choices(calendar, volume, k=count)), first_id):
            yield self._ticket(
                str(number),
                datetime(day.year, day.month, day.day, 7) + timedelta(seconds=self._random.randrange(50_000)),
            )

    def _name(self, number: int) -> str:
        return f"{self._given[number * 7 % len(self._given)]} {self._family[number * 13 % len(self._family)]}"

    def _ticket(self, ticket_id: str, moment: datetime) -> tuple[Ticket, Truth]:
        random = self._random
        (intent,) = random.choices(self._intents, cum_weights=self._shares)
        customer = int(self._customers * random.random() ** 1.3)
        name, age = self._name(customer), random.choice((2, 4, 6, 9, 12, 17, 22, 27, 41, 55))
        details = {
            "name": name,
            "email": f"{re.sub(r'[^a-z]+', '.', anyascii(name).lower())}{customer % 97}"
            f"@example.{('org', 'com', 'net')[customer % 3]}",
            "phone": f"({200 + customer % 700}) 555-01{customer % 100:02}",
            "other": self._name(random.randrange(10**6)),
            "order": f"FH-{random.randrange(10**5, 10**6)}",
            "product": self.say(phrases.PRODUCTS),
            "total": f"{min(4000, 15 + random.lognormvariate(4.7, 0.9)):.2f}",
            "ordered": f"{moment - timedelta(days=age + 4):%B} {(moment - timedelta(days=age + 4)).day}",
            "postcode": str(random.randrange(10_001, 99_999)),
            "last4": str(random.randrange(3001, 9999)),
            "born": f"{random.randrange(1, 29)} March {random.randrange(1950, 2000)}",
        }
        details["address"] = f"{random.randrange(1, 900)} {random.choice(self._streets)} {details['postcode']}"
        twists = tuple(twist for twist, (chance, _) in phrases.TWISTS.items() if random.random() < chance)
        subject, body, twists = self._opening(intent, details, twists)
        messages = self._thread(body, details, moment)
        if "attachment only" in twists:
            messages[0]["attachments"] = [{"type": "image/jpeg", "size": random.randrange(10**5, 10**6)}]
        waiting = intent in ("order_status", "change_address")
        status = (
            random.choice(("processing", "processing", "shipped", "shipped", "delivered")) if waiting else "delivered"
        )
        order = {
            "id": details["order"],
            "status": status,
            "total": float(details["total"]),
            "product": details["product"],
        }
        ticket: Ticket = {
            "id": ticket_id,
            "created_at": f"{moment.isoformat()}Z",
            "subject": subject,
            "customer": {"id": str(customer), "name": name, "email": details["email"]},
            "intent": intent,
            "tags": [tag for tag, share in (("escalated", 0.015), ("spam", 0.005)) if random.random() < share],
            "state": {
                "plan": ("basic", "basic", "club", "basic", "club", "trade")[customer % 6],
                "refunds_90d": (0, 0, 0, 0, 0, 0, 1, 0, 2, 0, 3, 0, 4)[customer % 13],
            },
            "messages": messages,
            "fixtures": {"get_order": order | ({"days_since_delivery": age} if status == "delivered" else {})},
        }
        return ticket, Truth(intent, twists)

    def _opening(
        self, intent: str, details: dict[str, str], twists: tuple[str, ...]
    ) -> tuple[str, str, tuple[str, ...]]:
        random, (_, subject_line, request) = self._random, phrases.INTENTS[intent]
        subject, oddity = self.say(subject_line, details), random.random()
        if oddity < 0.003:
            return "Automatic reply: your order", self.say(phrases.AWAY, details), ("unclear",)
        if oddity < 0.007:
            return subject, self.say("(Help|Hello?|Update?|Urgent|Anyone?|Well?|)"), ("unclear", "attachment only")
        if oddity < 0.03 and intent == "order_status":
            return "Lieferung", self.say(phrases.GERMAN if oddity < 0.022 else phrases.POLISH, details), ()
        said = [
            self.say(request, details),
            *(self.say(aside, details) for aside in random.sample(phrases.ASIDES, random.randrange(1, 4))),
        ]
        text = " ".join(said + [self.say(phrases.TWISTS[twist][1]) for twist in twists])
        style = random.random()
        if style < 0.08:
            return subject.lower(), f"{text}\n{details['name'].split()[0]}".lower(), twists
        parts = [
            self.say(phrases.GREETING),
            textwrap.fill(text, 72, break_on_hyphens=False, break_long_words=False) if style < 0.2 else text,
            self._signature(details),
        ]
        if style > 0.98:
            subject, other = f"Fwd: {subject}", details["other"]
            parts.append(
                f"---------- Forwarded message ---------\nFrom: {other} "
                f"<{anyascii(other).split()[-1].lower()}@example.net>\n"
                f"To: {details['name']} <{details['email']}>\nCc: {self._name(random.randrange(10**6))} "
                f"<family{random.randrange(99)}@example.org>\n\n"
                f"{details['name'].split()[0]}, could you take this up with the shop?\n{other.split()[0]}"
            )
        return subject, "\n\n".join(filter(None, parts)), twists

    def _signature(self, details: dict[str, str]) -> str:
        style, name = self._random.random(), details["name"]
        if style < 0.5:
            return f"{self.say(phrases.CLOSING)}\n{name.split()[0] if style < 0.3 else name}"
        if style < 0.65:
            return f"{name.split()[0]}\n\nSent from my iPhone"
        if style < 0.85:
            return f"{self.say(phrases.CLOSING)}\n{name}\n{details['phone']}"
        block = (
            f"{name}\n{self.say(phrases.JOB)}\n{self._random.choice(self._firms)}\n{details['address']}\nTel: "
            f"{details['phone']}"
        )
        return f"{self.say(phrases.CLOSING)}\n\n{block}" + (f"\n\n{phrases.FOOTER}" if style > 0.94 else "")

    def _thread(self, body: str, details: dict[str, str], moment: datetime) -> list[Message]:
        random, sender = self._random, f"{details['name']} <{details['email']}>"
        messages: list[Message] = [
            {"role": "customer", "sent_at": f"{moment.isoformat()}Z", "from": sender, "to": [HELP], "body": body}
        ]
        staff = self._name(10**6 + random.randrange(8)).split()[0]
        for round_number in range(random.choices((0, 1, 2, 4), (62, 28, 7, 3))[0]):
            sent = [f"{(moment + timedelta(hours=9 * round_number + hours)).isoformat()}Z" for hours in (2, 3, 6)]
            reply = f"Hi {details['name'].split()[0]},\n\n{self.say(phrases.REPLY)}\n\n{staff}\nFernhollow"
            if random.random() < 0.25:
                messages.append({"role": "note", "sent_at": sent[0], "body": self.say(phrases.NOTE, details)})
            messages.append({"role": "agent", "sent_at": sent[1], "from": f"Fernhollow <{HELP}>", "body": reply})
            if (answer := random.random()) < 0.6 or round_number:
                quoted = f"On {moment:%a, %b %d, %Y} at 11:02 AM Fernhollow <{HELP}> wrote:\n" + textwrap.indent(
                    reply, "> ", lambda _: True
                )
                words = self.say(phrases.THANKS if answer < 0.15 else phrases.FOLLOW_UP, details)
                messages.append(
                    {"role": "customer", "sent_at": sent[2], "from": sender, "body": f"{words}\n\n{quoted}"}
                )
        return messages
