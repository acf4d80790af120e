"""Opening, following and deciding lots."""

from typing import Annotated

from pydantic import Field
from starlette.responses import HTMLResponse, JSONResponse, Response

from edge.station.entry import Entry
from edge.station.lots import MOST_SACKS, Delivery, LabReport, Ruling
from edge.station.sampling import SACKS_TO_OPEN, chance_of_finding_one
from edge.web.guard import POLICY
from edge.web.render import url
from edge.web.report import lot_report
from edge.web.visit import Visit, attachment, route

PAGE = 20


class Count(Entry):
    sacks: Annotated[int, Field(ge=1, le=MOST_SACKS)]


def listing(visit: Visit) -> Response:
    lots = visit.lots
    newest = lots.records.newest(PAGE + 1, visit.text("before") or None)
    older = url("/lots", before=newest[PAGE - 1].lot) if len(newest) > PAGE else None
    return visit.page("lots.html", states=map(lots.state_of, newest[:PAGE]), older=older)


def form(visit: Visit) -> Response:
    return visit.page(
        "new_lot.html",
        products=visit.products,
        suppliers=visit.lots.records.suppliers(),
        plans=list(SACKS_TO_OPEN),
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
    state = visit.lots.open(visit.read(Delivery), visit.station.methods.products)
    return visit.go("/screen", lot=state.lot.lot)


def show(visit: Visit) -> Response:
    return visit.page("lot.html", state=visit.lots.state(visit.text("lot")))


def decide(visit: Visit) -> Response:
    visit.lots.decide(visit.text("lot"), visit.read(Ruling, "lot"))
    return visit.go("/lot", lot=visit.text("lot"))


def add_lab_finding(visit: Visit) -> Response:
    visit.lots.add_lab_finding(visit.text("lot"), visit.read(LabReport, "lot"))
    return visit.go("/lot", lot=visit.text("lot"))


def report(visit: Visit) -> Response:
    name, download, station = visit.text("lot"), "download" in visit.fields, visit.station
    html = lot_report(station.db, station.config, name, visit.language, toolbar=not download)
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
    route("/lot/lab", add_lab_finding, "POST"),
    route("/report", report),
]
