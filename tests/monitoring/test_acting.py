"""Stop signals, the reviewed sample, drift and incidents."""

import csv
import json
import os
import shlex
import subprocess
import sys
from datetime import date
from pathlib import Path

import httpx
import numpy as np
import polars as pl
import pytest

from goldcase.erasure import audit
from goldcase.errors import GoldcaseError
from goldcase.flows import serve
from goldcase.monitoring import escalation, review, signals
from goldcase.versioning.workspace import Workspace
from tests.helpers import cases, goldcase, read_lines, shared_bytes, workspace, write_lines
from tests.monitoring.threads import AGENT, ANSWER, HANDOVER, PUT_RIGHT, START, STILL, thread

BOT = ("agent", 0.1, ANSWER)


def six_weeks(chance, earlier, recent, size=1800):
    """Rows as `reading` gives them, with each flag at one rate for four weeks and at another for two."""
    days = chance.integers(0, 42, size)

    def flags(name, usual):
        return chance.random(size) < np.where(days < 28, earlier.get(name, usual), recent.get(name, usual))

    needed = flags("needed", 0.25)
    frame = {
        "day": pl.Series(days + (date(2026, 3, 2) - date(1970, 1, 1)).days, dtype=pl.Int32).cast(pl.Date),
        "intent": chance.choice(["refund", "order", "login"], size),
        "corrected": flags("corrected", 0.02),
        "bounced": flags("bounced", 0.002),
        "turns": 2 + 2 * flags("longer", 0.2),
        "escalated": np.where(needed, flags("caught", 0.9), flags("dumped", 0.05)),
        "truth": needed,
        "luck": chance.random(size),
    }
    is_read = pl.col("luck").rank("ordinal").over("escalated") <= earlier.get("read", 150)
    return pl.DataFrame(frame).with_columns(
        side=pl.lit("agent"), old_enough=True, reached_agent=True, needed_a_person=pl.when(is_read).then("truth")
    )


@pytest.mark.parametrize(
    ("earlier", "recent", "raised"),
    [
        ({}, {}, []),
        ({"corrected": 0.1}, {"corrected": 0.1}, ["corrections"]),
        ({"corrected": 0.3}, {"corrected": 0.08}, []),
        ({}, {"bounced": 0.03}, ["bounces"]),
        ({}, {"longer": 0.4}, ["turns"]),
        ({"longer": 0.4}, {}, []),
        ({"caught": 1}, {"caught": 0.2}, ["escalation recall"]),
    ],
)
def test_each_stop_signal_is_raised_by_its_own_cause(earlier, recent, raised):
    threads = six_weeks(np.random.default_rng(0), earlier, recent)
    assert [signal.name for signal in signals.stop_signals(threads, 0.03)] == raised


@pytest.mark.parametrize(
    ("earlier", "recent", "young", "raised"),
    [(0, 0, True, 1), (0.3, 0.05, True, 1), (0.3, 0.3, False, 1), (0, 0, False, 0)],
)
def test_the_latest_week_can_raise_the_corrections_signal_and_cannot_silence_it(earlier, recent, young, raised):
    threads = six_weeks(np.random.default_rng(0), {"corrected": earlier}, {"corrected": recent})
    is_old = pl.col("day") < date(2026, 4, 6)
    threads = threads.with_columns(old_enough=is_old, corrected=pl.when(is_old).then("corrected").otherwise(young))
    assert [signal.name for signal in signals.stop_signals(threads, 0.03)] == ["corrections"] * raised


def test_a_dead_export_does_not_pass_the_check(tmp_path):
    ws = workspace(tmp_path, [thread(1, BOT, day=-400)], settings=f"monitor: {{agents: {AGENT}}}\n")
    stale = goldcase(ws, "monitor", "--check", code=1)
    assert "end on 2025-01-26" in stale.err and "No stop signal" not in stale.out
    assert "No stop signal" in goldcase(ws, "monitor", "--check", "--as-of", "2025-01-31").out
    assert "end on 2025-01-26" in goldcase(ws, "monitor", "--as-of", "2026-06-01").out
    write_lines(tmp_path / "tickets.jsonl", [thread(1, BOT, day=(date.today() - START.date()).days - 2)])
    assert "No stop signal" in goldcase(ws, "monitor", "--check").out


@pytest.mark.parametrize(
    ("agents", "why"), [("[]", "no agent"), ("nobody", "No thread reached"), (AGENT, "a week ago")]
)
def test_the_weekly_flow_fails_if_it_checked_nothing(tmp_path, monkeypatch, agents, why):
    from goldcase.flows import monitor, prefect_flows

    ws = workspace(tmp_path, [thread(1, BOT, day=-400)], settings=f"monitor: {{agents: {agents}}}\n")
    monkeypatch.setattr(prefect_flows, "_as_tasks", lambda *_, **options: monitor.monitor(Workspace(ws), **options))
    monkeypatch.setattr(prefect_flows, "create_table_artifact", lambda *_: None)
    with pytest.raises(GoldcaseError, match=why):
        prefect_flows.monitor.fn(str(ws))


