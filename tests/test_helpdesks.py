import json
import os
import re
import sqlite3
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
import sqlalchemy
from ruamel.yaml import YAML

from goldcase.errors import BadInput, GoldcaseError
from goldcase.schemas.settings import Settings
from goldcase.sources import pull
from tests import programs
from tests.helpers import CHECKOUT, ticket, write_lines

T1, T2, T3 = (f"2026-03-04T{hour}:00:00Z" for hour in ("09", "10", "11"))
THREAD = [("customer", "It broke."), ("note", "Check stock."), ("agent", "Sorry!")]
ILSE = {"id": 77, "name": "Ilse Varnock", "email": "ilse@example.org"}
COMMENTS = [
    {"author_id": 77, "public": True, "body": "It broke.", "created_at": T1},
    {"author_id": 5, "public": False, "body": "Check stock.", "created_at": T2},
    {"author_id": 5, "public": True, "html_body": "<p>Sorry!</p>", "created_at": T3},
]
EXPORTS = {
    "zendesk": {"id": 1, "created_at": T1, "description": "It broke.", "requester": ILSE, "comments": COMMENTS},
    "freshdesk": {
        "id": 1,
        "created_at": T1,
        "requester_id": 77,
        "description": "<div>It broke.</div>",
        "description_text": "It broke.",
        "conversations": [
            {"body_text": "Check stock.", "private": True, "incoming": False, "created_at": T2},
            {"body": "<p>Sorry!</p>", "private": False, "incoming": False, "created_at": T3},
        ],
    },
    "intercom": {
        "type": "conversation",
        "id": "1",
        "created_at": 1772614800,
        "source": {"body": "<p>It broke.</p>", "author": {"type": "user", **ILSE}},
        "conversation_parts": {
            "conversation_parts": [
                {
                    "part_type": "note",
                    "body": "<p>Check stock.</p>",
                    "created_at": 1772618400,
                    "author": {"type": "admin"},
                },
                {"part_type": "snoozed", "body": None, "created_at": 1772618500, "author": {"type": "admin"}},
                {"part_type": "close", "body": "<p>Sorry!</p>", "created_at": 1772622000, "author": {"type": "admin"}},
            ]
        },
    },
}


def pulled(folder, *sources):
    return pull.merge(pull.refresh(Settings.model_validate({"sources": list(sources)}), folder, folder / "store"))


def threads(found):
    return {
        one_id: [(message["role"], message["body"]) for message in one["messages"]]
        for one_id, one in found.tickets(found.frame).items()
    }


def documented(marker):
    blocks = re.findall(r"```yaml\n(.*?)```", (CHECKOUT / "docs" / "sources.md").read_text(), re.DOTALL)
    return YAML(typ="safe").load(next(block for block in blocks if marker in block))["sources"][0]


@pytest.mark.parametrize("name", EXPORTS)
def test_exports_are_recognised_by_shape(tmp_path, name):
    found = pulled(tmp_path, str(write_lines(tmp_path / "export.json", [EXPORTS[name]])))
    assert threads(found) == {"1": THREAD}
    assert found.frame["customer"].to_list() == ["77"]


def test_an_incomplete_zendesk_ticket_is_counted(tmp_path):
    cut_off = EXPORTS["zendesk"] | {"id": 2, "comments": [{"error": "MaximumCommentsSizeExceeded"}]}
    assert pulled(tmp_path, str(write_lines(tmp_path / "z.json", [EXPORTS["zendesk"], cut_off]))).dropped == {
        "incomplete in the export": 1
    }


def test_the_documented_help_scout_mapping(tmp_path):
    parts = [
        ("message", "user", "Sorry!", T3),
        ("lineitem", "user", None, T2),
        ("note", "user", "Check stock.", T2),
        ("customer", "customer", "It broke.", T1),
    ]
    embedded = [
        {"type": kind, "createdBy": {"type": by}, "body": body, "createdAt": at, "state": "published"}
        for kind, by, body, at in parts
    ]
    write_lines(
        tmp_path / "helpscout.jsonl",
        [
            {
                "id": 1,
                "createdAt": T1,
                "subject": "Lamp",
                "tags": [],
                "primaryCustomer": ILSE,
                "_embedded": {"threads": embedded},
            }
        ],
    )
    assert threads(pulled(tmp_path, documented("helpscout"))) == {"1": THREAD}


