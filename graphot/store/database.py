"""Opens a results database, and runs transactions and queries on it.

The file keeps SQLite's rollback journal, so that it is one file, and is safe on the network disks of a cluster.
"""

import json
import logging
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from sqlalchemy import Connection, NullPool, Table, create_engine
from sqlalchemy.exc import DBAPIError

from graphot.model.errors import StoreError, suggestion
from graphot.model.files import normal
from graphot.store.schema import APPLICATION_ID, REVISION

PATIENCE = 600.0
"""Seconds to wait for another process."""

_DESCRIBING_PRAGMAS = ("table_info", "table_xinfo", "table_list", "index_list", "integrity_check", "quick_check")

Parameters = Sequence[Any] | Mapping[str, Any]
to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=lambda value: value.tolist()).encode


class Answer(NamedTuple):
    columns: list[str]
    rows: list[tuple[Any, ...]]


class Database:
    """It holds no connection between transactions, so threads and processes can share it and nothing needs closing."""

    def __init__(self, path: str | os.PathLike[str], create: bool = True) -> None:
        self.name, self.path = os.fspath(path), Path(path).expanduser().absolute()
        if self.name in ("", ":memory:"):
            raise StoreError("A database is a file, so it needs a file name.")
        new = not os.path.exists(self.path) or (self.path.is_file() and not self.path.stat().st_size)
        if new and not create:
            raise StoreError(f"There is no database {self.name}. Storing a run makes one.")
        if not new and not self._is_ours():
            raise StoreError(f"{self.name} is not a graphot database, and was left as it is.")
        self._mode = "rwc" if new else "rw"
        self._copy: TemporaryDirectory[str] | None = None
        self.engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool)
        if new or self._revision() != REVISION:
            if not new and not (os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK)):
                self._turn_to_copy()
            self._upgrade()
        self._mode = "ro" if self._copy else "rw"

    def _turn_to_copy(self) -> None:
        """An older database that cannot be upgraded where it is, is read through an upgraded copy."""
        self._copy = TemporaryDirectory()
        path = Path(self._copy.name, "copy.db")
        with self._explaining(), closing(self._connect()) as source, closing(sqlite3.connect(path)) as target:
            source.backup(target)
        self.path = path

    def _is_ours(self) -> bool:
        """Looks at the header alone. An ordinary connection might replay the journal of another program's database."""
        if not self.path.is_file():
            return False
        if not os.access(self.path, os.R_OK):
            raise StoreError(f"You have no permission to read {self.name}.")
        try:
            with closing(sqlite3.connect(f"{uri_of(self.path)}?immutable=1", uri=True)) as connection:
                # This lets the header be read while a writer has yet to add the pages that it promises.
                connection.execute("PRAGMA writable_schema = ON")
                return connection.execute("PRAGMA application_id").fetchone() == (APPLICATION_ID,)
        except sqlite3.Error, UnicodeDecodeError:
            return False

    def _connect(self) -> sqlite3.Connection:
        # SQLite's own waiting cannot be interrupted, so it is short and `_patiently` repeats it.
        connection = sqlite3.connect(
            f"{uri_of(self.path)}?mode={self._mode}", timeout=0.25, isolation_level=None, uri=True
        )
        connection.execute("PRAGMA foreign_keys = ON")
        return connection

    def _revision(self) -> str:
        with self.reading() as connection:
            return str(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar())

    def _upgrade(self) -> None:
        from importlib.resources import files

        from alembic import command, config, script

        options = config.Config()
        options.set_main_option("script_location", str(files("graphot.migrations")).replace("%", "%%"))
        known = {step.revision for step in script.ScriptDirectory.from_config(options).walk_revisions()}
        if self._mode == "rw" and self._revision() not in known:
            raise StoreError(f"{self.name} is from a newer version of graphot, and was left as it is. Upgrade graphot.")
        with self.writing() as connection:
            options.attributes["connection"] = connection
            command.upgrade(options, "head")

    @contextmanager
    def writing(self, patience: float = PATIENCE) -> Iterator[Connection]:
        """All or nothing. Other writers wait their turn."""
        with self._explaining(), self.engine.connect() as connection:
            self._patiently(connection, "BEGIN EXCLUSIVE", patience)
            yield connection
            connection.commit()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Sees one state of the database throughout."""
        with self._explaining(), self.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA query_only = ON")
            connection.exec_driver_sql("BEGIN")
            self._patiently(connection, "SELECT count(*) FROM sqlite_master")
            yield connection

    def _patiently(self, connection: Connection, statement: str, patience: float = PATIENCE) -> None:
        began, told = time.monotonic(), False
        while True:
            try:
                connection.exec_driver_sql(statement).close()
                return
            except DBAPIError as error:
                if _code(error.orig) != sqlite3.SQLITE_BUSY or time.monotonic() > began + patience:
                    raise
            if not told and (told := time.monotonic() > began + 5):
                logging.getLogger("graphot").warning("Waiting for another program that is using %s.", self.name)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, sqlite3.Error) as error:
            cause = getattr(error, "orig", error)
            reason = {
                sqlite3.SQLITE_BUSY: "another program keeps it locked",
                sqlite3.SQLITE_FULL: "the disk is full",
                sqlite3.SQLITE_IOERR: "the disk is full or failing",
                sqlite3.SQLITE_CONSTRAINT: "another program has deleted or changed this run",
                sqlite3.SQLITE_CORRUPT: "it is damaged",
                sqlite3.SQLITE_READONLY: "it or its folder is read-only",
                sqlite3.SQLITE_CANTOPEN: "its folder is missing or read-only, or the file is gone",
            }.get(_code(cause), cause)
            raise StoreError(f"The database {self.name} cannot be used: {reason}.") from None
        except UnicodeEncodeError:
            raise StoreError("A name or a query has bytes that are not UTF-8.") from None
        except UnicodeDecodeError:
            raise StoreError(f"The database {self.name} cannot be used: it is damaged.") from None

    def query(self, text: str, parameters: Parameters = ()) -> Answer:
        """A user's query, which can change nothing and reach no other file."""
        with self.reading() as connection:
            driver: Any = connection.connection.driver_connection
            names = [name for (name,) in driver.execute("SELECT name FROM sqlite_master WHERE type = 'view'")]
            driver.set_authorizer(_only_looking)
            # Python sees Ctrl-C only while it runs, and an exception in this handler stops the query.
            driver.set_progress_handler(lambda: None, 100_000)
            try:
                cursor = driver.execute(normal(text), parameters)
                return Answer([column[0] for column in cursor.description or ()], cursor.fetchall())
            except (sqlite3.Error, OverflowError) as error:
                if _code(error) == sqlite3.SQLITE_INTERRUPT:
                    raise KeyboardInterrupt from None
                if _code(error) in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_AUTH) or "cannot modify" in str(error):
                    raise StoreError("Queries are read-only, and see only this database.") from None
                raise StoreError(f"The query failed: {str(error).rstrip('.')}.{_hint(error, driver, names)}") from None
            finally:
                driver.set_authorizer(None)


