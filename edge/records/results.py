"""Results: appended with their outbox row in one transaction, and never altered."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from edge.records.database import Database, StorageError
from edge.records.evidence import Evidence
from edge.result import Result
from edge.verdict import Verdict

# Screening stops with this much left, so that the tray in hand can still be recorded.
RESERVE_MB = 100


class Results:
    def __init__(self, db: Database, evidence_cap_mb: float) -> None:
        self._db = db
        self._evidence = Evidence(db, evidence_cap_mb)

    def add(
        self, result: Result, evidence: Mapping[str, bytes], files: Mapping[str, Path] = {}
    ) -> Result:
        """Gives the result with its `seq`. `files` are moved in beside the `evidence`."""
        if self.get(result.id):
            raise StorageError(f"A result with the id {result.id} is already stored")
        try:
            size_bytes = (
                self._evidence.write(result.id, evidence, files) if evidence or files else None
            )
        except OSError as error:
            self._evidence.remove(result.id)
            raise StorageError(f"Cannot store evidence in {self._db.folder}: {error}") from error
        try:
            return self._append(result, size_bytes)
        except StorageError:
            self._evidence.remove(result.id)
            raise

    def get(self, result_id: str) -> Result | None:
        return next(iter(self._select("WHERE id = ?", result_id)), None)

    def latest(self) -> Result | None:
        return next(iter(self._select("ORDER BY seq DESC LIMIT 1")), None)

    def since(self, seq: int) -> list[Result]:
        """Those after `seq`, oldest first."""
        return self._select("WHERE seq > ? ORDER BY seq", seq)

    def evidence(self, result_id: str) -> dict[str, Path]:
        """Empty for an unknown id, and once the cap has removed the files."""
        return self._evidence.files(result_id)

    def count_by_verdict(self) -> dict[Verdict, int]:
        counts = {row[0]: row[1] for row in self._db.query("SELECT * FROM verdict_counts")}
        return {verdict: counts.get(verdict.value, 0) for verdict in Verdict}

    def check_room(self) -> None:
        free_mb = shutil.disk_usage(self._db.folder).free / 1e6
        if free_mb < RESERVE_MB:
            raise StorageError(
                f"The disk of {self._db.folder} has {free_mb:.0f} MB free, and screening needs "
                f"{RESERVE_MB} MB. Free some space."
            )

    def _append(self, result: Result, evidence_bytes: int | None) -> Result:
        with self._db.transaction() as sql:
            seq = sql.execute("SELECT coalesce(max(seq), 0) + 1 FROM results").fetchone()[0]
            stored = result.model_copy(update={"seq": seq})
            sql.execute(
                "INSERT INTO results "
                "VALUES (:seq, :id, :time, :lot, :sack, :declared, :verdict, :body)",
                {**dict(stored), "verdict": stored.verdict.value, "body": stored.model_dump_json()},
            )
            sql.execute("INSERT INTO outbox VALUES (?)", (seq,))
            if evidence_bytes is not None:
                self._evidence.index(sql, stored, evidence_bytes)
        return stored

    def _select(self, clause: str, *params: object) -> list[Result]:
        rows = self._db.query(f"SELECT body FROM results {clause}", params)
        return [Result.model_validate_json(row["body"]) for row in rows]
