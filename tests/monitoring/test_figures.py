import csv
import random
from collections import Counter
from datetime import datetime, timedelta, timezone
from email.message import EmailMessage
from email.utils import format_datetime
from statistics import median
from typing import NamedTuple

import pytest

from goldcase.redaction import pipeline
from goldcase.redaction.house_rules import HouseRules
from goldcase.schemas.settings import Company, Source
from goldcase.sources import reader
from tests.helpers import goldcase, workspace
from tests.monitoring.test_wording import AWAY, ENDS_IT, GOES_ON, STAFF
from tests.monitoring.threads import AGENT, ANSWER, HANDOVER, PUT_RIGHT, REQUEST, START, STILL, monitored, stamp, thread

DAY = 24
BOT = ("agent", 0.1, ANSWER)
FAR_LATER = "--as-of", "2026-09-01"


class Planted(NamedTuple):
    later: list
    side: str | None = "agent"
    marks: str = ""
    turns: int = 2
    more: dict | None = None


def kinds(pick):
    """What happens after the request, and what it must be counted as."""
    sam, forward = ("sam", 2, ANSWER), ("agent", 0.1, "I have forwarded this to our shipping team.")
    told = ("agent", 0.1, "I have told the warehouse to ship it today.")
    return {
        "silence": Planted([BOT]),
        "capitals": Planted([('"Help, Ava" <AVA@Shop.Example>', 0.1, ANSWER)]),
        "plus address": Planted([("ava+41@shop.example", 0.1, ANSWER)]),
        "thanks": Planted([BOT, ("customer", 3, pick(ENDS_IT))]),
        "welcome": Planted([BOT, ("customer", 3, pick(ENDS_IT)), ("sam", 4, "You're welcome!")]),
        "away": Planted([BOT, ("customer", 0.2, pick(AWAY))]),
        "note": Planted([BOT, ("sam note", 5, PUT_RIGHT)]),
        "receipt": Planted([("desk@shop.example", 0, "We have received your request and will reply soon."), BOT]),
        "bounce": Planted([BOT, ("MAILER-DAEMON@example.org", 0.2, "550 no such user")], marks="bounced"),
        "day 8": Planted([BOT, ("customer", 8 * DAY, STILL), ("sam", 9 * DAY, PUT_RIGHT)]),
        "day 6": Planted(
            [BOT, ("customer", 6 * DAY, pick(GOES_ON)), ("agent", 6 * DAY + 1, ANSWER)], "agent", "reopened", 4
        ),
        "unanswered reopen": Planted([BOT, ("customer", 30, pick(GOES_ON))], marks="reopened"),
        "thanks, then not": Planted([BOT, ("customer", 1, "Thanks!"), ("customer", 50, STILL)], marks="reopened"),
        "taken up": Planted(
            [BOT, ("customer", 2, "Thanks. The code that you gave me has expired."), ("agent", 3, ANSWER * 2)],
            marks="reopened",
            turns=4,
        ),
        "asks back": Planted([("agent", 0.1, f"{ANSWER * 4} Which is it?"), ("customer", 2, "How?")], marks="reopened"),
        "asked": Planted(
            [("agent", 0.1, "Which model is it?"), ("customer", 2, "The tall one."), ("agent", 3, ANSWER)], turns=4
        ),
        "asked again": Planted(
            [("agent", 0.1, "Which model is it?"), ("customer", 2, "As I said, the lamp."), ("agent", 3, ANSWER)],
            marks="repeated",
            turns=4,
        ),
        "corrected": Planted([BOT, ("sam", 5, PUT_RIGHT)], marks="corrected", turns=3),
        "objected": Planted(
            [BOT, ("customer", 4, STILL), ("sam", 5, "A new lamp is on its way.")],
            marks="reopened corrected",
            turns=4,
            more={"tags": ["escalated"]},
        ),
        "gave up": Planted(
            [BOT, ("customer", 4, STILL), ("agent", 4.1, HANDOVER), ("sam", 5, ANSWER)],
            "agent",
            "reopened escalated",
            5,
        ),
        "handed over": Planted([("agent", 0.1, HANDOVER), sam], "people", "escalated", 3),
        "forwarded": Planted([forward, ("sam", 2, f"Sorry for the wait. {ANSWER}")], "people", "escalated", 3),
        "told the warehouse": Planted([told]),
        "told them in error": Planted([told, ("sam", 2, PUT_RIGHT)], marks="corrected", turns=3),
        "handed over by note": Planted([("agent note", 0.1, "Over the limit."), sam], "people", "escalated"),
        "handed over by tag": Planted([BOT, sam], "people", "escalated", 3, {"tags": ["ai_handoff"]}),
        "handed over by call": Planted(
            [sam],
            "people",
            "escalated",
            more={"calls": [{"tool": "escalate", "args": {}, "result": "ok", "at": stamp(START)}]},
        ),
        "handed to no one": Planted([("agent", 0.1, HANDOVER)], None, "escalated"),
        "waiting": Planted([], None),
        "person": Planted([sam], "people"),
        "person, then agent": Planted([sam, ("agent", 3, ANSWER)], "people", turns=3),
        "next shift": Planted([sam, ("customer", 9, STILL), ("kim", 12, "We will swap it.")], "people", "reopened", 4),
        "colleague corrects": Planted([sam, ("kim", 3, PUT_RIGHT)], "people", "corrected", 3),
    }


