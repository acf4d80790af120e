"""Past results: search, the reasons behind each, CSV, and trends by supplier."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field
from starlette.responses import Response, StreamingResponse

from edge.records.history import Found, Search, Seq, Tally
from edge.station.refusal import NotFoundError
from edge.verdict import Verdict
from edge.web.evidence import why
from edge.web.gallery import Gallery
from edge.web.plots import BarPlot, bar_plot
from edge.web.render import url
from edge.web.spreadsheet import csv_chunks
from edge.web.visit import Visit, attachment, route

PAGE = 50
MONTHS = 12
LOTS_OF_SUPPLIER = 20


@dataclass(frozen=True)
class Paging:
    before: Seq | None = None
    limit: Annotated[int, Field(ge=1, le=1000)] = PAGE


def search(visit: Visit) -> Response:
    wanted = visit.read(Search)
    rows = visit.history.search(wanted, PAGE + 1, visit.read(Paging).before)
    more = len(rows) > PAGE
    return visit.page(
        "history.html",
        search=wanted,
        rows=rows[:PAGE],
        older=url("/history", **vars(wanted), before=rows[-2].result.seq) if more else None,
        csv=url("/history.csv", **vars(wanted)),
        products=dict.fromkeys(filter(None, (*visit.products, wanted.product))),
        suppliers=visit.lots.records.suppliers(),
        verdicts=list(Verdict),
    )


def export(visit: Visit) -> Response:
    rows = visit.history.every(visit.read(Search))
    return StreamingResponse(csv_chunks(rows), 200, attachment("results.csv"), "text/csv")


def stored(visit: Visit) -> Found:
    result = visit.station.results.get(visit.text("id"))
    found = result and visit.history.at(result.seq or 0)
    if not found:
        raise NotFoundError("There is no such result.")
    return found


def explain(visit: Visit) -> Response:
    found, station = stored(visit), visit.station
    files = station.results.evidence(found.result.id)
    return visit.page(
        "result.html",
        found=found,
        why=why(found.result, files, Gallery(station.config), visit.language),
        state=visit.lots.find(found.result.lot or ""),
    )


def suppliers(visit: Visit) -> Response:
    return visit.page("suppliers.html", tallies=visit.history.suppliers())


def supplier(visit: Visit) -> Response:
    name, lots = visit.text("supplier"), visit.lots
    months = visit.history.months(name)[-MONTHS:]
    return visit.page(
        "supplier.html",
        supplier=name,
        held=_by_month(months, "held_pct"),
        judged=_by_month(months, "judged"),
        adulterant=_by_month(months, "mean_adulterant_pct"),
        states=map(lots.state_of, lots.records.of_supplier(name, LOTS_OF_SUPPLIER)),
    )


def _by_month(months: Sequence[Tally], figure: str) -> BarPlot | None:
    values = {month.name: getattr(month, figure) for month in months}
    return bar_plot(values) if any(value is not None for value in values.values()) else None


ROUTES = [
    route("/history", search),
    route("/history.csv", export),
    route("/result", explain),
    route("/suppliers", suppliers),
    route("/supplier", supplier),
]
