"""The commands that another process may ask of a station, and the socket that hears them."""

import json
import socketserver
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import cache
from typing import Any, get_type_hints

from pydantic import TypeAdapter
from pydantic_core import to_json

from drivers.errors import ConfigError, HerbscreenError
from edge.station.client import SOCKET_NAME, socket_address
from edge.station.collect import collect
from edge.station.control_samples import judge_controls, screen_control
from edge.station.replay import replay
from edge.station.station import Station
from edge.station.workers import start_workers

MAX_REQUEST_BYTES = 1_000_000
COMMANDS: dict[str, Callable[..., Any]] = {
    command.__name__: command
    for command in (
        Station.activate,
        Station.declare,
        Station.health,
        Station.screen,
        Station.step_back,
        Station.take_dark,
        Station.take_white,
        collect,
        judge_controls,
        replay,
        screen_control,
    )
}


def answer(station: Station, request: bytes) -> bytes:
    """`[name, arguments]` gives `{"value"}` or `{"error", "usage"}`."""
    name, given = json.loads(request)
    command = COMMANDS[name]
    pairs = zip(_parameters(command), given, strict=False)
    arguments = [parameter.validate_python(value) for parameter, value in pairs]
    try:
        return to_json({"value": command(station, *arguments)})
    except (HerbscreenError, OSError) as error:
        return to_json({"error": str(error), "usage": isinstance(error, ConfigError)})


@cache
def _parameters(command: Callable[..., Any]) -> list[TypeAdapter[Any]]:
    hints = get_type_hints(command).items()
    return [TypeAdapter(hint) for name, hint in hints if name not in ("station", "return")]


class _Server(socketserver.ThreadingUnixStreamServer):
    workers: Executor

    def process_request(self, request: Any, client_address: Any) -> None:
        self.workers.submit(self.process_request_thread, request, client_address)


@contextmanager
def command_socket(station: Station) -> Iterator[None]:
    class Handler(socketserver.StreamRequestHandler):
        timeout = 10

        def handle(self) -> None:
            if request := self.rfile.readline(MAX_REQUEST_BYTES):
                self.wfile.write(answer(station, request))

    path = station.config.data_dir / SOCKET_NAME
    path.unlink(missing_ok=True)  # left by a daemon that was killed; the lock is now ours
    with socket_address(station.config.data_dir) as address:
        server = _Server(address, Handler)
    server.workers = start_workers("command")
    path.chmod(0o660)
    threading.Thread(target=server.serve_forever, args=(0.2,), name="commands").start()
    try:
        yield
    finally:
        path.unlink(missing_ok=True)
        server.shutdown()
        server.server_close()
        server.workers.shutdown()
