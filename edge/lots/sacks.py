"""What a sack stands at, from its trays in order."""

from collections.abc import Sequence
from dataclasses import dataclass

from edge.reasons import catalogue
from edge.reasons.lot import ANOTHER_LOOK, EARLIER_FAIL, EARLIER_REVIEW, FAILED_IN_LAB
from edge.records.trays import Doubt, SackTray
from edge.result import Result
from edge.verdict import HOLDS, Verdict


@dataclass(frozen=True)
class Sack:
    number: int
    required: bool
    verdict: Verdict | None
    done: bool
    same_tray_as: int | None
    trays: tuple[SackTray, ...]
    doubt: Doubt | None = None  # why its pass no longer counts, so that it is `invalid`
    nonconforming: bool = False  # by a lab finding on it, or on the whole lot

    @property
    def needs_reason(self) -> bool:
        """Whether another tray would be a retest."""
        return self.done and self.trays[-1].tray_verdict is not Verdict.INVALID

    @property
    def telling_tray(self) -> SackTray:
        """The one that gave the sack its verdict."""
        return holding_tray(self.trays) or self.trays[-1]


def sack_of(number: int, required: bool, trays: Sequence[SackTray]) -> Sack:
    """A hold stands; otherwise the latest tray that the lot admitted since any correction."""
    admitted = [tray for tray in trays if tray.admitted and not tray.outdated]
    same_tray_as = admitted[-1].same_tray_as if admitted else None
    if hold := holding_tray(trays):
        done = not hold.another_look
        return Sack(number, True, hold.tray_verdict, done, same_tray_as, tuple(trays))
    if not admitted:
        owed = required or any(tray.outdated for tray in trays)
        return Sack(number, owed, None, False, None, tuple(trays))
    latest = admitted[-1]
    verdict = Verdict.INVALID if latest.doubt or latest.another_look else latest.tray_verdict
    done = verdict is not Verdict.INVALID
    return Sack(number, True, verdict, done, same_tray_as, tuple(trays), latest.doubt)


def lasting_hold(trays: Sequence[SackTray]) -> SackTray | None:
    """The first of the worst holds that no further tray can settle."""
    holds = [tray for tray in trays if tray.holds and not tray.voided]
    return min(holds, key=lambda tray: HOLDS.index(tray.tray_verdict), default=None)


def open_looks(trays: Sequence[SackTray]) -> list[SackTray]:
    """Trays that asked for another look. Only a verdict on the same product settles them."""
    waiting: list[SackTray] = []
    for tray in trays:
        # A tray that followed a hold was judged alone, so it has settled nothing.
        if tray.voided or (tray.outdated and tray.tray_verdict is Verdict.PASS != tray.verdict):
            continue
        if tray.another_look:
            waiting.append(tray)
        elif tray.tray_verdict in (Verdict.PASS, *HOLDS):
            waiting = [look for look in waiting if look.declared != tray.declared]
    return waiting


def holding_tray(trays: Sequence[SackTray]) -> SackTray | None:
    return lasting_hold(trays) or next(reversed(open_looks(trays)), None)


def asks_another_look(result: Result) -> bool:
    """Whether that is all that holds this tray."""
    return {code for code in result.reasons if catalogue()[code].verdict in HOLDS} == {
        ANOTHER_LOOK.code
    }


def as_published(
    result: Result, earlier: Sequence[SackTray], failed_in_lab: bool = False
) -> Result:
    """Never better than what the sack stands at. `result` holds the tray's own verdict."""
    hold = lasting_hold(earlier)
    own_lasts = result.verdict in HOLDS and not asks_another_look(result)
    if hold and not (own_lasts and result.verdict in (Verdict.FAIL, hold.tray_verdict)):
        reason = EARLIER_FAIL if hold.tray_verdict is Verdict.FAIL else EARLIER_REVIEW
        return result.under_hold(reason, f"see the result {hold.id}")
    unsettled = [
        look
        for look in open_looks(earlier)
        if result.verdict is not Verdict.PASS or look.declared != result.declared
    ]
    if unsettled and result.verdict not in HOLDS:
        return result.under_hold(ANOTHER_LOOK, f"this tray gave {result.verdict}")
    if failed_in_lab and result.verdict is Verdict.PASS:
        return result.under_hold(FAILED_IN_LAB, "this tray gave pass")
    return result