def test_the_documented_salesforce_mapping(tmp_path):
    (tmp_path / "EmailMessage.csv").write_text(
        "ID,PARENTID,INCOMING,STATUS,SUBJECT,TEXTBODY,FROMADDRESS,TOADDRESS,MESSAGEDATE\n"
        "a,500x,true,1,Lamp,It broke.,ilse@example.org,h@shop.example,2026-03-04T09:00:00.000+0000\n"
        "b,500x,false,5,Re: Lamp,A draft,h@shop.example,ilse@example.org,2026-03-04T10:00:00.000+0000\n"
        "c,500x,false,3,Re: Lamp,Sorry!,h@shop.example,ilse@example.org,2026-03-04T11:00:00.000+0000\n"
    )
    assert threads(pulled(tmp_path, documented("EmailMessage"))) == {"500x": [THREAD[0], THREAD[2]]}


def test_the_newest_copy_wins_and_unchanged_files_are_not_read_again(tmp_path):
    write_lines(tmp_path / "a.jsonl", [ticket("new", updated_at=T3), ticket("only", "2")])
    write_lines(tmp_path / "b.jsonl", [ticket("old", updated_at=T2)])
    first = pulled(tmp_path, "a.jsonl", "b.jsonl")
    assert threads(first) == {"1": [("customer", "new")], "2": [("customer", "only")]}
    assert (first.read, first.dropped) == (3, {"an older copy of a ticket": 1})
    written = first.parts[0].stat().st_mtime_ns
    write_lines(tmp_path / "b.jsonl", [ticket("newest", updated_at="2026-04-01")])
    second = pulled(tmp_path, "a.jsonl", "b.jsonl")
    assert threads(second)["1"] == [("customer", "newest")]
    assert second.parts[0].stat().st_mtime_ns == written
    os.utime(second.parts[0], (0, 0))
    pull.expire(tmp_path / "store", 30)
    assert [part.exists() for part in second.parts] == [False, True]


