"""Where a lot stands. It is worked out from the stored results each time, so it cannot go stale."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from edge.records.lots import Decision, LabFinding, Lot, Tray
from edge.station.sampling import chance_of_finding_one
from edge.verdict import HOLDS, Verdict, worst


@dataclass(frozen=True)
class Sack:
    number: int
    required: bool
    verdict: Verdict | None
    done: bool
    same_tray_as: int | None
    trays: tuple[Tray, ...]

    @property
    def needs_reason(self) -> bool:
        """Whether another tray would be a retest."""
        return self.done and self.trays[-1].verdict is not Verdict.INVALID

    @property
    def telling_tray(self) -> Tray:
        """The one that gave the sack its verdict."""
        latest_first = self.trays[::-1]
        return next((tray for tray in latest_first if tray.verdict is self.verdict), self.trays[-1])


@dataclass(frozen=True)
class LotState:
    lot: Lot
    verdict: Verdict | None  # the worst so far; never `pass` while the lot is incomplete
    complete: bool
    done: int
    required: int
    next_sack: int | None
    extended: bool  # a hold has widened a random draw to every sack
    chance_of_finding_one: float
    sacks: tuple[Sack, ...]
    other_trays: tuple[Tray, ...]  # they name the lot, but none of its sacks
    decisions: tuple[Decision, ...]
    lab_findings: tuple[LabFinding, ...]
    same_goods: tuple[str, ...]  # other lots opened for the same supplier's lot number

    @property
    def status(self) -> str:
        return self.verdict.value if self.verdict else "incomplete"


def sack_number(lot: Lot, label: str | None) -> int | None:
    """Reads `7`, `007` or a label such as `<lot>-007`. None if the lot has no such sack."""
    text, name = (unicodedata.normalize("NFKC", part) for part in (label or "", lot.lot))
    found = re.fullmatch(rf"(?:{re.escape(name)}[-_/#:. ]|#)?([0-9]+)", text, re.IGNORECASE)
    number = int(found[1]) if found else 0
    return number if 1 <= number <= lot.sacks else None


def state_of(
    lot: Lot,
    trays: Sequence[Tray],
    decisions: Sequence[Decision] = (),
    lab_findings: Sequence[LabFinding] = (),
    same_goods: Sequence[str] = (),
) -> LotState:
    by_sack: dict[int | None, list[Tray]] = {}
    for tray in trays:
        by_sack.setdefault(sack_number(lot, tray.sack), []).append(tray)
    holds = [tray.verdict for tray in trays if tray.verdict in HOLDS]
    drawn = set(lot.drawn or ())
    sacks = tuple(
        _sack(number, bool(holds) or not drawn or number in drawn, by_sack.get(number, ()))
        for number in range(1, lot.sacks + 1)
    )
    required = [sack for sack in sacks if sack.required]
    waiting = [sack.number for sack in required if not sack.done]
    verdicts = [*holds, *(sack.verdict for sack in sacks if sack.verdict)]
    verdict = worst(verdicts) if verdicts else None
    return LotState(
        lot=lot,
        verdict=None if waiting and verdict is Verdict.PASS else verdict,
        complete=not waiting,
        done=len(required) - len(waiting),
        required=len(required),
        next_sack=min(waiting, default=None),
        extended=bool(holds and drawn),
        chance_of_finding_one=chance_of_finding_one(lot.plan, lot.sacks),
        sacks=sacks,
        other_trays=tuple(by_sack.get(None, ())),
        decisions=tuple(decisions),
        lab_findings=tuple(lab_findings),
        same_goods=tuple(same_goods),
    )


def _sack(number: int, required: bool, trays: Sequence[Tray]) -> Sack:
    """The latest tray stands, but a `fail` or `review` stands for good."""
    counted = [tray for tray in trays if tray.admitted or tray.verdict in HOLDS]
    if not counted:
        return Sack(number, required, None, False, None, tuple(trays))
    latest = counted[-1]
    verdict = worst([latest.verdict, *(tray.verdict for tray in counted if tray.verdict in HOLDS)])
    done = verdict is not Verdict.INVALID
    return Sack(number, True, verdict, done, latest.same_tray_as, tuple(trays))
