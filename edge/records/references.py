"""Dark and white references. All are kept, so that any stored result can be computed again."""

import math
import time
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from edge.npz import from_npz, to_npz
from edge.records.database import Database
from edge.result import utc_now

BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


@dataclass(frozen=True)
class Uptime:
    """A moment by a clock that nobody can set, and that runs on through a suspend."""

    boot: str
    seconds: float

    @classmethod
    def now(cls) -> "Uptime":
        return cls(BOOT_ID.read_text().strip(), time.clock_gettime(time.CLOCK_BOOTTIME))


@dataclass(frozen=True)
class StoredReference:
    id: str
    time: str
    _taken: Uptime
    _clock: Callable[[], Uptime]
    _db: Database

    @cached_property
    def arrays(self) -> dict[str, np.ndarray]:
        rows = self._db.query("SELECT arrays FROM reference_sets WHERE id = ?", (self.id,))
        return from_npz(rows[0][0])

    def age_s(self) -> float:
        """Infinite after a reboot: nothing trustworthy says how long the power was off."""
        now = self._clock()
        same_boot = now.boot == self._taken.boot and now.seconds >= self._taken.seconds
        return now.seconds - self._taken.seconds if same_boot else math.inf


class References:
    def __init__(self, db: Database, clock: Callable[[], Uptime] = Uptime.now) -> None:
        self._db = db
        self._clock = clock

    def save(
        self, kind: str, arrays: Mapping[str, np.ndarray], baseline: bool = False
    ) -> StoredReference:
        """Becomes the current reference of its kind, and if asked the baseline too."""
        now = self._clock()
        stored = StoredReference(uuid.uuid4().hex[:12], utc_now(), now, self._clock, self._db)
        with self._db.transaction() as sql:
            sql.execute(
                "INSERT INTO reference_sets VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                (stored.id, kind, baseline, stored.time, now.boot, now.seconds, to_npz(arrays)),
            )
        return stored

    def current(self, kind: str) -> StoredReference | None:
        return self._newest("kind = ?", kind)

    def baseline(self, kind: str) -> StoredReference | None:
        return self._newest("kind = ? AND baseline", kind)

    def get(self, reference_id: str) -> StoredReference | None:
        return self._newest("id = ?", reference_id)

    def log_refusal(self, kind: str, cause: str) -> None:
        with self._db.transaction() as sql:
            sql.execute(
                "INSERT INTO refused_references VALUES (NULL, ?, ?, ?)", (utc_now(), kind, cause)
            )

    def _newest(self, condition: str, value: str) -> StoredReference | None:
        rows = self._db.query(
            f"SELECT id, time, boot, uptime_s FROM reference_sets WHERE {condition} "
            "ORDER BY number DESC LIMIT 1",
            (value,),
        )
        if not rows:
            return None
        reference_id, taken_at, boot, uptime_s = rows[0]
        return StoredReference(
            reference_id, taken_at, Uptime(boot, uptime_s), self._clock, self._db
        )
