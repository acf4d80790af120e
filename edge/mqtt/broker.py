"""A broker inside the process, for the demo: MQTT 3.1.1, on loopback only."""

import asyncio
import logging
import socket
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from amqtt.broker import Broker

from edge.mqtt.connection import BrokerError

LOOPBACK = "127.0.0.1"


@contextmanager
def embedded_broker(port: int = 0) -> Iterator[int]:
    """Gives the port; 0 picks a free one."""
    # These report every connection and change of state.
    logging.getLogger("amqtt").setLevel(logging.CRITICAL)
    logging.getLogger("transitions").setLevel(logging.WARNING)
    port = _available(port)
    started: Future[None] = Future()
    stop: Future[None] = Future()
    thread = threading.Thread(
        target=asyncio.run, args=(_serve(port, started, stop),), name="broker", daemon=True
    )
    thread.start()
    try:
        started.result()
        yield port
    finally:
        stop.set_result(None)
        thread.join()


def _available(port: int) -> int:
    try:
        with socket.create_server((LOOPBACK, port)) as probe:
            return probe.getsockname()[1]
    except OSError as error:
        raise BrokerError(f"The embedded broker cannot use port {port}: {error}") from error


async def _serve(port: int, started: Future[None], stop: Future[None]) -> None:
    try:
        broker = Broker(
            {
                "listeners": {"default": {"type": "tcp", "bind": f"{LOOPBACK}:{port}"}},
                "plugins": {
                    "amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}
                },
            }
        )
        await broker.start()
    except Exception as error:  # noqa: BLE001 - raised in the caller's thread
        started.set_exception(BrokerError(f"The embedded broker did not start: {error}"))
        return
    started.set_result(None)
    await asyncio.wrap_future(stop)
    await broker.shutdown()