class Zendesk(BaseHTTPRequestHandler):
    """Follows Zendesk's documentation: cursors, OAuth, 429, and 404 for a deleted ticket's comments."""

    def do_POST(self):
        grant = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.tokens += 1
        self.reply(
            200 if grant["client_secret"] == "hush" and self.path == "/oauth/tokens" else 401,
            {"access_token": f"t{self.server.tokens}"},
        )

    def do_GET(self):
        url, state = urlsplit(self.path), self.server
        query = dict(parse_qsl(url.query))
        state.seen.append((url.path, query))
        if state.troubles and (status := state.troubles.pop(len(state.seen), None)):
            state.tokens += status == 401
            return self.reply(status, {}, **{"Retry-After": "0"})
        if self.headers["Authorization"] != f"Bearer t{state.tokens}":
            return self.reply(401, {})
        if url.path == "/api/v2/incremental/tickets/cursor.json":
            start = int(query.get("cursor", 0))
            page = [
                {"id": number, "created_at": T1, "requester_id": 77, "status": "closed"}
                for number in state.ids[start : start + 50]
            ]
            return self.reply(
                200,
                {
                    "tickets": page,
                    "after_cursor": str(start + len(page)) if page else None,
                    "end_of_stream": start + 50 >= len(state.ids),
                },
            )
        if url.path == "/api/v2/users/show_many.json":
            return self.reply(200, {"users": [ILSE | {"role": "end-user"}, {"id": 5, "name": "Sam", "role": "agent"}]})
        if url.path == "/api/v2/tickets/2/comments.json":
            return self.reply(404, {"error": "RecordNotFound"})
        is_first = "page[after]" not in query
        return self.reply(
            200,
            {
                "comments": COMMENTS[:2] if is_first else COMMENTS[2:],
                "meta": {"has_more": is_first, "after_cursor": "x"},
            },
        )

    def reply(self, status, body, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def zendesk(monkeypatch):
    monkeypatch.setenv("ZENDESK_CLIENT_ID", "goldcase")
    monkeypatch.setenv("ZENDESK_CLIENT_SECRET", "hush")
    with ThreadingHTTPServer(("127.0.0.1", 0), Zendesk) as server:
        vars(server).update(
            tokens=0,
            seen=[],
            troubles={},
            ids=list(range(1, 121)),
            source={"zendesk": {"url": f"http://127.0.0.1:{server.server_port}"}},
        )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_the_live_pull_survives_trouble_and_resumes(tmp_path, zendesk):
    zendesk.troubles = {3: 429, 9: 401, 150: 500}
    with pytest.raises(GoldcaseError, match="resumes where it stopped"):
        pulled(tmp_path, zendesk.source)
    zendesk.seen.clear()
    found = pulled(tmp_path, zendesk.source)
    assert zendesk.seen[0] == ("/api/v2/incremental/tickets/cursor.json", {"cursor": "50"})
    assert threads(found) == {str(number): THREAD for number in range(1, 121) if number != 2}
    assert (found.dropped, found.deleted) == ({"deleted": 1}, ["2"])
    assert found.tickets(found.frame)["1"]["customer"]["email"] == "ilse@example.org"
    pulled(tmp_path, zendesk.source)
    zendesk.ids.append(121)
    zendesk.seen.clear()
    assert len(pulled(tmp_path, zendesk.source).frame) == 120
    assert len(zendesk.seen) == 4


def test_a_wrong_secret_is_named_but_not_shown(tmp_path, zendesk, monkeypatch):
    monkeypatch.setenv("ZENDESK_CLIENT_SECRET", "mistyped")
    with pytest.raises(BadInput, match="ZENDESK_CLIENT_SECRET") as error:
        pulled(tmp_path, zendesk.source)
    assert "mistyped" not in str(error.value)


@contextmanager
def postgres():
    binaries, port = programs.postgres_folder(), programs.free_port()
    with tempfile.TemporaryDirectory() as folder:
        options = {"user": "nobody", "cwd": "/"} if os.geteuid() == 0 else {}
        Path(folder).chmod(0o777)
        subprocess.run(
            [binaries / "initdb", "-U", "test", "-A", "trust", "--no-sync", f"{folder}/data"],
            check=True,
            capture_output=True,
            **options,
        )
        with programs.running(
            [binaries / "postgres", "-D", f"{folder}/data", "-p", port, "-h", "127.0.0.1", "-k", folder],
            port,
            **options,
        ):
            programs.wait_for(
                lambda: not subprocess.run([binaries / "pg_isready", "-q", "-h", folder, "-p", str(port)]).returncode,
                "PostgreSQL",
            )
            yield f"postgresql+psycopg://test@127.0.0.1:{port}/postgres"


@contextmanager
def sqlite():
    with tempfile.NamedTemporaryFile() as file:
        sqlite3.connect(file.name).close()
        yield f"sqlite:///{file.name}"


@pytest.mark.parametrize("database", [sqlite, postgres])
def test_sql(tmp_path, monkeypatch, database):
    with database() as url:
        monkeypatch.setenv("GOLDCASE_SQL_URL", url.replace("+psycopg", ""))
        engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)

        def execute(statement):
            with engine.begin() as connection:
                connection.exec_driver_sql(statement)

        execute("create table tickets (id integer, created_at timestamp, updated_at timestamp, body text)")
        execute(
            "insert into tickets values (1, '2026-01-01 09:00:00', '2026-01-01 09:00:00', 'old'), (2, '2026-03-04 "
            "09:00:00', '2026-03-04 09:00:00', 'second')"
        )
        source = {"sql": {"query": "select * from tickets where updated_at >= :since"}}
        assert len(pulled(tmp_path, source).frame) == 2
        execute("update tickets set body = 'edited', updated_at = '2026-04-01 09:00:00' where id = 2")
        found = pulled(tmp_path, source)
        assert threads(found) == {"1": [("customer", "old")], "2": [("customer", "edited")]}
        assert found.read == 3
        with pytest.raises(BadInput, match="The SQL source failed"):
            pulled(tmp_path, {"sql": {"query": "select nothing from tickets"}})
