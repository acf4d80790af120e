"""The station's SQLite file: durable transactions, readers that never block them, migrations."""

import fcntl
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from queue import LifoQueue
from typing import Any

from drivers.errors import HerbscreenError
from edge.storage import opened_folder

FILE_NAME = "herbscreen.db"
MIGRATIONS = Path(__file__).with_name("migrations")
READERS = 3
BUSY_TIMEOUT_S = 30


class StorageError(HerbscreenError):
    """Records that cannot be written or read: a full disk, a damaged file, a newer schema."""


class Database:
    """Safe to share between threads, and to open from several processes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / FILE_NAME
        self._lock = threading.RLock()
        self._writing_thread: int | None = None
        self._connections: list[sqlite3.Connection] = []
        self._readers: LifoQueue[sqlite3.Connection] = LifoQueue()
        try:
            with self._explained(OSError):
                self._open()
        except StorageError:
            self.close()
            raise

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """On disk when the block ends, or not at all. A nested block joins the outer one."""
        with self._lock, self._explained():
            if self._writing_thread is not None:
                yield self._writer
                return
            self._writing_thread = threading.get_ident()
            try:
                with self._writer:
                    self._writer.execute("BEGIN IMMEDIATE")
                    yield self._writer
            finally:
                self._writing_thread = None

    def query(self, sql: str, params: Sequence[Any] | Mapping[str, Any] = ()) -> list[sqlite3.Row]:
        """Reads what is committed, and inside a transaction what that has written."""
        if self._writing_thread == threading.get_ident():
            return self._writer.execute(sql, params).fetchall()
        reader = self._readers.get()
        try:
            with self._explained():
                return reader.execute(sql, params).fetchall()
        finally:
            self._readers.put(reader)

    def close(self) -> None:
        with self._lock:
            # Closing a connection under a running query would crash the process.
            idle = [self._readers.get() for _ in self._connections[1:]]
            for connection in reversed(self._connections):
                connection.close()
            for reader in idle:
                self._readers.put(reader)

    def _open(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with opened_folder(self.folder) as folder:
            # Of two that switch a new file to WAL together, SQLite refuses one without waiting.
            fcntl.flock(folder, fcntl.LOCK_EX)
            self._writer = self._connect("journal_mode = WAL", "synchronous = FULL")
        self._migrate()
        for _ in range(READERS):
            self._readers.put(self._connect("query_only = ON", "user_version"))

    def _connect(self, *pragmas: str) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.path, timeout=BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False
        )
        connection.row_factory = sqlite3.Row
        try:
            for pragma in pragmas:
                connection.execute(f"PRAGMA {pragma}").fetchall()
        except sqlite3.Error:
            connection.close()
            raise
        self._connections.append(connection)
        return connection

    def _migrate(self) -> None:
        scripts = {int(path.name[:3]): path for path in sorted(MIGRATIONS.glob("*.sql"))}
        with self.transaction() as sql:
            found = sql.execute("PRAGMA user_version").fetchone()[0]
            if found > max(scripts):
                raise StorageError(
                    f"{self.path} has schema version {found}, and this herbscreen knows up to "
                    f"{max(scripts)}. Install a newer herbscreen."
                )
            for version, path in scripts.items():
                if version > found:
                    for statement in _statements(path.read_text(encoding="utf-8")):
                        sql.execute(statement)
                    sql.execute(f"PRAGMA user_version = {version}")

    @contextmanager
    def _explained(self, *also: type[Exception]) -> Iterator[None]:
        explained: tuple[type[Exception], ...] = (sqlite3.Error, *also)
        try:
            yield
        except explained as error:
            raise StorageError(f"Cannot use the records in {self.path}: {error}") from error


def _statements(script: str) -> Iterator[str]:
    """One at a time, because `executescript` would commit the transaction around them."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement
