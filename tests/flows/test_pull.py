import sqlite3
from contextlib import closing

from goldcase.schemas.settings import Settings
from goldcase.sources import pull


def test_a_new_reply_in_sql_keeps_its_opening_request(tmp_path, monkeypatch):
    monkeypatch.setenv("GOLDCASE_SQL_URL", f"sqlite:///{tmp_path / 'desk.db'}")
    query = "select * from messages where sent_at >= :since"
    settings = Settings.model_validate({"sources": [{"sql": {"query": query}}]})
    opening = [("1", "2026-01-01 09:00:00", "customer", "It broke."), ("2", "2026-02-01 09:00:00", "customer", "Hi.")]
    for rows in (opening, [("1", "2026-03-01 09:00:00", "customer", "Any news?")]):
        with closing(sqlite3.connect(tmp_path / "desk.db")) as database, database:
            database.execute("create table if not exists messages (ticket_id, sent_at, role, body)")
            database.executemany("insert into messages values (?, ?, ?, ?)", rows)
        pulled = pull.merge(pull.refresh(settings, tmp_path, tmp_path / "store"))
    ticket = pulled.tickets(pulled.rows.collect())["1"]
    assert [message["body"] for message in ticket["messages"]] == [
        "It broke.",
        "Any news?",
    ]
