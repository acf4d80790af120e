"""Computes a stored result again from its evidence."""

import time

from drivers.errors import ConfigError, UnreadableError
from edge.result import Result, conclude
from edge.station.capture import Capture
from edge.station.station import Station
from edge.verdict import Verdict


def replay(station: Station, result_id: str) -> tuple[Result, Result]:
    """The stored result, and the same capture judged by today's models. Nothing is stored."""
    stored = station.results.get(result_id)
    if stored is None:
        raise ConfigError(f"This station has no result with the id {result_id!r}.")
    if stored.verdict is Verdict.INVALID:
        raise UnreadableError(f"That measurement was unusable: {stored.summary}")
    started = time.perf_counter()
    capture = Capture.from_evidence(station.results.evidence(result_id))
    with station.busy("replaying"):
        method = station.methods.for_product(stored.declared)
        if missing := [kind for kind in method.needs if not capture.has(kind)]:
            raise UnreadableError(f"No evidence from the {', '.join(missing)} is kept for it.")
        findings = method.judge(capture, stored.declared)
    again = conclude(
        findings,
        elapsed_ms=(time.perf_counter() - started) * 1000,
        source=f"replay:{stored.id}",
        **stored.model_dump(
            include={"station", "declared", "lot", "sack", "calibration", "simulated"}
        ),
    )
    return stored, again
