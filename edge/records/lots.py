"""Lots, their trays, and what people and labs said of them. Rows are added, never altered."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from edge.records.database import Database
from edge.result import Message, Result, utc_now
from edge.verdict import HOLDS, Verdict

Plan = Literal["all", "chp", "who", "usp"]
Action = Literal["release", "reject"]


class Lot(Message):
    lot: str
    product: str
    supplier: str
    supplier_lot: str | None
    operator: str | None
    sacks: int
    plan: Plan
    seed: int
    drawn: tuple[int, ...] | None = Field(description="Null when every sack is screened")
    opened: str = Field(default_factory=utc_now)


class Decision(Message):
    action: Action
    person: str
    note: str | None
    verdict: Verdict | None = Field(description="The station's verdict when this was decided")
    time: str = Field(default_factory=utc_now)


class LabFinding(Message):
    conforms: bool
    method: str
    person: str
    sack: int | None
    report_number: str | None
    adulterant_pct: float | None
    note: str | None
    time: str = Field(default_factory=utc_now)


@dataclass(frozen=True)
class Tray:
    """A result that names a lot."""

    id: str
    time: str
    sack: str | None
    verdict: Verdict
    admitted: bool  # false if the lot was not yet open, or the station stopped before noting it
    retest_reason: str | None
    same_tray_as: int | None


class LotRecords:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, lot: Lot) -> None:
        with self._db.transaction() as sql:
            sql.execute(
                "INSERT INTO lots VALUES (NULL, ?, ?, ?, ?)",
                (lot.lot, lot.supplier, lot.supplier_lot, lot.model_dump_json()),
            )

    def get(self, name: str) -> Lot | None:
        return next(iter(self._select("lot = ?", name, limit=1)), None)

    def newest(self, limit: int, before: str | None = None) -> list[Lot]:
        if before is None:
            return self._select("1", limit=limit)
        return self._select("number < (SELECT number FROM lots WHERE lot = ?)", before, limit=limit)

    def undecided(self, limit: int) -> list[Lot]:
        return self._select(
            "NOT EXISTS (SELECT 1 FROM lot_decisions WHERE lot = lots.lot)", limit=limit
        )

    def of_supplier(self, supplier: str, limit: int) -> list[Lot]:
        return self._select("supplier = ?", supplier, limit=limit)

    def same_goods(self, lot: Lot) -> list[str]:
        """Other lots opened for this supplier's lot number."""
        rows = self._db.query(
            "SELECT lot FROM lots WHERE supplier = ? AND supplier_lot = ? AND lot != ?",
            (lot.supplier, lot.supplier_lot, lot.lot),
        )
        return [row["lot"] for row in rows]

    def suppliers(self) -> list[str]:
        return [row[0] for row in self._db.query("SELECT DISTINCT supplier FROM lots ORDER BY 1")]

    def trays(self, name: str) -> list[Tray]:
        rows = self._db.query(
            "SELECT id, time, sack, results.verdict, lot_trays.seq, retest_reason, same_tray_as "
            "FROM results LEFT JOIN lot_trays USING (seq) WHERE lot = ? ORDER BY results.seq",
            (name,),
        )
        return [
            Tray(result_id, time, sack, Verdict(verdict), seq is not None, reason, same)
            for result_id, time, sack, verdict, seq, reason, same in rows
        ]

    def add_tray(
        self, lot: Lot, result: Result, retest_reason: str | None, same_tray_as: int | None
    ) -> None:
        held, pct = result.verdict in HOLDS, result.adulterant_pct
        judged = held or result.verdict is Verdict.PASS
        verdict = result.verdict.value
        with self._db.transaction() as sql:
            sql.execute(
                "INSERT INTO lot_trays VALUES (?, ?, ?, ?, ?, ?)",
                (result.seq, lot.supplier, result.declared, verdict, retest_reason, same_tray_as),
            )
            sql.execute(
                "INSERT INTO supplier_months VALUES (?, ?, ?, ?, ?, ?) "
                "ON CONFLICT (supplier, month) DO UPDATE SET judged = judged + excluded.judged, "
                "held = held + excluded.held, quantified = quantified + excluded.quantified, "
                "adulterant_sum = adulterant_sum + excluded.adulterant_sum",
                (lot.supplier, result.time[:7], judged, held, pct is not None, pct or 0.0),
            )

    def fingerprints(
        self, name: str, apart_from_sack: int, limit: int
    ) -> list[tuple[int, np.ndarray]]:
        """(sack, fingerprint), newest first."""
        rows = self._db.query(
            "SELECT sack, fingerprint FROM lot_fingerprints WHERE lot = ? AND sack != ? "
            "ORDER BY seq DESC LIMIT ?",
            (name, apart_from_sack, limit),
        )
        return [(sack, np.frombuffer(stored, "<f2")) for sack, stored in rows]

    def add_fingerprint(self, result: Result, sack: int, fingerprint: np.ndarray) -> None:
        with self._db.transaction() as sql:
            sql.execute(
                "INSERT INTO lot_fingerprints VALUES (?, ?, ?, ?)",
                (result.seq, result.lot, sack, fingerprint.astype("<f2").tobytes()),
            )

    def decisions(self, name: str) -> list[Decision]:
        return [Decision.model_validate_json(body) for body in self._said("lot_decisions", name)]

    def add_decision(self, name: str, decision: Decision) -> None:
        with self._db.transaction() as sql:
            sql.execute(
                "INSERT INTO lot_decisions VALUES (NULL, ?, ?)", (name, decision.model_dump_json())
            )
            sql.execute("DELETE FROM lot_fingerprints WHERE lot = ?", (name,))

    def lab_findings(self, name: str) -> list[LabFinding]:
        return [LabFinding.model_validate_json(body) for body in self._said("lab_findings", name)]

    def add_lab_finding(self, name: str, finding: LabFinding) -> None:
        with self._db.transaction() as sql:
            sql.execute(
                "INSERT INTO lab_findings VALUES (NULL, ?, ?)", (name, finding.model_dump_json())
            )

    def _said(self, table: str, name: str) -> list[str]:
        rows = self._db.query(f"SELECT body FROM {table} WHERE lot = ? ORDER BY number", (name,))
        return [row["body"] for row in rows]

    def _select(self, condition: str, *params: str, limit: int) -> list[Lot]:
        rows = self._db.query(
            f"SELECT body FROM lots WHERE {condition} ORDER BY number DESC LIMIT ?",
            (*params, limit),
        )
        return [Lot.model_validate_json(row["body"]) for row in rows]
