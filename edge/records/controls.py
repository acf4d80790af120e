"""How each product's control samples fared."""

from edge.records.database import Database
from edge.records.log import Log
from edge.result import utc_now

DUE = "controls.due"


class Controls:
    def __init__(self, db: Database, log: Log) -> None:
        self._db = db
        self._log = log

    def record(self, product: str, ok: bool, seq: int) -> None:
        """`seq` is that of the control that settled it."""
        with self._db.transaction() as sql:
            if not ok:
                sql.execute("INSERT INTO doubts VALUES (?, ?)", (self.last_good_seq(product), seq))
            row = (utc_now(), product, ok, seq)
            sql.execute("INSERT INTO controls VALUES (NULL, ?, ?, ?, ?)", row)
            self._log.add("controls.judged", product, {"ok": ok, "seq": seq})

    def ask_again(self) -> None:
        """Of every product that has control samples."""
        if products := self.latest():
            self._log.add(DUE, None, {name: self.last_good_seq(name) for name in products})

    def due(self) -> list[str]:
        """The products whose controls have not been good since they were asked for."""
        asked = self._log.latest(DUE)
        last_good: dict[str, int] = asked.fields if asked else {}
        return [name for name, seq in last_good.items() if self.last_good_seq(name) == seq]

    def latest(self) -> dict[str, bool]:
        """Whether each product's latest controls were good."""
        rows = self._db.query("SELECT product, ok, max(number) FROM controls GROUP BY product")
        return {product: bool(ok) for product, ok, _ in rows}

    def last_good_seq(self, product: str) -> int:
        """0 if no control has ever passed, which puts every result in doubt."""
        return self._db.query(
            "SELECT coalesce(max(seq), 0) FROM controls WHERE product = ? AND ok", (product,)
        )[0][0]
