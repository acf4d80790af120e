"""The rules of a lot, the same whether a tray came from the CLI, MQTT or the console."""

import secrets
from collections.abc import Collection
from typing import Annotated

import numpy as np
from pydantic import Field

from edge.records.database import Database
from edge.records.lots import Action, Decision, LabFinding, Lot, LotRecords, Plan
from edge.result import Result
from edge.station.declaration import Declaration, Label
from edge.station.entry import Entry, entered
from edge.station.fingerprint import same_tray
from edge.station.lots_state import LotState, sack_number, state_of
from edge.station.refusal import NotFoundError, RefusalError
from edge.station.sampling import draw
from edge.verdict import Verdict

MOST_SACKS = 2000
TRAYS_COMPARED = 100


class Delivery(Entry):
    lot: Label
    product: Label
    supplier: Label
    sacks: int
    plan: Plan = "all"
    supplier_lot: Label = None
    operator: Label = None


class Ruling(Entry):
    action: Action
    person: Label
    note: Label = None


class LabReport(Entry):
    conforms: bool
    method: Label
    person: Label
    sack: Label = None
    report_number: Label = None
    adulterant_pct: Annotated[float, Field(ge=0, le=100)] | None = None
    note: Label = None


class Lots:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.records = LotRecords(db)

    def open(self, delivery: Delivery, products: Collection[str]) -> LotState:
        """A lot cannot be altered, so a product that the station lacks is taken for a slip."""
        if not (delivery.lot and delivery.product and delivery.supplier):
            raise RefusalError("A lot needs a number, a product and a supplier.")
        if delivery.product not in products:
            raise RefusalError(
                "The station has no product {product}. It has: {known}.",
                product=delivery.product,
                known=", ".join(products),
            )
        if not 1 <= delivery.sacks <= MOST_SACKS:
            raise RefusalError("A lot has 1 to {most} sacks.", most=MOST_SACKS)
        seed = secrets.randbelow(2**32)
        drawn = draw(delivery.plan, delivery.sacks, seed)
        lot = Lot(**dict(delivery), seed=seed, drawn=drawn if len(drawn) < delivery.sacks else None)
        with self._db.transaction():
            if earlier := self.records.get(lot.lot):
                raise RefusalError("Lot {lot} has already been opened.", lot=earlier.lot)
            self.records.add(lot)
        return self.state_of(lot)

    def state(self, name: str) -> LotState:
        state = self.find(name)
        if state is None:
            raise NotFoundError("No lot {lot} has been opened.", lot=name)
        return state

    def find(self, name: str) -> LotState | None:
        lot = self.records.get(entered(Declaration, lot=name).lot or "")
        return self.state_of(lot) if lot else None

    def state_of(self, lot: Lot) -> LotState:
        records, name = self.records, lot.lot
        said = (records.decisions(name), records.lab_findings(name), records.same_goods(lot))
        return state_of(lot, records.trays(name), *said)

    def admit(self, declaration: Declaration) -> None:
        """Raises unless this tray may be screened. A lot that was never opened is just a label."""
        lot = self.records.get(declaration.lot) if declaration.lot else None
        if lot is None:
            return
        if declaration.lot != lot.lot:  # as from a barcode scanner under Caps Lock
            raise RefusalError(
                "Lot {lot} is open, so write it with just those capitals.", lot=lot.lot
            )
        state = self.state_of(lot)
        if state.decisions:
            raise RefusalError("Lot {lot} has been decided and takes no more trays.", lot=lot.lot)
        if declaration.declared != lot.product:
            raise RefusalError(
                "Lot {lot} is {product}, so declare that.", lot=lot.lot, product=lot.product
            )
        sack = state.sacks[_require_sack(lot, declaration.sack) - 1]
        if sack.needs_reason and not declaration.retest_reason:
            raise RefusalError(
                "Sack {sack} has been screened. A retest needs a reason.", sack=sack.number
            )

    def same_tray_as(
        self, declaration: Declaration, fingerprint: np.ndarray, leaf: bool
    ) -> int | None:
        """Another sack of the lot for which this very tray was scanned."""
        lot, sack = self._place_of(declaration)
        if lot is None or sack is None:
            return None
        earlier = self.records.fingerprints(lot.lot, sack, TRAYS_COMPARED)
        index = same_tray(fingerprint, [stored for _, stored in earlier], leaf)
        return None if index is None else earlier[index][0]

    def note(
        self,
        declaration: Declaration,
        result: Result,
        fingerprint: np.ndarray,
        same_tray_as: int | None = None,
    ) -> None:
        """Counts a stored result towards its lot."""
        lot, sack = self._place_of(declaration)
        if lot is None or sack is None:
            return
        with self._db.transaction():
            self.records.add_tray(lot, result, declaration.retest_reason, same_tray_as)
            if fingerprint.size and result.verdict is not Verdict.INVALID and not same_tray_as:
                self.records.add_fingerprint(result, sack, fingerprint)

    def decide(self, name: str, ruling: Ruling) -> LotState:
        """A person's word, kept beside the station's verdict. A later one leaves it on record."""
        if not ruling.person:
            raise RefusalError("A decision needs the name of the person who takes it.")
        with self._db.transaction():
            state = self.state(name)
            if state.decisions and not ruling.note:
                raise RefusalError("Changing a decision needs a reason.")
            if ruling.action == "release" and not ruling.note and not _is_clear(state):
                raise RefusalError(
                    "Lot {lot} has no clear pass, so a release needs a reason.", lot=state.lot.lot
                )
            self.records.add_decision(
                state.lot.lot, Decision(**dict(ruling), verdict=state.verdict)
            )
        return self.state_of(state.lot)

    def add_lab_finding(self, name: str, report: LabReport) -> LotState:
        if not (report.method and report.person):
            raise RefusalError("A lab finding needs its method and the person who enters it.")
        lot = self.state(name).lot
        sack = _require_sack(lot, report.sack) if report.sack else None
        self.records.add_lab_finding(lot.lot, LabFinding(**{**dict(report), "sack": sack}))
        return self.state_of(lot)

    def _place_of(self, declaration: Declaration) -> tuple[Lot | None, int | None]:
        lot = self.records.get(declaration.lot) if declaration.lot else None
        if lot is None or (declaration.lot, declaration.declared) != (lot.lot, lot.product):
            return None, None  # it may have been opened since the tray was admitted
        return lot, sack_number(lot, declaration.sack)


def _require_sack(lot: Lot, label: str | None) -> int:
    number = sack_number(lot, label)
    if number is None:
        raise RefusalError(
            "Lot {lot} has sacks 1 to {sacks}, and “{sack}” is not one of them.",
            lot=lot.lot,
            sacks=lot.sacks,
            sack=label or "",
        )
    return number


def _is_clear(state: LotState) -> bool:
    lab_agrees = all(finding.conforms for finding in state.lab_findings)
    return state.verdict is Verdict.PASS and lab_agrees and not state.same_goods
