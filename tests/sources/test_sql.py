import os
import sqlite3
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
import sqlalchemy

from goldcase.errors import BadInput
from tests import programs
from tests.sources.samples import pulled, threads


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
def test_a_query_pulls_only_what_changed(tmp_path, monkeypatch, database):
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
        assert len(pulled(tmp_path, source).rows) == 2
        execute("update tickets set body = 'edited', updated_at = '2026-04-01 09:00:00' where id = 2")
        found = pulled(tmp_path, source)
        assert threads(found) == {"1": [("customer", "old")], "2": [("customer", "edited")]}
        assert found.read == 3
        with pytest.raises(BadInput, match="The SQL source failed"):
            pulled(tmp_path, {"sql": {"query": "select nothing from tickets"}})
