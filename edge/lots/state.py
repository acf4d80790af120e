"""Where a lot stands. It is worked out from the records each time, so it cannot go stale."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from edge.labels import sack_key
from edge.limits import FOREIGN_LIMIT_PCT
from edge.lots.pooling import PooledForeign, pool_foreign
from edge.lots.sacks import Sack, holding_tray, sack_of
from edge.records.corrections import Correction
from edge.records.holds import HoldElsewhere
from edge.records.lots import Decision, LabFinding, Lot
from edge.records.trays import SackTray
from edge.result import Figures
from edge.verdict import HOLDS, Verdict, worst


@dataclass(frozen=True)
class LotState:
    lot: Lot
    verdict: Verdict | None  # the worst so far; never `pass` while the lot is incomplete
    complete: bool
    clear: bool  # nothing on record speaks against it, so a release needs no reason
    done: int
    required: int
    next_sack: int | None
    extended: bool  # a hold or the lab has widened a random draw to every sack
    chance_of_finding_one: float
    sacks: tuple[Sack, ...]
    other_trays: tuple[SackTray, ...]  # they name the lot, but none of its sacks
    decisions: tuple[Decision, ...]
    lab_findings: tuple[LabFinding, ...]
    same_goods: tuple[str, ...]  # other lots opened for the same supplier's lot number
    damaged: int  # decisions, corrections and lab findings that cannot be read
    foreign: PooledForeign | None  # over all its trays
    foreign_limit_pct: float
    decision: Decision | None = None  # the one that stands
    corrections: tuple[Correction, ...] = ()
    void: bool = False
    improved: bool = False  # by a correction
    nonconforming: bool = False  # by a lab finding
    disputed: bool = False  # something speaks or spoke against the goods
    elsewhere: tuple[HoldElsewhere, ...] = ()
    loosened: bool = False  # a sack passed under a looser limit that nobody has accepted

    @property
    def status(self) -> str:
        """What a person must know first."""
        if self.void:
            return "void"
        if self.nonconforming and self.verdict is not Verdict.FAIL:
            return "nonconforming"
        return self.verdict.value if self.verdict else "incomplete"

    @property
    def needs_second(self) -> bool:
        """Whether a release overrules the station. Of unscreened goods it has said nothing."""
        unscreened = self.verdict is Verdict.NOT_SCREENED and not self.same_goods
        return self.disputed or not (self.clear or unscreened)

    @property
    def trays(self) -> list[SackTray]:
        return [*chain.from_iterable(sack.trays for sack in self.sacks), *self.other_trays]

    @property
    def revision(self) -> str:
        """Differs after anything that a person should have seen before deciding."""
        said = (self.decisions, self.lab_findings, self.corrections, self.elsewhere)
        return "-".join(map(str, (*map(len, said), self.verdict, self.done, self.clear)))


@dataclass(frozen=True)
class OnRecord:
    """What is known of a lot beside its trays. None stands for a damaged record."""

    decisions: Sequence[Decision | None] = ()
    lab_findings: Sequence[LabFinding | None] = ()
    corrections: Sequence[Correction | None] = ()
    same_goods: Sequence[str] = ()
    elsewhere: Sequence[HoldElsewhere] = ()
    loosened_methods: Sequence[int] = ()  # versions that nobody has accepted


def sack_number(lot: Lot, label: str | None) -> int | None:
    """None if the lot has no such sack."""
    key = sack_key(lot.lot, label)
    return int(key) if key.isascii() and key.isdigit() and 1 <= int(key) <= lot.sacks else None


def state_of(
    lot: Lot,
    trays: Mapping[str, Sequence[SackTray]],
    said: OnRecord = OnRecord(),
    foreign_limit_pct: float = FOREIGN_LIMIT_PCT,
) -> LotState:
    """`trays` are by the key of their sack."""
    decisions, corrections = (
        tuple(filter(None, said.decisions)),
        tuple(filter(None, said.corrections)),
    )
    findings = tuple(filter(None, said.lab_findings))
    objected = {finding.sack for finding in findings if not finding.conforms}
    # A hold that was voided as another sack's still says that some sack is bad.
    widened = bool(objected) or any(
        tray.holds and (not tray.voided or tray.declared == lot.product)
        for tray in chain.from_iterable(trays.values())
    )
    unplaced, drawn = dict(trays), set(() if widened else lot.drawn or ())
    sacks = tuple(
        sack_of(number, not drawn or number in drawn, unplaced.pop(str(number), ()))
        for number in range(1, lot.sacks + 1)
    )
    if objected:
        sacks = tuple(replace(s, nonconforming=bool(objected & {None, s.number})) for s in sacks)
    required = [sack for sack in sacks if sack.required]
    waiting = [sack.number for sack in required if not sack.done]
    verdicts = [sack.verdict for sack in sacks if sack.verdict]
    verdicts += [hold.tray_verdict for hold in map(holding_tray, unplaced.values()) if hold]
    foreign = pool_foreign(chain.from_iterable(_runs_of_looks(sack.trays) for sack in sacks))
    if foreign and foreign.pct > foreign_limit_pct:
        verdicts.append(Verdict.REVIEW)
    verdict = worst(verdicts) if verdicts else None
    void = any(correction.kind == "voided" for correction in corrections)
    if (waiting or void) and verdict is Verdict.PASS:
        verdict = None
    damaged = [*said.decisions, *said.lab_findings, *said.corrections].count(None)
    improved = any(correction.improves for correction in corrections)
    actions = [decision.action for decision in decisions]
    disputed = bool(
        verdict in HOLDS
        or objected
        or improved
        or {"reject", "reopen"} & set(actions)
        or said.elsewhere
    )
    passes = (sack.telling_tray for sack in sacks if sack.verdict is Verdict.PASS)
    loosened = bool(said.loosened_methods) and any(
        tray.method in said.loosened_methods for tray in passes
    )
    doubted = disputed or said.same_goods or damaged or loosened
    return LotState(
        lot=lot,
        verdict=verdict,
        complete=not waiting,
        clear=verdict is Verdict.PASS and not doubted,
        done=len(required) - len(waiting),
        required=len(required),
        next_sack=min(waiting, default=None),
        extended=widened and bool(lot.drawn),
        chance_of_finding_one=(len(drawn) or lot.sacks) / lot.sacks,
        sacks=sacks,
        other_trays=tuple(chain.from_iterable(unplaced.values())),
        decisions=decisions,
        lab_findings=findings,
        same_goods=tuple(said.same_goods),
        damaged=damaged,
        foreign=foreign,
        foreign_limit_pct=foreign_limit_pct,
        decision=decisions[-1] if actions and actions[-1] != "reopen" else None,
        corrections=corrections,
        void=void,
        improved=improved,
        nonconforming=bool(objected),
        disputed=disputed,
        elsewhere=tuple(said.elsewhere),
        loosened=loosened,
    )


def _runs_of_looks(trays: Iterable[SackTray]) -> Iterator[list[Figures]]:
    """A retest starts a run of its own, so that it adds to the figure and replaces nothing."""
    run: list[Figures] = []
    for tray in trays:
        if (
            tray.admitted
            and not tray.voided
            and tray.foreign_pct is not None
            and tray.tray_verdict is not Verdict.INVALID
        ):
            run.append(Figures(foreign_pct=tray.foreign_pct, foreign_pieces=tray.foreign_pieces))
            if not tray.another_look:
                yield run
                run = []
    yield run
