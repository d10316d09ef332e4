"""Opening the store, bringing it up to date, and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from platformdirs import user_data_path
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url, select

from checkreader.app.schema.errors import CheckReaderError, UsageError
from checkreader.service.store.ledger import catch_up
from checkreader.service.store.tables import ledger

_WRITERS_LOCK = 0x636865636B  # any number that all replicas agree on
_SECONDS_FOR_A_LOCK = 30


class Database:
    """`place` is a URL, or the path of an SQLite file. Any thread may call."""

    def __init__(self, place: str | None = None, create: bool = True) -> None:
        url = url_of(place or str(user_data_path("checkreader") / "review.sqlite"))
        self._is_sqlite = url.get_backend_name() == "sqlite"
        self._engine = _sqlite(url, create) if self._is_sqlite else _postgresql(url)
        self.name = url.database if self._is_sqlite else url.set(query={}).render_as_string(hide_password=True)
        self._start_of_writing = (
            "BEGIN IMMEDIATE" if self._is_sqlite else f"SELECT pg_advisory_xact_lock({_WRITERS_LOCK})"
        )
        try:
            self._migrate()
        except CommandError as error:
            raise UsageError(f"The review store {self.name} needs a newer checkreader.") from error
        except (CheckReaderError, exc.DBAPIError) as error:
            cause = getattr(error.__cause__, "orig", error.__cause__)
            raise UsageError(f"The review store {self.name} cannot be opened: {cause}") from error

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """All that it reads is of one moment."""
        start = "BEGIN" if self._is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        with self._transaction(start) as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One writer at a time among all processes, so that what it has read still holds when it writes."""
        with self._transaction(self._start_of_writing) as connection:
            yield connection

    def probe(self) -> None:
        """Raises unless the store answers."""
        with self.reading() as connection:
            connection.execute(select(ledger.c.edition)).close()

    def forget_deleted(self) -> None:
        """SQLite's log holds deleted pages until it is written over. An export puts this off until the next sweep."""
        if self._is_sqlite:  # waiting for a reader would hold up all writers
            patience = (f"PRAGMA busy_timeout = {1000 * seconds:.0f}" for seconds in (0.2, _SECONDS_FOR_A_LOCK))
            with self._transaction(next(patience), "PRAGMA wal_checkpoint(TRUNCATE)", next(patience)):
                pass

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, *start: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                for statement in start:
                    connection.exec_driver_sql(statement).close()
                yield connection
        except (exc.OperationalError, exc.InterfaceError, exc.TimeoutError) as error:
            message = "The review store cannot be reached, or its disk is full."
            raise CheckReaderError("store_unavailable", message) from error

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", "checkreader.app.upgrade:store")
        # SQLite changes a table by copying it, and dropping the old one must not delete the rows that refer to it.
        with self._transaction(*["PRAGMA foreign_keys = OFF"] * self._is_sqlite, self._start_of_writing) as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
            catch_up(connection)
        self._engine.dispose()


def url_of(place: str) -> URL:
    if "://" not in place:
        return URL.create("sqlite", database=str(Path(place).expanduser()))
    try:
        url = make_url(place)
        if url.get_backend_name() in ("postgresql", "postgres"):
            return url.set(drivername="postgresql+psycopg")
        if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
            return url.set(drivername="sqlite")
    except (exc.ArgumentError, ValueError):
        pass  # its message would quote the password
    raise UsageError("The database must be the path of an SQLite file, or a URL like postgresql://user@host/name.")


def _sqlite(url: URL, create: bool) -> Engine:
    if not (path := Path(url.database or "")).exists():
        if not create:
            raise UsageError(f"There is no review store at {path}. Queue some checks first, or pass --database.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
    # With no isolation level, the driver leaves it to us to begin each transaction.
    arguments = {"timeout": _SECONDS_FOR_A_LOCK, "isolation_level": None}
    engine = create_engine(url, hide_parameters=True, connect_args=arguments)

    @event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _: object) -> None:
        for setting in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
            connection.execute(f"PRAGMA {setting}")

    return engine


def _postgresql(url: URL) -> Engine:
    try:
        return create_engine(url, hide_parameters=True, pool_pre_ping=True, connect_args={"connect_timeout": 10})
    except ImportError as error:
        raise UsageError("PostgreSQL needs an extra: pip install 'checkreader[postgresql]'.") from error