def uri_of(path: PurePath) -> str:
    """SQLite takes no host in a URI, so a network share's server goes in the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def _code(error: BaseException | None) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _only_looking(action: int, name: str | None, *_: Any) -> int:
    """`query_only` refuses the writes; this refuses what could get round it."""
    refused = action == sqlite3.SQLITE_PRAGMA and str(name).lower() not in _DESCRIBING_PRAGMAS
    return sqlite3.SQLITE_DENY if refused or action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK


def _hint(error: Exception, driver: sqlite3.Connection, views: list[str]) -> str:
    what, _, name = str(error).partition(": ")
    if what == "no such table":
        return suggestion(name, views) or f" The views are {', '.join(views)}."
    if what == "no such column":
        columns = (row[0] for view in views for row in driver.execute("SELECT name FROM pragma_table_info(?)", [view]))
        wanted = name.rpartition(".")[2]
        known = set(columns)
        return " 'graphot sql' alone lists each view's columns." if wanted in known else suggestion(wanted, known)
    return ""


def insert(connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
    """Rows have the table's columns in order. Many rows to a statement is several times faster than one."""
    width, waiting = len(table.columns), iter(rows)
    head, row = f"INSERT INTO {table.name} ({', '.join(table.columns.keys())}) VALUES ", f"({','.join('?' * width)})"
    size = 900 // width
    while values := list(chain.from_iterable(islice(waiting, 200 * size))):
        statements = [tuple(values[at : at + size * width]) for at in range(0, len(values), size * width)]
        for group in filter(None, (statements[:-1], statements[-1:])):
            connection.exec_driver_sql(head + ",".join([row] * (len(group[0]) // width)), group)
