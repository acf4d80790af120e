"""Opening, following, correcting and deciding lots."""

from functools import partial
from typing import Annotated

from pydantic import Field
from starlette.responses import HTMLResponse, JSONResponse, Response

from edge.entry import ChangedError, Entry
from edge.labels import key_of
from edge.lots.delivery import MOST_SACKS
from edge.lots.lessons import lesson_of
from edge.lots.sampling import SACKS_TO_OPEN, chance_of_finding_one
from edge.records.lots import Action
from edge.station.commands.catalogue import ListDeliveries, ListProducts
from edge.station.commands.history import ListSuppliers
from edge.station.commands.lots import (
    AddLabFinding,
    Amend,
    CompareWithLab,
    ListLots,
    OpenLot,
    ReadLabel,
    Reject,
    Release,
    Reopen,
    Ruling,
    ShowLot,
    Void,
    Withdraw,
)
from edge.station.commands.methods import ListMethods
from edge.web.gatekeeper import POLICY
from edge.web.render import url
from edge.web.report import lot_report
from edge.web.visit import Visit, attachment, route

PAGE = 20


class Count(Entry):
    sacks: Annotated[int, Field(ge=1, le=MOST_SACKS)]


class Choice(Entry):
    action: Action


DECISIONS: dict[Action, type[Ruling]] = {"release": Release, "reject": Reject, "reopen": Reopen}


def listing(visit: Visit) -> Response:
    wanted = visit.read(ListLots, last=PAGE + 1)
    states, older = visit.ask(wanted), None
    if len(states) > PAGE:
        filters = wanted.model_dump(include={"supplier", "undecided"}, exclude_defaults=True)
        older = url("/lots", **filters, before=states[PAGE - 1].lot.lot)
    return visit.page("lots.html", wanted=wanted, states=states[:PAGE], older=older)


def form(visit: Visit) -> Response:
    key, products = key_of(visit.text("lot")), visit.ask(ListProducts())
    expected = next((lot for lot in visit.ask(ListDeliveries()) if key_of(lot.lot) == key), None)
    usual = (
        each.product.plan for each in products if expected and each.product.id == expected.product
    )
    return visit.page(
        "new_lot.html",
        expected=expected,
        products=products,
        suppliers=visit.ask(ListSuppliers()),
        plans=list(SACKS_TO_OPEN),
        chosen_plan=(expected and expected.plan) or next(usual, None) or "all",
        most_sacks=MOST_SACKS,
    )


def plans(visit: Visit) -> Response:
    sacks = visit.read(Count).sacks
    return JSONResponse(
        {
            plan: visit.language.say(
                "Opens {opened} of {sacks}.\nChance of opening one bad sack: {pct:.3g}%",
                opened=opened(sacks),
                sacks=sacks,
                pct=100 * chance_of_finding_one(plan, sacks),
            )
            for plan, opened in SACKS_TO_OPEN.items()
        }
    )


def open_lot(visit: Visit) -> Response:
    state = visit.ask(visit.read(OpenLot))
    return visit.go("/screen", lot=state.lot.lot)


def show(visit: Visit) -> Response:
    state = visit.ask(ShowLot(lot=visit.ask(ReadLabel(lot=visit.text("lot")))))
    lesson, trays = lesson_of(state)
    is_herb = all(
        method.product != state.lot.product or "herb" in method.bundles
        for method in visit.ask(ListMethods())
    )
    return visit.page(
        "lot.html",
        state=state,
        lesson=lesson,
        teaching=len(trays) if is_herb else 0,
        products=visit.ask(ListProducts()),
        suppliers=visit.ask(ListSuppliers()),
    )


def decide(visit: Visit) -> Response:
    return _rule(visit, DECISIONS[visit.read(Choice).action])


def _rule(visit: Visit, ruling: type[Ruling]) -> Response:
    try:
        visit.ask(visit.read(ruling))
    except ChangedError:
        return visit.go("/lot", lot=visit.text("lot"), changed=1)
    return visit.go("/lot", lot=visit.text("lot"))


def against_lab(visit: Visit) -> Response:
    return visit.page("lab.html", agreements=visit.ask(CompareWithLab()))


def add_lab_finding(visit: Visit) -> Response:
    visit.ask(visit.read(AddLabFinding))
    return visit.go("/lot", lot=visit.text("lot"))


def report(visit: Visit) -> Response:
    name, download = visit.text("lot"), "download" in visit.fields
    html = lot_report(visit.ask, visit.door.config, name, visit.language, toolbar=not download)
    headers = {"Content-Security-Policy": f"{POLICY}; style-src 'unsafe-inline'"}
    if download:
        headers |= attachment(f"lot-{name}.html")
    return HTMLResponse(html, headers=headers)


ROUTES = [
    route("/lots", listing),
    route("/lots/new", form),
    route("/lots/new", open_lot, "POST"),
    route("/lots/plans", plans),
    route("/lot", show),
    route("/lot/decision", decide, "POST"),
    route("/lot/amend", partial(_rule, ruling=Amend), "POST"),
    route("/lot/void", partial(_rule, ruling=Void), "POST"),
    route("/lot/withdraw", partial(_rule, ruling=Withdraw), "POST"),
    route("/lab", against_lab),
    route("/lot/lab", add_lab_finding, "POST"),
    route("/report", report),
]
