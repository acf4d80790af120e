"""The console's routes, behind their guard."""

from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from edge.station.station import Station
from edge.web import api
from edge.web.guard import Guard
from edge.web.pages import calibrate, collect, history, lots, screen
from edge.web.render import STATIC


def create_app(station: Station) -> ASGIApp:
    parts = (screen, lots, history, calibrate, collect, api)
    routes = [route for part in parts for route in part.ROUTES]
    app = Starlette(routes=[*routes, Mount("/static", StaticFiles(directory=STATIC))])
    app.state.station = station
    return Guard(app, station.config.web, station.config.web.password())
