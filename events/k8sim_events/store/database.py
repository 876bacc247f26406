"""Connections to SQLite and PostgreSQL, and the little that differs between them."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from sqlalchemy import URL, Connection, NullPool, Select, Table, create_engine, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from k8sim_events.errors import RunStopped
from k8sim_events.paths import user_path
from k8sim_events.store.read_only import ReadOnlyFile, is_read_only
from k8sim_events.store.rows import Row, to_frame

if TYPE_CHECKING:
    import polars as pl

T = TypeVar("T")

_PATIENCE_SECONDS = 120
_SQLITE_ROWS_AT_ONCE = 1000
_ADVICE = {
    "unable to open": "name a file in a folder that exists and may be written",
    "readonly": "make it and its folder writable, or copy it elsewhere",
    "not a database": "name another file with --store",
    "malformed": "it is damaged or was cut short; copy it again, with its -wal file if it has one",
    "is full": "free some space, and run it again",
    "I/O error": "is the disk full?",
}
_SETUP_LOCK = 0x6B3873696D


class StoreError(RunStopped):
    """The store cannot be read or written. The message never holds a password."""


class Database:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.url = _url(os.fspath(location))
        self.sqlite = self.url.get_backend_name() == "sqlite"
        hidden = self.url.set(query={}).render_as_string(hide_password=True)
        self.name = str(self.url.database) if self.sqlite else hidden
        if self.sqlite:  # a notebook may change its directory after opening a store
            self.url = self.url.set(database=str(user_path(self.name).absolute()))
            self._file = Path(os.path.realpath(str(self.url.database)))
            self._read_only = ReadOnlyFile(self._file, _PATIENCE_SECONDS)
        options: dict[str, Any] = (
            {"connect_args": {"timeout": _PATIENCE_SECONDS}}
            if self.sqlite
            else {"paramstyle": "format"}
        )
        try:
            self._engine = create_engine(
                self.url, poolclass=NullPool, hide_parameters=True, **options
            )
        except ImportError as error:
            raise self._lacking(error) from None
        except (ArgumentError, ValueError):
            raise StoreError(
                f"{self.name}: the URL's driver, host or options are wrong; "
                "give a path, or postgresql://user@host/database"
            ) from None

    @property
    def address(self) -> str:
        """What to give `--store`, without the password: libpq reads PGPASSWORD or .pgpass."""
        if self.sqlite:
            return self.name
        query = {key: value for key, value in self.url.query.items() if "password" not in key}
        return self.url._replace(password=None).set(query=query).render_as_string()

    @property
    def absent(self) -> bool:
        """Whether merely connecting would create a file."""
        return self.sqlite and not self._file.exists()

    def require_writable(self) -> None:
        if self.sqlite and is_read_only(self._file):
            raise StoreError(
                f"{self.name}: it or its folder is read-only; "
                "make them writable, or name another store with --store"
            )

    def read(self, work: Callable[[Connection], T]) -> T:
        """`work` only reads, and may be called again. It needs no right to write."""
        try:
            if self.sqlite and is_read_only(self._file):
                return self._read_only.read(work)
            with self.connect() as connection:
                return work(connection)
        except DBAPIError as error:
            raise self._failure(error.orig) from None
        except (OSError, sqlite3.Error) as error:  # SQLAlchemy does not wrap a bare cursor's
            raise self._failure(error) from None

    def fetch(self, query: Select[Any]) -> Sequence[Any]:
        return self.read(lambda connection: connection.execute(query).all())

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """One transaction that may write, committed unless the block raises."""
        self.require_writable()
        try:
            with self._engine.begin() as connection:
                if self.sqlite:
                    connection.exec_driver_sql("PRAGMA synchronous = NORMAL")
                yield connection
        except DBAPIError as error:
            raise self._failure(error.orig) from None

    def lock_for_setup(self, connection: Connection) -> None:
        """Keep other writers out until the transaction ends."""
        if self.sqlite:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")  # readers never block a run
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_SETUP_LOCK})")

    def insert_rows(
        self, connection: Connection, table: Table, rows: list[Row], *, if_new: bool = False
    ) -> None:
        """Tuples straight to the driver: a dict for each row would cost more than the insert.

        SQLite gets many in one statement, during which other threads can run.
        """
        statement = str(table.insert().compile(dialect=connection.dialect))
        conflicts = " ON CONFLICT DO NOTHING" * if_new
        if rows and not self.sqlite:
            connection.exec_driver_sql(statement + conflicts, rows)
            return
        another = f", {statement.rpartition('VALUES')[2]}"
        for start in range(0, len(rows), _SQLITE_ROWS_AT_ONCE):
            some = rows[start : start + _SQLITE_ROWS_AT_ONCE]
            text = statement + another * (len(some) - 1) + conflicts
            connection.exec_driver_sql(text, tuple(chain.from_iterable(some)))

    def read_frame(self, query: Select[Any]) -> "pl.DataFrame":
        """From PostgreSQL through Arrow, so that rows never become Python objects.

        Not so from SQLite: a second copy of that library in one process cannot see the first
        one's locks, and deletes the write-ahead log from under its connections.
        """
        dialect = self._engine.dialect
        text = str(query.compile(dialect=dialect, compile_kwargs={"literal_binds": True}))
        if self.sqlite:
            rows = self.read(lambda sql: sql.exec_driver_sql(text).cursor.fetchall())
            return to_frame(rows, {c.name: c.type.python_type for c in query.selected_columns})
        try:
            driver = import_module("adbc_driver_postgresql.dbapi")
        except ImportError as error:
            raise self._lacking(error) from None
        address = self.url.set(drivername="postgresql").render_as_string(hide_password=False)
        try:
            with (
                driver.connect(address, autocommit=True) as connection,
                connection.cursor() as cursor,
            ):
                cursor.execute(text)
                frame: pl.DataFrame = cursor.fetch_polars()
        except driver.Error as error:
            raise self._failure(error) from None
        return frame

    def _lacking(self, error: ImportError) -> StoreError:
        return StoreError(
            f"{self.name}: PostgreSQL needs the `postgres` extra ({error.name} is missing); "
            "in k8sim's folder, run: pip install '.[postgres]'"
        )

    def _failure(self, error: BaseException | None) -> StoreError:
        message = " ".join(str(error).split())
        for password in filter(None, (self.url.password, self.url.query.get("password"))):
            message = message.replace(str(password), "***")
        advice = next((f"; {fix}" for sign, fix in _ADVICE.items() if sign in message), "")
        return StoreError(f"{self.name}: {message}{advice}")


def _url(location: str) -> URL:
    if "://" not in location:
        url = URL.create("sqlite", database=location)
    else:
        try:
            url = make_url(location)
        except (ArgumentError, ValueError):
            raise StoreError(
                "the store's URL cannot be read; write it as postgresql://user@host/database"
            ) from None
    if url.drivername == "postgres":
        url = url.set(drivername="postgresql")
    if "@" in (url.host or ""):
        raise StoreError("the store's URL has two @ signs; write an @ in a password as %40")
    if url.get_backend_name() not in ("sqlite", "postgresql"):
        raise StoreError(f"a store is SQLite or PostgreSQL, not {url.get_backend_name()}")
    if url.get_backend_name() == "sqlite" and url.database in (None, "", ":memory:"):
        raise StoreError("a SQLite store needs a file; give a path such as run.db")
    return url
