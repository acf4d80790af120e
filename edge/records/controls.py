"""How each product's control samples fared."""

from edge.records.database import Database
from edge.result import utc_now


class Controls:
    def __init__(self, db: Database) -> None:
        self._db = db

    def record(self, product: str, ok: bool, seq: int) -> None:
        """`seq` is that of the last result stored when the controls ran."""
        with self._db.transaction() as sql:
            sql.execute(
                "INSERT INTO controls VALUES (NULL, ?, ?, ?, ?)", (utc_now(), product, ok, seq)
            )

    def failed(self, product: str) -> bool:
        """Whether the latest controls failed."""
        rows = self._db.query(
            "SELECT ok FROM controls WHERE product = ? ORDER BY number DESC LIMIT 1", (product,)
        )
        return bool(rows) and not rows[0]["ok"]

    def last_good_seq(self, product: str) -> int:
        """0 if no control has ever passed, which puts every result in doubt."""
        return self._db.query(
            "SELECT coalesce(max(seq), 0) FROM controls WHERE product = ? AND ok", (product,)
        )[0][0]
