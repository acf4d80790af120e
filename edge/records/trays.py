"""The trays that name a lot, whether or not it was opened, and however its label was spelt."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from edge.labels import key_of, sack_key
from edge.records.corrections import Correction, Corrections, set_aside
from edge.records.database import Database
from edge.result import Look, Result
from edge.verdict import HOLDS, Verdict

Doubt = Literal["controls", "limit", "damaged"]

DOUBTS = "SELECT 1 FROM doubts WHERE results.seq BETWEEN after_seq + 1 AND through_seq"
IN_DOUBT = f"EXISTS ({DOUBTS})"


@dataclass(frozen=True)
class SackTray:
    id: str
    time: str
    lot: str
    sack: str | None
    declared: str | None
    verdict: Verdict  # as published
    tray_verdict: Verdict
    another_look: bool = False  # its only hold is one that further trays can settle
    admitted: bool = False  # by the opened lot; other trays can hold it, but not pass it
    retest_reason: str | None = None
    same_tray_as: int | None = None
    doubt: Doubt | None = None  # why its pass or look no longer counts
    method: int | None = None
    limit_pct: float | None = None
    foreign_pct: float | None = None
    foreign_pieces: int | None = None
    adulterant_pct: float | None = None
    seq: int = 0
    voided: bool = False  # a correction has set it aside, so it counts for nothing
    outdated: bool = False  # a correction came after it, so it can hold its sack but not pass it

    @property
    def holds(self) -> bool:
        """For good: no further tray can settle it."""
        return self.tray_verdict in HOLDS and not self.another_look

    @property
    def judged(self) -> bool:
        return self.holds or self.tray_verdict is Verdict.PASS


class Trays:
    def __init__(self, db: Database, corrections: Corrections) -> None:
        self._db = db
        self._corrections = corrections

    def of_lot(self, lot: str) -> dict[str, list[SackTray]]:
        """By the key of their sack, oldest first."""
        return self._select(lot)

    def of_sack(self, lot: str, sack: str | None) -> list[SackTray]:
        key = sack_key(lot, sack)
        return self._select(lot, key).get(key, [])

    def before(self, result: Result) -> list[SackTray]:
        """The earlier trays of its sack, without the doubts and corrections that came after it."""
        if not result.lot:
            return []
        key = sack_key(result.lot, result.sack)
        return self._select(result.lot, key, result.seq or 0).get(key, [])

    def looks(self, trays: Sequence[SackTray]) -> dict[str, list[Look]]:
        """By bundle id."""
        found: dict[str, list[Look]] = {}
        for tray in trays:
            ((stored,),) = self._db.query(
                "SELECT looks FROM results JOIN sack_trays USING (seq) WHERE id = ?", (tray.id,)
            )
            for bundle, look in json.loads(stored).items():
                found.setdefault(bundle, []).append(look)
        return found

    def fingerprints(
        self, lot: str, sack: str | None, own: bool, limit: int
    ) -> list[tuple[str, bytes]]:
        """(the sack's key, fingerprint), newest first: of that sack, or else of the others."""
        rows = self._db.query(
            "SELECT sack_key, fingerprint FROM fingerprints "
            "WHERE lot_key = ? AND (sack_key = ?) = ? ORDER BY seq DESC LIMIT ?",
            (key_of(lot), sack_key(lot, sack), own, limit),
        )
        return [(key, stored) for key, stored in rows]

    def _select(
        self, lot: str, key: str | None = None, before: float = math.inf
    ) -> dict[str, list[SackTray]]:
        of_sack = "" if key is None else "AND sack_key = :key "
        rows = self._db.query(
            "SELECT sack_key, id, time, lot, sack, results.declared, results.verdict, "
            "tray_verdict, looks IS NOT NULL, lot_trays.seq IS NOT NULL, retest_reason, "
            "same_tray_as, CASE WHEN tray_verdict != 'pass' AND looks IS NULL THEN NULL "
            "WHEN NOT json_valid(body) THEN 'damaged' "
            f"WHEN EXISTS ({DOUBTS} AND through_seq < :before) THEN 'controls' END, "
            "iif(json_valid(body), json_extract(body, '$.method', '$.limit_pct', "
            "'$.foreign_pct', '$.foreign_pieces', '$.adulterant_pct'), '[]'), seq "
            "FROM sack_trays CROSS JOIN results USING (seq) LEFT JOIN lot_trays USING (seq) "
            f"WHERE lot_key = :lot {of_sack}AND +seq < :before ORDER BY sack_trays.seq",
            {"lot": key_of(lot), "key": key, "before": before},
        )
        found: dict[str, list[SackTray]] = {}
        for row in rows:
            verdicts, flags = map(Verdict, row[6:8]), map(bool, row[8:10])
            fields: list[Any] = [*row[1:6], *verdicts, *flags, *row[10:13], *json.loads(row[13])]
            found.setdefault(row[0], []).append(SackTray(*fields, seq=row[14]))  # type: ignore[misc]
        made = self._corrections.of(lot) if found else []
        corrections = [each for each in made if each and each.after_seq < before]
        if not corrections:
            return found
        return {key: _corrected(trays, corrections) for key, trays in found.items()}


def _corrected(trays: Sequence[SackTray], corrections: Sequence[Correction]) -> list[SackTray]:
    """The trays are one sack's."""
    aside, ids = set_aside(corrections), {tray.id for tray in trays}
    touching = (each for each in corrections if each.changes_product or ids & set(each.trays))
    through = max((each.after_seq for each in touching), default=0)
    return [replace(t, voided=t.id in aside, outdated=t.seq <= through) for t in trays]