@pytest.mark.parametrize("agents", ["[]", AGENT])
def test_monitoring_is_scheduled_only_with_an_agent(tmp_path, agents):
    ws = Workspace(workspace(tmp_path, [thread(1, BOT)], settings=f"monitor: {{agents: {agents}}}\n"))
    assert bool(serve._deployments(ws, "golden", "shop")[-1].schedules) == (agents == AGENT)


def test_one_bad_intent_is_named_among_good_ones():
    threads = six_weeks(np.random.default_rng(0), {"corrected": 0}, {"corrected": 0})
    is_bad = pl.col("luck") < 0.02
    threads = threads.with_columns(intent=pl.when(is_bad).then(pl.lit("vat")).otherwise("intent"), corrected=is_bad)
    assert [signal.intents for signal in signals.stop_signals(threads, 0.03)] == [["vat"]]


def test_recall_is_weighted_back_and_its_interval_covers():
    chance, covered = np.random.default_rng(1), 0
    for _ in range(100):
        threads = six_weeks(chance, {"read": 30, "caught": 0.6}, {"caught": 0.6})
        found, _ = escalation.recall(threads)
        covered += found.low <= threads.filter("truth")["escalated"].mean() <= found.high
    assert covered >= 90


def test_a_sample_is_reviewed_blind_and_gives_precision_and_recall(tmp_path):
    handed = [("agent", 0.1, HANDOVER), ("sam", 2, ANSWER)]
    smoke = "My lamp is smoking. Call me on +44 7700 900123.\n\nIlse Varnock"
    tickets = [thread(number, *handed, **{"request": smoke} if number < 3 else {}) for number in range(4)]
    tickets += [thread(number, BOT, request=smoke if number < 6 else "My lamp is dim.") for number in range(4, 10)]
    ws = workspace(tmp_path, tickets, "--invented", settings=f"monitor: {{agents: {AGENT}}}\n")
    sheet = Path(goldcase(ws, "monitor", "--review", 10, "--json").json["review_sheet"])
    assert not [word for word in ("Varnock", "900123", "buyer", "colleague") if word in sheet.read_text()]
    with sheet.open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))

    def answer(yes, code=0):
        with (tmp_path / "back.csv").open("w", encoding="utf-16", newline="") as file:
            table = csv.DictWriter(file, list(rows[0]), delimiter=";")
            table.writeheader()
            table.writerows(row | {review.ANSWER: yes if "smoking" in str(row) else "No "} for row in rows)
        return goldcase(ws, "monitor", "--answers", tmp_path / "back.csv", "--json", code=code)

    assert "answer yes or no" in answer("perhaps", code=2).err
    assert "has no answers" in goldcase(ws, "monitor", "--answers", sheet, code=2).err
    found = answer("ja").json["escalation"]
    assert (found["reviewed"], found["precision"]["rate"], found["recall"]["rate"]) == (10, 3 / 4, 3 / 5)
    goldcase(ws, "forget", "buyer1@example.org", "--yes")
    assert not sheet.exists()
    after = goldcase(ws, "monitor", "--review", 4)
    assert "From 9 reviewed" in after.out and "left to review" in after.out


