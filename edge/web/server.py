"""Serves the console on a thread of the daemon."""

import asyncio
import socket
import threading

import uvicorn

from drivers.errors import ConfigError
from edge.station.station import Station
from edge.station.workers import start_workers
from edge.web.app import create_app


class WebServer:
    def __init__(self, station: Station) -> None:
        self._config = station.config.web
        self._server = uvicorn.Server(
            uvicorn.Config(
                create_app(station),
                log_config=None,
                log_level="warning",
                access_log=False,
                lifespan="off",
                ws="none",
                proxy_headers=False,
                server_header=False,
                timeout_graceful_shutdown=5,
            )
        )
        self._port = self._config.port
        self._thread: threading.Thread | None = None

    @property
    def url(self) -> str:
        host = self._config.host
        if host in ("0.0.0.0", "::"):
            host = "localhost"
        return f"http://[{host}]:{self._port}" if ":" in host else f"http://{host}:{self._port}"

    def start(self) -> None:
        """Connections are accepted from the moment this returns."""
        host = self._config.host
        try:
            listener = socket.create_server(
                (host, self._config.port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            )
        except OSError as error:
            raise ConfigError(
                f"The console cannot listen on {host} port {self._config.port}: {error.strerror}. "
                "Change web.host or web.port."
            ) from error
        # Without this, a reply written in two parts waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._port = listener.getsockname()[1]
        self._thread = threading.Thread(target=self._serve, args=(listener,), name="console")
        self._thread.start()

    def stop(self) -> None:
        if self._thread:
            self._server.should_exit = True
            self._thread.join()
            self._thread = None

    def _serve(self, listener: socket.socket) -> None:
        async def serve() -> None:
            asyncio.get_running_loop().set_default_executor(start_workers("page"))
            await self._server.serve([listener])

        with listener:
            asyncio.run(serve())