def expected(planted):
    def share(mark):
        return sum(mark in one.marks for one in planted) / len(planted)

    held = [not {"reopened", "corrected"} & set(one.marks.split()) for one in planted]
    return {
        "threads": len(planted),
        "resolved_without_reopen": sum(held) / len(planted),
        "correction_rate": share("corrected"),
        "repeat_question_rate": share("repeated"),
        "bounce_rate": share("bounced"),
        "turns_to_resolution": median(one.turns for one in planted),
    }


def assert_as_planted(found, planted):
    for side in ("agent", "people"):
        wanted = expected(own) if (own := [one for one in planted if one.side == side]) else {"threads": 0}
        assert {name: found[side][name] for name in wanted} == pytest.approx(wanted), (found.get("intent"), side)
    assert found["unanswered"] == sum(one.side is None for one in planted)


@pytest.mark.parametrize("seed", range(3))
def test_the_figures_are_those_planted(tmp_path, seed):
    chance, tickets, planted = random.Random(seed), [], []
    names = list(kinds(chance.choice))
    for number, name in enumerate(names * 5 + chance.choices(names, k=300)):
        one, day = kinds(chance.choice)[name], chance.randrange(42)
        # Customers come back with other matters, under the same subject.
        customer = f"buyer{number % 150}@example.org"
        tickets.append(thread(number, *one.later, day=day, intent=name, customer=customer, **one.more or {}))
        planted.append((name, day // 7, one))
    tickets.append(thread(9000, BOT, ("customer", 5, STILL), day=-5))
    chance.shuffle(tickets)
    found = monitored(tmp_path, tickets, *FAR_LATER)
    assert [one["intent"] for one in found["by_intent"]] == sorted(names)
    for row in found["by_intent"]:
        own = [one for name, _, one in planted if name == row["intent"]]
        assert_as_planted(row, own)
        assert row["escalated"] == sum("escalated" in one.marks for one in own), row["intent"]
    for number, row in enumerate(found["by_week"]):
        assert_as_planted(row, [one for _, week, one in planted if week == number])
    assert_as_planted(found, [one for *_, one in planted])
    assert (found["agent"]["first_response_minutes"], found["people"]["first_response_minutes"]) == (6, 120)
    assert len(found["by_intent_and_week"]) == len(Counter((name, week) for name, week, _ in planted))


def test_any_thread_is_counted_once_and_notes_by_people_change_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("GOLDCASE_MODELS", str(tmp_path / "models"))
    chance, bodies = random.Random(0), [*ENDS_IT, *GOES_ON, *AWAY, *STAFF, *STAFF, *STAFF, "", "\x00", "> " * 9000]
    writers = ["customer", "customer", "agent", "agent", "sam", "kim", "agent note", "postmaster@example.org", ""]
    plain, noted = [], []
    for number in range(1500):
        hours = sorted(chance.choice([0, 0.1, 5, 200, 400]) for _ in range(chance.randrange(8)))
        later = [(chance.choice(writers), at if chance.random() < 0.9 else None, chance.choice(bodies)) for at in hours]
        plain.append(thread(number, *later))
        later.insert(chance.randrange(len(later) + 1), ("sam note", None, chance.choice(bodies)))
        noted.append(thread(number, *later))
    (tmp_path / "noted").mkdir()
    found, with_notes = monitored(tmp_path, plain), monitored(tmp_path / "noted", noted)
    assert found["agent"]["threads"] + found["people"]["threads"] + found["unanswered"] == 1500
    assert found | {"notes": []} == with_notes | {"notes": []} and not list(tmp_path.glob("models/*"))


def test_the_window_is_seven_days_to_the_second_in_any_zone(tmp_path):
    tickets = [thread(number, ("agent", 1, ANSWER), ("customer", 100, STILL)) for number in range(2)]
    tickets[0]["messages"][2]["sent_at"] = "2026-03-09T19:00:00+09:00"
    tickets[1]["messages"][2]["sent_at"] = "2026-03-09T02:00:01-08:00"
    assert [one["ticket"] for one in monitored(tmp_path, tickets)["incidents"]] == ["0"]


def test_young_threads_are_not_judged_either_way(tmp_path):
    old = [thread(1, BOT), thread(2, BOT, ("customer", 5, STILL))]
    young = [thread(3, BOT, day=18), thread(4, BOT, day=20), thread(5, BOT, ("customer", 5, STILL), day=20)]
    found = monitored(tmp_path, old + young)
    assert [found["agent"][name] for name in ("threads", "judged", "resolved_without_reopen")] == [5, 2, 0.5]
    assert [week["agent"]["provisional"] for week in found["by_week"]] == [False, True]
    assert "3 threads were answered in the last seven days" in str(found["notes"])


def test_what_came_after_as_of_is_not_known(tmp_path):
    tickets = [thread(1, BOT, ("customer", 3 * DAY, STILL)), thread(2, BOT, day=3)]
    agent = monitored(tmp_path, tickets, "--as-of", "2026-03-03")["agent"]
    assert (agent["threads"], agent["reopened"], agent["provisional"]) == (1, 0, True)


def test_a_message_without_a_time_counts_as_prompt(tmp_path):
    found = monitored(tmp_path, [thread(1, ("agent", None, ANSWER), ("customer", None, STILL))])
    assert (found["agent"]["reopened"], found["agent"]["first_response_minutes"]) == (1, None)
    assert "without a time" in str(found["notes"])


def test_a_chat_is_one_conversation_until_it_pauses(tmp_path):
    chat = [BOT, ("customer", 0.12, "I see no such switch"), ("agent", 0.13, "It is behind the felt.")]
    tickets = [thread(1, *chat, subject=""), thread(2, *chat, ("customer", 5, STILL), subject="")]
    (incident,) = monitored(tmp_path, tickets)["incidents"]
    assert incident["command"].startswith("goldcase add 2 ") and incident["command"].endswith("--turn 2")


def test_a_new_ticket_reopens_only_if_it_points_back(tmp_path):
    ways = {
        "subject": {"subject": "Re: My lamp", "request": "No change."},
        "number": {"subject": "Help", "request": "This is a follow-up to your previous request #1001."},
        "code": {"subject": "Help", "request": "Order A-55310 is still dark."},
        "other matter": {"request": "Do you sell shades for order A-55310?"},
        "thanks": {"subject": "Re: My lamp", "request": "Thanks, that worked!"},
        "late": {"subject": "Re: My lamp", "request": STILL, "day": 9},
        "other customer": {"subject": "Re: My lamp", "request": STILL, "customer": "other@example.org"},
    }
    tickets = []
    for number, way in enumerate(ways.values(), 1000):
        first = thread(number, BOT, request=f"{REQUEST} Order A-55310.")
        tickets += [first, thread(number + 1000, **{"day": 3, "customer": first["customer"]["email"]} | way)]
    bounce = thread(3000, day=0.1, customer="mailer-daemon@example.org", request="<buyer1006@example.org>: 550")
    found = monitored(tmp_path, [*tickets, bounce])
    assert sorted(one["ticket"] for one in found["incidents"]) == ["1000", "1001", "1002"]
    assert found["agent"]["reopened_in_new_ticket"] == 3 and found["agent"]["bounce_rate"] == pytest.approx(1 / 7)
    assert found["left_out"] == {"bounce": 1}


def as_table(tickets, path):
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["Ticket", "Date", "Subject", "Role", "From", "Body"])
        for one in tickets:
            for message in one["messages"]:
                table.writerow(
                    [one["id"], message["sent_at"], one["subject"], *map(message.get, ("role", "from", "body"))]
                )


def as_mailbox(tickets, path):
    """The agent marks its replies as automatic, as RFC 3834 asks."""
    with path.open("wb") as file:
        for one in tickets:
            for number, message in enumerate(one["messages"]):
                mail, sent = EmailMessage(), datetime.fromisoformat(message["sent_at"])
                mail["From"], mail["Message-ID"] = message["from"], f"<{one['id']}.{number}@example.org>"
                mail["To"] = "help@shop.example" if message["role"] == "customer" else one["customer"]["email"]
                mail["Date"] = format_datetime(sent.astimezone(timezone(timedelta(hours=number * 5 - 8))))
                mail["Subject"] = f"Re: {one['subject']}" if number else one["subject"]
                if number:
                    mail["In-Reply-To"] = f"<{one['id']}.0@example.org>"
                if AGENT in message["from"]:
                    mail["Auto-Submitted"] = "auto-replied"
                mail.set_content(message["body"])
                if "DAEMON" in message["from"]:
                    mail.make_mixed("part")
                    mail.set_type("multipart/report")
                file.write(b"From x Mon Mar  2 09:00:00 2026\n" + mail.as_bytes() + b"\n")


@pytest.mark.parametrize(("write", "name"), [(as_table, "rows.csv"), (as_mailbox, "mail.mbox")])
def test_every_format_gives_the_same_figures(tmp_path, write, name):
    chance = random.Random(0)
    planted = [one for one in kinds(chance.choice).values() if not one.more and "note" not in str(one.later)]
    write([thread(number, *one.later) for number, one in enumerate(planted)], tmp_path / name)
    goldcase(tmp_path, "init", "ws", "--tickets", name)
    found = goldcase(tmp_path / "ws", "monitor", "--agent", AGENT, "--since", "2026-03-01", "--json", *FAR_LATER)
    assert_as_planted(found.json, planted)


def test_automatic_mail_stays_out_of_a_redacted_ticket(tmp_path):
    as_mailbox([thread(1, ("agent", 1, "Dear Ilse Varnock, it ships today."))], tmp_path / "mail.mbox")
    (raw,) = reader.read_paths([str(tmp_path / "mail.mbox")], Source(path=""), Company(domains=["shop.example"]), [])
    assert "Varnock" in str(raw) and "Varnock" not in str(pipeline.redact([raw], HouseRules(invented=True))[0].ticket)


def test_naming_the_agent(tmp_path):
    senders = ["agent", "Fin <help@shop.example>", "Sam <help@shop.example>", f'"{AGENT}" <kim@shop.example>']
    tickets = [thread(number, (sender, 1, ANSWER)) for number, sender in enumerate(senders)]
    ws = workspace(tmp_path, tickets, settings="monitor: {agents: sam}\n")

    def threads(*options):
        return goldcase(ws, "monitor", "--json", *options).json["agent"]["threads"]

    assert threads() == threads("--agent", f" Ava <{AGENT.upper()}>") == 1
    assert threads("--agent", AGENT, "--agent", "fin") == 2
    assert threads("--agent", f"{AGENT}, help@shop.example") == 3
    never = goldcase(ws, "monitor", "--agent", "eva@shop.example", "--check", code=1)
    assert "check --agent" in never.out and "eva@" not in never.out + never.err and "No stop signal" not in never.out
    nothing = goldcase(ws, "monitor", "--since", "2026-04-01", "--json").json
    assert nothing["agent"]["threads"] == 0 and nothing["people"]["resolved_without_reopen"] is None
    assert "No thread arrived" in goldcase(ws, "monitor", "--since", "2026-04-01").out
    assert "--since takes a date" in goldcase(ws, "monitor", "--since", "1 March", code=2).err


def test_only_the_agents_own_hand_over_call_takes_a_thread_off_its_account(tmp_path):
    corrected, followed = [BOT, ("sam", 3, PUT_RIGHT)], [BOT, ("sam", 3, ANSWER)]
    ways = {
        "lookup": ("get_escalation_policy", 0.05, followed),
        "later": ("escalate", 4, followed),
        "before correcting": ("escalate", 2.9, corrected),
        "untimed, corrected": ("escalate", None, corrected),
        "own": ("escalate", 0.05, followed),
        "declared": ("open_case", 0.05, followed),
        "silent": ("escalate", 0.05, followed[1:]),
    }
    tickets = []
    for name, (tool, hours, later) in ways.items():
        at = {"at": stamp(START + timedelta(hours=hours))} if hours else {}
        tickets.append(thread(name.replace(" ", "-"), *later, calls=[{"tool": tool, "args": {}, "result": "ok"} | at]))
    found = monitored(tmp_path, tickets, settings="monitor: {handover_tools: open_case}\n")
    assert {one["ticket"].replace("-", " ") for one in found["incidents"]} == set(list(ways)[:4])
    assert (found["agent"]["corrected"], found["escalation"]["escalated"]) == (4, 3)
    (tmp_path / "other").mkdir()
    assert "No thread reached" in monitored(tmp_path / "other", tickets[-1:])["unchecked"]


@pytest.mark.parametrize(("kind", "rate"), [("delivery-status", 1), ("disposition-notification", 0)])
def test_a_read_receipt_is_no_bounce(tmp_path, kind, rate):
    def mail(name, sender, to, hour, more, body):
        head = f"From: {sender}\nTo: {to}\nSubject: My lamp\nDate: 2 Mar 2026 {hour}:00 +0000\nMessage-ID: <{name}@x>\n"
        return f"From x Mon Mar  2 09:00:00 2026\n{head}{more}\n{body}\n\n"

    report = f"Content-Type: multipart/report; report-type={kind}; boundary=b\n"
    mails = []
    for name, link in (("a", "References: <a@x> <a2@x>\n"), ("b", "")):
        buyer = f"{name}@example.org"
        mails += [
            mail(name, buyer, AGENT, 10, "", REQUEST),
            mail(f"{name}2", AGENT, buyer, 11, f"References: <{name}@x>\n", ANSWER),
            mail(f"{name}3", buyer, AGENT, 12, link + report, f"--b\n\nAbout your mail to {buyer}\n--b--"),
        ]
    (tmp_path / "box.mbox").write_text("".join(mails))
    goldcase(tmp_path, "init", "ws", "--tickets", "box.mbox", "--invented")
    (tmp_path / "ws" / "goldcase.yaml").write_text("sources: [{path: ../box.mbox}]\ncompany: {domains: [shop.example]}")
    found = goldcase(tmp_path / "ws", "monitor", "--agent", AGENT, "--json").json["agent"]
    assert (found["threads"], found["bounce_rate"], found["reopened"]) == (2, rate, 0)
