"""One request, as the pages see it. A page is a plain function that runs on a worker thread."""

import asyncio
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from drivers.errors import ConfigError, HerbscreenError
from edge.records.history import History
from edge.station.entry import entered
from edge.station.lots import Lots
from edge.station.refusal import NotFoundError
from edge.station.station import Station
from edge.verdict import GateError
from edge.web.language import Language
from edge.web.render import render, url

Shape = TypeVar("Shape")


@dataclass(frozen=True)
class Visit:
    station: Station
    language: Language
    request: Request
    fields: Mapping[str, Any]  # from the address and the body, without blanks

    @property
    def lots(self) -> Lots:
        return Lots(self.station.db)

    @property
    def history(self) -> History:
        return History(self.station.db)

    @property
    def products(self) -> list[str]:
        return sorted(self.station.methods.products, key=self.language.name)

    def read(self, shape: type[Shape], *apart_from: str) -> Shape:
        given = {name: value for name, value in self.fields.items() if name not in apart_from}
        return entered(shape, **given)

    def text(self, name: str) -> str:
        return str(self.fields.get(name, ""))

    def page(self, template: str, status: int = 200, **context: Any) -> Response:
        return HTMLResponse(self.part(template, **context), status)

    def part(self, template: str, **context: Any) -> str:
        shared = {"config": self.station.config, "fields": self.fields}
        return render(self.language, template, **shared, **context)

    def go(self, path: str, **query: object) -> Response:
        """Tells the form's script which page comes next."""
        return JSONResponse({"go": url(path, **query)})


def route(path: str, page: Callable[[Visit], Response], method: str = "GET") -> Route:
    async def endpoint(request: Request) -> Response:
        visit = Visit(request.app.state.station, _language(request), request, {})
        try:
            visit = Visit(visit.station, visit.language, request, await _fields(request))
            return await asyncio.to_thread(page, visit)
        except (HerbscreenError, OSError) as error:
            return _refusal(visit, error)

    return Route(path, endpoint, methods=[method])


def attachment(name: str) -> dict[str, str]:
    safe = "".join(sign if sign.isalnum() or sign in "-." else "_" for sign in name)
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(safe)}"}


def _language(request: Request) -> Language:
    wanted = request.cookies.get("language") or request.headers.get("accept-language", "")
    return Language("zh" if wanted.lower().startswith("zh") else "en")


async def _fields(request: Request) -> dict[str, Any]:
    try:
        body = json.loads(await request.body() or "{}")
        json.dumps(body, ensure_ascii=False).encode()  # JSON can spell text that is not Unicode
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"The body is not JSON: {error}") from error
    if not isinstance(body, dict):
        raise ConfigError("The body must be a JSON object.")
    given = {**request.query_params, **body, **request.path_params}
    tidy = {
        name: value.strip() if isinstance(value, str) else value for name, value in given.items()
    }
    return {name: value for name, value in tidy.items() if value != ""}


def _refusal(visit: Visit, error: Exception) -> Response:
    status = 400 if isinstance(error, ConfigError | GateError) else 503
    status = 404 if isinstance(error, NotFoundError) else status
    message = visit.language.explain(error)
    if "text/html" in visit.request.headers.get("accept", ""):
        return visit.page("error.html", status, message=message)
    return JSONResponse({"error": message}, status)
