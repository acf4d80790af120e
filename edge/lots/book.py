"""The rules of a lot, the same whichever way a tray or a decision comes."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Annotated

from pydantic import Field

from edge.entry import WITH_A_POINT, Entry, NotFoundError, RefusalError
from edge.labels import Label, Text, key_of
from edge.limits import Limits
from edge.lots.correcting import Effect
from edge.lots.declaration import Declaration
from edge.lots.delivery import Delivery
from edge.lots.elsewhere import holds_elsewhere
from edge.lots.names import Naming
from edge.lots.sacks import sack_of
from edge.lots.sampling import draw
from edge.lots.state import LotState, OnRecord, sack_number, state_of
from edge.records.catalogue import ExpectedLot
from edge.records.corrections import Correction
from edge.records.lots import Action, Decision, LabFinding, Lot
from edge.records.methods import Method
from edge.records.signatures import Signature
from edge.records.trays import SackTray
from edge.result import moment_of, utc_text
from edge.verdict import Verdict

# So long after a held lot is voided, the same supplier's same product may be those very goods.
VOID_LINGERS = timedelta(days=7)

Sign = Callable[[], tuple[Signature, ...]]  # called once the rules allow the act


class LabReport(Entry):
    conforms: bool
    method: Text = Field(description="The lab's method, such as TLC.")
    person: Text = Field(default=None, description="Your name, where there are no accounts.")
    sack: Label = Field(default=None, description="The sack that was sampled.")
    report_number: Text = Field(default=None, description="The lab's report.")
    adulterant_pct: Annotated[Annotated[float, Field(ge=0, le=100)] | None, WITH_A_POINT] = Field(
        default=None, description="The lab's mass %."
    )
    note: Text = Field(default=None, description="A remark.")
    substitute: bool = Field(default=False, description="The lab proved it to be other goods.")


class Lots(Naming):
    def open(self, delivery: Delivery) -> LotState:
        """A product that neither a method nor the catalogue has is taken for a slip."""
        records = self._records
        expected = records.catalogue.get(ExpectedLot, delivery.lot or "")
        given = delivery.model_dump(include=set(Delivery.model_fields), exclude_none=True)
        delivery = Delivery.model_construct(**{"lot": None, **dict(expected or {}), **given})
        delivery.require_whole()
        product, sacks = self.require_product(delivery.product or ""), delivery.sacks or 0
        if earlier := records.lots.get(delivery.lot or ""):
            raise RefusalError("Lot {lot} has already been opened.", lot=earlier.lot)
        if expected and key_of(expected.product) != key_of(product):
            raise RefusalError(
                "Lot {lot} is expected as {product}. Check the labels, or cancel that delivery.",
                lot=expected.lot,
                product=expected.product,
            )
        listed = records.catalogue.current().products.get(key_of(product))
        plan = delivery.plan or (listed.plan if listed else None) or "all"
        seed = secrets.randbelow(2**32)
        drawn = draw(plan, sacks, seed)
        named = {"product": product, "supplier": self.supplier_named(delivery.supplier or "")}
        lot = Lot(
            **{**dict(delivery), **named, "plan": plan},
            seed=seed,
            drawn=drawn if len(drawn) < sacks else None,
            announced_sacks=expected.sacks if expected else None,
        )
        records.lots.add(lot)
        return self.state_of(lot)

    def state(self, name: str) -> LotState:
        state = self.find(name)
        if state is None:
            raise NotFoundError("No lot {lot} has been opened.", lot=name)
        return state

    def find(self, name: str) -> LotState | None:
        lot = self._records.lots.get(name)
        return self.state_of(lot) if lot else None

    def state_of(self, lot: Lot) -> LotState:
        records = self._records
        decisions, methods = records.lots.decisions(lot.lot), records.methods.versions(lot.product)
        # A limit that is tightened after the decision does not reach back.
        limits = getattr(decisions[-1], "limits", None) if _decided(decisions) else _limits(methods)
        trays = {
            key: _as_counted(found, lot, methods, limits)
            for key, found in records.trays.of_lot(lot.lot).items()
        }
        corrections = records.corrections.of(lot.lot)
        versions = [lot, *(each.old for each in corrections if each and each.old)]
        said = OnRecord(
            decisions,
            records.lots.lab_findings(lot.lot),
            corrections,
            self._same_goods(versions),
            holds_elsewhere(records, *versions),
            [method.version for method in records.methods.unaccepted(methods)],
        )
        return state_of(lot, trays, said, (limits or Limits()).foreign_limit_pct)

    def spelt(self, declaration: Declaration) -> Declaration:
        """With the product's id, and the opened lot's own spelling."""
        declared = declaration.declared
        lot = self._records.lots.get(declaration.lot) if declaration.lot else None
        update = {
            "declared": declared and (self.product_named(declared) or declared),
            "lot": lot.lot if lot else declaration.lot,
        }
        return declaration.declaration.model_copy(update=update)

    def admit(self, declaration: Declaration) -> Lot | None:
        """Raises unless this tray may be screened. Gives its lot, if that was opened."""
        records = self._records
        lot = records.lots.get(declaration.lot) if declaration.lot else None
        if lot is None:
            return None
        if any(each and each.kind == "voided" for each in records.corrections.of(lot.lot)):
            raise _void(lot)
        if _decided(records.lots.decisions(lot.lot)):
            raise RefusalError("Lot {lot} has been decided and takes no more trays.", lot=lot.lot)
        if key_of(declaration.declared or "") != key_of(lot.product):
            raise RefusalError(
                "Lot {lot} is {product}, so declare that.", lot=lot.lot, product=lot.product
            )
        number, methods = (
            _require_sack(lot, declaration.sack),
            records.methods.versions(lot.product),
        )
        trays = records.trays.of_sack(lot.lot, declaration.sack)
        sack = sack_of(number, True, _as_counted(trays, lot, methods, _limits(methods)))
        if sack.needs_reason and not declaration.retest_reason:
            raise RefusalError(
                "Sack {sack} has been screened. A retest needs a reason.", sack=number
            )
        return lot

    def decide(
        self, name: str, action: Action, person: str | None, note: str | None, sign: Sign = tuple
    ) -> LotState:
        """A person's word, kept beside the station's verdict. A later one leaves it on record."""
        if not person:
            raise RefusalError("A decision needs the name of the person who takes it.")
        state = self.unvoided(name)
        if action == "reopen" and not state.decision:
            raise RefusalError("Lot {lot} is open already.", lot=state.lot.lot)
        if state.decision and not note:
            raise RefusalError("Changing a decision needs a reason.")
        if action == "release" and not note and not state.clear:
            raise RefusalError(
                "Lot {lot} has no clear pass, so a release needs a reason.", lot=state.lot.lot
            )
        limits = _limits(self._records.methods.versions(state.lot.product))
        made = Decision(
            action=action,
            person=person,
            note=note,
            verdict=state.verdict,
            limits=limits,
            signatures=sign(),
        )
        self._records.lots.add_decision(state.lot.lot, made)
        return self.state_of(state.lot)

    def correct(
        self,
        state: LotState,
        effect: Effect,
        person: str | None,
        note: str | None,
        sign: Sign = tuple,
    ) -> LotState:
        if not (person and note):
            raise RefusalError("A correction needs a name and a reason.")
        after_seq = self._records.history.latest_seq()
        made = Correction(
            **effect, person=person, note=note, after_seq=after_seq, signatures=sign()
        )
        self._records.corrections.add(state.lot.lot, made)
        return self.state(state.lot.lot)

    def unvoided(self, name: str) -> LotState:
        state = self.state(name)
        if state.void:
            raise _void(state.lot)
        return state

    def add_lab_finding(self, name: str, report: LabReport) -> LotState:
        if not (report.method and report.person):
            raise RefusalError("A lab finding needs its method and the person who enters it.")
        if report.conforms and report.substitute:
            raise RefusalError("A substitute cannot conform.")
        lot = self.state(name).lot
        sack = _require_sack(lot, report.sack) if report.sack else None
        self._records.lots.add_lab_finding(lot.lot, LabFinding(**{**dict(report), "sack": sack}))
        return self.state_of(lot)

    def failed_in_lab(self, lot: Lot, sack: str | None) -> bool:
        """By a finding on that very sack. One on the whole lot leaves its sacks to be sorted."""
        number, findings = sack_number(lot, sack), self._records.lots.lab_findings(lot.lot)
        return any(each and not each.conforms and each.sack == number for each in findings)

    def _same_goods(self, versions: Sequence[Lot]) -> list[str]:
        """Voiding a held lot and opening it under another number must not clear its goods."""
        lots, lot = self._records.lots, versions[0]
        opened = moment_of(lot.opened)
        near = lots.voided(utc_text(opened - VOID_LINGERS), utc_text(opened + VOID_LINGERS))
        alike = [
            other.lot
            for other in filter(None, map(lots.get, near))
            if other.lot != lot.lot
            and any((other.product, other.supplier) == (v.product, v.supplier) for v in versions)
        ]
        named = [name for name in lots.same_goods(versions) if not self._was_a_slip(name)]
        return list(dict.fromkeys([*named, *alike]))

    def _was_a_slip(self, name: str) -> bool:
        """Voided with nothing against it, then or since."""
        voids = [
            each for each in self._records.corrections.of(name) if each and each.kind == "voided"
        ]
        cleared = all(each and each.conforms for each in self._records.lots.lab_findings(name))
        return bool(voids) and not voids[0].improves and cleared


def _void(lot: Lot) -> RefusalError:
    return RefusalError("Lot {lot} is void.", lot=lot.lot)


def _decided(decisions: Sequence[Decision | None]) -> bool:
    return bool(decisions) and getattr(decisions[-1], "action", None) != "reopen"


def _limits(methods: Sequence[Method]) -> Limits | None:
    return methods[-1].limits if methods else None


def _as_counted(
    trays: Sequence[SackTray], lot: Lot, methods: Sequence[Method], limits: Limits | None
) -> list[SackTray]:
    """A pass counts only for the lot that admitted it, and under limits as tight as `limits`."""
    applied = {method.version: method.limits for method in methods}

    def counted(tray: SackTray) -> SackTray:
        if tray.admitted and tray.lot != lot.lot:
            return replace(tray, admitted=False)
        if limits and tray.tray_verdict is Verdict.PASS and not tray.doubt:
            then = applied.get(tray.method or 0) or Limits(limit_pct=tray.limit_pct)
            return replace(tray, doubt="limit") if limits.tighter_than(then) else tray
        return tray

    return list(map(counted, trays))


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
