"""Computes a stored result again from its evidence."""

import time
from zipfile import BadZipFile

from drivers.errors import UnreadableError
from edge.assays.capture import Capture
from edge.lots.sacks import as_published
from edge.reasons import catalogue
from edge.reasons.lot import FAILED_IN_LAB, NOT_ADMITTED
from edge.result import Finding, Result, conclude
from edge.station.screening.tray import Screening
from edge.verdict import Verdict

KEPT_FIELDS = {"station", "instrument", "declared", "lot", "sack", "calibration", "simulated"}


def replay(screening: Screening, stored: Result) -> Result:
    """Judged by today's method, with its sack as it stood then. Nothing is stored."""
    reasons = [catalogue()[code] for code in stored.reasons if code in catalogue()]
    # The gates saw raw data that is not kept, so their word stands.
    if stored.own_verdict is Verdict.INVALID:
        raise UnreadableError(f"That measurement was unusable: {stored.summary}")
    standing = (each for each in reasons if each.verdict is Verdict.INVALID or each is NOT_ADMITTED)
    gates = [Finding((reason,)) for reason in standing]
    started, records = time.perf_counter(), screening.records
    if altered := records.evidence.altered(stored.id):
        raise UnreadableError(
            f"The evidence of {stored.id} is damaged: {', '.join(altered)} is not as on record."
        )
    try:
        capture = Capture.from_evidence(records.evidence.files(stored.id))
    except (BadZipFile, ValueError, KeyError, EOFError) as error:
        raise UnreadableError(f"The evidence of {stored.id} is damaged: {error}") from error
    method = screening.methods.loaded.for_product(stored.declared)
    if missing := [kind for kind in method.needs if not capture.has(kind)]:
        raise UnreadableError(f"No evidence from the {', '.join(missing)} is kept for it.")
    earlier = records.trays.before(stored)
    looks = screening.looks_to_join(earlier, stored.declared)
    findings = method.judge(capture, stored.declared, looks)
    again = conclude(
        [*findings, *gates, *method.objections(findings)],
        elapsed_ms=(time.perf_counter() - started) * 1000,
        source=f"replay:{stored.id}",
        method=method.version,
        **stored.model_dump(include=KEPT_FIELDS),
    )
    return as_published(again, earlier, FAILED_IN_LAB in reasons)