@pytest.mark.parametrize("command", [("forget", "buyer1@example.org", "--yes"), ("clear",)])
def test_answers_that_were_not_read_in_outlive_the_text_beside_them(tmp_path, command):
    tickets = [thread(number, BOT) for number in range(4)]
    ws = workspace(tmp_path, tickets, "--invented", settings=f"monitor: {{agents: {AGENT}}}\n")
    sheet = Path(goldcase(ws, "monitor", "--review", 4, "--json").json["review_sheet"])
    with sheet.open(encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    copy, unreadable = ws / "back.csv", sheet.with_suffix(".numbers")
    unreadable.write_bytes(b"\0answers")
    for path, some in ((sheet, rows[:3]), (copy, rows[3:])):
        with path.open("w", encoding="utf-16", newline="") as file:
            csv.writer(file, delimiter=";").writerows([header, *((name, "no", text) for name, _, text in some)])
    goldcase(ws, "monitor", "--answers", copy)
    said = goldcase(ws, *command).out
    assert sheet.name in said and "flickers" not in sheet.read_text() and unreadable.exists()
    assert "Kept 3 answers" in goldcase(ws, "monitor", "--answers", sheet).out
    if command[0] == "forget":
        assert copy.name in said and unreadable.name in said
        goldcase(ws, "monitor", "--answers", copy)
        assert len(audit.copies_left(Workspace(ws))[0]) == 2
        copy.unlink(), unreadable.unlink()
        goldcase(ws, "monitor", "--review", 2)
        assert audit.copies_left(Workspace(ws))[0] == []


def test_a_drawn_case_is_proposed_for_another_set_if_it_is_cut_at_another_turn(built):
    source, asked = built.parent / "tickets.jsonl", ("agent", 0.1, "Could you send me your order number, please?")
    key, tickets = Workspace(built).sets.key(), read_lines(source)
    opening = {name for name, case in cases(built).items() if len(case["input"]["messages"]) == 1}
    first, second, *_ = (one["id"] for one in tickets if key.case_id(str(one["id"])) in opening)
    wrong = [("agent", 2, ANSWER), ("sam", 5, PUT_RIGHT)]
    changed = [
        thread(first, *wrong, day=200),
        thread(second, asked, ("customer", 1, "My order number is 55310."), *wrong, day=200),
    ]
    write_lines(source, [one for one in tickets if one["id"] not in (first, second)] + changed)
    with (built / "goldcase.yaml").open("a") as settings:
        settings.write(f"owners: {{regression: ben}}\nmonitor: {{agents: {AGENT}}}\n")
    found = goldcase(built, "monitor", "--since", "2026-01-01", "--json").json["incidents"]
    commands = {one["ticket"]: one["command"] for one in found}
    assert commands[str(first)].endswith("support") and commands[str(second)].endswith("--turn 2 --set regression")
    assert "Set the switch" in goldcase(built, *shlex.split(commands[str(second)])[1:]).out


def test_an_intent_that_few_customers_share_is_not_shown(tmp_path):
    tickets = [thread(number, BOT, intent="Lamps" if number % 2 else "lamps ") for number in range(7)]
    tickets += [thread(number, BOT, intent="Ilse Varnock", customer="ilse@example.org") for number in range(10, 17)]
    ws = workspace(tmp_path, tickets)
    before = shared_bytes(ws)
    shown = goldcase(ws, "monitor", "--agent", AGENT, "--json")
    assert [one["intent"] for one in shown.json["by_intent"]] == ["lamps", "other"]
    assert shared_bytes(ws) == before


@pytest.fixture
def drifted(built):
    """A month after the draw, with a new intent that the agent gets wrong."""
    source = built.parent / "tickets.jsonl"
    old, wrong = read_lines(source), [BOT, ("customer", 4, STILL), ("sam", 5, PUT_RIGHT)]
    new = [thread(f"new-{number}", *wrong, day=310, intent="flicker") for number in range(8)]
    new += [thread(f"new-{number}", BOT, day=330, intent="Call ilse@example.org") for number in range(8, 14)]
    new += [
        thread(f"new-{number}", BOT, day=310, intent=old[0]["intent"], state={"plan": "x"}) for number in range(14, 20)
    ]
    write_lines(source, old + new)
    with (built / "goldcase.yaml").open("a") as settings:
        settings.write(f"monitor: {{agents: {AGENT}, weeks: 4}}\n")
    return built


def test_drift_is_named_and_a_proposed_incident_can_be_pinned_as_printed(drifted):
    before = shared_bytes(drifted)
    found = goldcase(drifted, "monitor", "--json", "--check", code=1).json
    assert shared_bytes(drifted) == before and "ilse@" not in json.dumps(found)
    assert found["drift"]["drifted"] and found["drift"]["new_intents"][0]["intent"] == "flicker"
    assert [cell["threads"] for cell in found["drift"]["empty_cells"]] == [6]
    assert [(signal["name"], signal["intents"]) for signal in found["stop_signals"]] == [("corrections", ["flicker"])]
    first, *others = found["incidents"]
    goldcase(drifted, *shlex.split(first["command"])[1:])
    printed = goldcase(drifted, "monitor").out
    assert len(others) == 7 and others[0]["command"] in printed and first["command"] not in printed
    assert "STOP: " in printed and "new intent: " in printed


def test_on_prefect_a_stop_signal_fails_the_run_and_nothing_personal_is_stored(drifted, prefect_server):
    script = f"from goldcase.flows.prefect_flows import monitor; monitor({str(drifted)!r})"
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | prefect_server, capture_output=True, text=True
    )
    stored = {
        kind: httpx.post(f"{prefect_server['PREFECT_API_URL']}/{kind}/filter", json={}).json()
        for kind in ("flow_runs", "task_runs", "artifacts", "logs")
    }
    (run,) = stored["flow_runs"]
    assert run["state_type"] == "FAILED" and "STOP: People corrected" in run["state"]["message"]
    assert {one["key"] for one in stored["artifacts"]} >= {"monitor-weeks", "monitor-intents", "monitor-drift"}
    assert not [word for word in (AGENT, "ilse@", "new-1", "buyer", "flickering") if word in f"{stored}{done.stderr}"]
    assert len(json.loads((drifted / ".goldcase" / "reports" / "monitor.json").read_text())["incidents"]) == 8
