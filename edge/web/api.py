"""The station for programs: the same JSON as the CLI and MQTT give."""

from pydantic_core import to_json
from starlette.responses import Response

from drivers.errors import ConfigError
from edge.records.history import Search
from edge.station.declaration import Declaration
from edge.station.lots import Delivery
from edge.station.metrics import CONTENT_TYPE, prometheus_text
from edge.web.pages.history import Paging, stored
from edge.web.visit import Visit, route


def screen(visit: Visit) -> Response:
    return _json(visit.station.screen(visit.read(Declaration)))


def results(visit: Visit) -> Response:
    search, paging = visit.read(Search), visit.read(Paging)
    # A misspelt filter would otherwise answer with other goods' results.
    if unknown := set(visit.fields) - {*vars(search), *vars(paging)}:
        raise ConfigError(f"Unknown parameters: {', '.join(sorted(unknown))}")
    rows = visit.history.search(search, paging.limit, paging.before)
    return _json([found.result for found in rows])


def result(visit: Visit) -> Response:
    return _json(stored(visit).result)


def open_lot(visit: Visit) -> Response:
    return _json(visit.lots.open(visit.read(Delivery), visit.station.methods.products))


def lot(visit: Visit) -> Response:
    return _json(visit.lots.state(visit.text("lot")))


def health(visit: Visit) -> Response:
    return _json(visit.station.health())


def metrics(visit: Visit) -> Response:
    return Response(prometheus_text(visit.station.health()), media_type=CONTENT_TYPE)


def _json(value: object) -> Response:
    return Response(to_json(value), media_type="application/json")


ROUTES = [
    route("/api/screen", screen, "POST"),
    route("/api/results", results),
    route("/api/results/{id}", result),
    route("/api/lots", open_lot, "POST"),
    route("/api/lots/{lot:path}", lot),
    route("/api/health", health),
    route("/metrics", metrics),
]
