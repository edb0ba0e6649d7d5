"""The rows of a SQL query, through SQLAlchemy."""

import os
import re
from collections.abc import Iterator

from goldcase.errors import BadInput, NetworkFailed
from goldcase.schemas.settings import Sql
from goldcase.sources.records import Record

BEGINNING = "1970-01-01 00:00:00"


def is_incremental(settings: Sql) -> bool:
    return bool(re.search(r"(?<!:):since\b", settings.query))


def read(settings: Sql, since: str | None = None) -> Iterator[Record]:
    """`:since` in the query is bound to the time of the newest change that an earlier pull saw."""
    import sqlalchemy

    url = os.environ.get(settings.url_env)
    if not url:
        raise BadInput(
            f"Set {settings.url_env} to the database's address, such as postgresql://user:password@host/name."
        )
    try:
        engine = sqlalchemy.create_engine(
            re.sub(r"^postgres(?:ql)?://", "postgresql+psycopg://", url), poolclass=sqlalchemy.NullPool
        )
        # The transaction is never committed, so a query cannot change the database.
        with engine.connect() as connection:
            parameters = {"since": since or BEGINNING} if is_incremental(settings) else {}
            rows = connection.execution_options(yield_per=5000).execute(sqlalchemy.text(settings.query), parameters)
            yield from enumerate(map(dict, rows.mappings()), 1)
    except ImportError as error:
        raise BadInput(
            f'The database driver `{error.name}` is missing. For PostgreSQL, run: pip install ".[postgres]"'
        ) from None
    except sqlalchemy.exc.SQLAlchemyError as error:
        cause = type(getattr(error, "orig", None) or error).__name__
        # An error without a statement came from connecting.
        is_down = isinstance(error, sqlalchemy.exc.OperationalError) and error.statement is None and "sqlite" not in url
        raise (NetworkFailed if is_down else BadInput)(
            f"The SQL source failed with {cause}. Check {settings.url_env}, and try the query in your SQL client."
        ) from None
