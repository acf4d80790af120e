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

    def failing(self) -> list[str]:
        """The products whose latest controls failed."""
        rows = self._db.query(
            "SELECT product FROM controls WHERE NOT ok "
            "AND number IN (SELECT max(number) FROM controls GROUP BY product) ORDER BY product"
        )
        return [row["product"] for row in rows]

    def last_good_seq(self, product: str) -> int:
        """0 if no control has ever passed, which puts every result in doubt."""
        return self._db.query(
            "SELECT coalesce(max(seq), 0) FROM controls WHERE product = ? AND ok", (product,)
        )[0][0]
