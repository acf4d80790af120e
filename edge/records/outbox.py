"""Results that the broker has not yet taken."""

from collections.abc import Iterable, Mapping

from edge.records.database import Database


class Outbox:
    def __init__(self, db: Database) -> None:
        self._db = db

    def depth(self) -> int:
        return self._db.query("SELECT count(*) FROM outbox")[0][0]

    def set_aside_count(self) -> int:
        return self._db.query("SELECT count(*) FROM set_aside")[0][0]

    def waiting(self, after_seq: int, limit: int) -> list[tuple[int, bytes]]:
        """(seq, message), oldest first."""
        rows = self._db.query(
            "SELECT seq, CAST(body AS BLOB) FROM outbox CROSS JOIN results USING (seq) "
            "WHERE outbox.seq > ? ORDER BY outbox.seq LIMIT ?",
            (after_seq, limit),
        )
        return [(seq, message) for seq, message in rows]

    def remove(self, delivered: Iterable[int]) -> None:
        with self._db.transaction() as sql:
            sql.executemany("DELETE FROM outbox WHERE seq = ?", ((seq,) for seq in delivered))

    def set_aside(self, causes: Mapping[int, str]) -> None:
        with self._db.transaction() as sql:
            sql.executemany("INSERT OR REPLACE INTO set_aside VALUES (?, ?)", causes.items())
            self.remove(causes)

    def retry_set_aside(self) -> None:
        with self._db.transaction() as sql:
            sql.execute("INSERT INTO outbox SELECT seq FROM set_aside")
            sql.execute("DELETE FROM set_aside")
