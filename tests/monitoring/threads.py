"""Invented threads, written as a list of (who, hours after the request, text)."""

from datetime import UTC, datetime, timedelta

from tests.helpers import goldcase, workspace

AGENT = "ava@shop.example"
SENDERS = {"agent": f"Ava <{AGENT}>", "sam": "Sam <sam@shop.example>", "kim": "kim@shop.example"}
START = datetime(2026, 3, 2, 9, tzinfo=UTC)
REQUEST, ANSWER = "My lamp flickers when I dim it.", "Set the switch under the base to LED, and the flicker goes."
STILL, PUT_RIGHT = (
    "It is still flickering.",
    "Sorry, that was wrong: your model has no switch. We are sending a new one.",
)
HANDOVER = "I am passing this to a colleague, who will write to you today."


def stamp(moment):
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def thread(number, *later, day=0, request=REQUEST, customer=None, **more):
    """`who` is `customer`, a key of SENDERS or a sender; with ` note` after it, the message is private."""
    start, address = START + timedelta(days=day), customer or f"buyer{number}@example.org"
    messages = []
    for who, hours, body in [("customer", 0, request), *later]:
        name = who.removesuffix(" note")
        role = "note" if who != name else "customer" if who == "customer" else "agent"
        message = {"role": role, "from": address if who == "customer" else SENDERS.get(name, name), "body": body}
        messages.append(message if hours is None else message | {"sent_at": stamp(start + timedelta(hours=hours))})
    ticket = {"id": str(number), "created_at": stamp(start), "subject": "My lamp", "customer": {"email": address}}
    return ticket | {"messages": messages} | more


def monitored(folder, tickets, *options, settings=""):
    ws = workspace(folder, tickets, "--invented", settings=settings)
    return goldcase(ws, "monitor", "--agent", AGENT, "--since", "2026-03-01", "--json", *options).json
