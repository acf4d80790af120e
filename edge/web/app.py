"""The console's routes."""

from typing import TYPE_CHECKING

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from edge.web.guard import Guard

if TYPE_CHECKING:
    from edge.station.station import Station


def create_app(station: "Station") -> ASGIApp:
    def health(request: Request) -> Response:
        return Response(station.health().model_dump_json(), media_type="application/json")

    config = station.config.web
    return Guard(Starlette(routes=[Route("/api/health", health)]), config, config.password())
