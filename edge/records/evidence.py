"""The files behind each result, under a size cap."""

import shutil
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from edge.records.database import Database
from edge.result import Result
from edge.storage import write_durably
from edge.verdict import Verdict

# At the cap, the evidence of least worth goes first, and the oldest of that.
WORTH = {
    Verdict.PASS: 0,
    Verdict.NOT_SCREENED: 1,
    Verdict.INVALID: 1,
    Verdict.REVIEW: 2,
    Verdict.FAIL: 2,
}


class Evidence:
    """Removes only what its own index lists, so a lost database never costs the files."""

    def __init__(self, db: Database, cap_mb: float) -> None:
        self._db = db
        self._cap_bytes = cap_mb * 1e6

    def files(self, result_id: str) -> dict[str, Path]:
        if not self._db.query("SELECT 1 FROM evidence WHERE id = ?", (result_id,)):
            return {}
        return {path.name: path for path in sorted(self._folder(result_id).glob("*"))}

    def size_bytes(self) -> int:
        return self._db.query("SELECT bytes FROM evidence_size")[0][0]

    def write(
        self, result_id: str, contents: Mapping[str, bytes], files: Mapping[str, Path]
    ) -> int:
        """Gives the bytes written. They count towards the cap once `index` has run."""
        folder = self._folder(result_id)
        folder.mkdir(parents=True)
        for name, content in contents.items():
            write_durably(folder / name, [content])
        for name, source in files.items():
            shutil.move(source, folder / name)
        return sum(path.stat().st_size for path in folder.iterdir())

    def index(self, sql: sqlite3.Connection, result: Result, size_bytes: int) -> None:
        """Makes room under the cap. The newest evidence stays, whatever its size."""
        for result_id in self._least_worth(sql, self.size_bytes() + size_bytes - self._cap_bytes):
            self.remove(result_id)
            sql.execute("DELETE FROM evidence WHERE id = ?", (result_id,))
        sql.execute(
            "INSERT INTO evidence VALUES (?, ?, ?, ?)",
            (result.id, result.seq, WORTH[result.verdict], size_bytes),
        )

    def remove(self, result_id: str) -> None:
        shutil.rmtree(self._folder(result_id), ignore_errors=True)

    def _least_worth(self, sql: sqlite3.Connection, excess_bytes: float) -> list[str]:
        chosen = []
        with closing(sql.execute("SELECT id, bytes FROM evidence ORDER BY worth, seq")) as rows:
            for result_id, size_bytes in rows:
                if excess_bytes <= 0:
                    break
                chosen.append(result_id)
                excess_bytes -= size_bytes
        return chosen

    def _folder(self, result_id: str) -> Path:
        return self._db.folder / "evidence" / result_id[:2] / result_id
