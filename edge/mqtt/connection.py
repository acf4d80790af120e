"""One connection to a broker, driven by the thread that owns it.

Each has a new paho client, so paho's queue in memory never resends anything: the outbox does.
"""

import select
import socket
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from drivers.errors import HerbscreenError

ANSWER_TIMEOUT_S = 10
MAX_IN_FLIGHT = 200
MAX_PACKET_BYTES = 2**28
TICK_S = 1.0  # paho checks the keep-alive only when it is called


class BrokerError(HerbscreenError):
    """A broker that is absent, silent, or refuses."""


class NoGreetingError(BrokerError):
    """Something listens on the port, but gave no answer in MQTT."""


class VersionRefusedError(BrokerError):
    """A broker that does not speak this version of MQTT."""


@dataclass(frozen=True)
class Outgoing:
    topic: str
    payload: bytes
    retain: bool = False
    seq: int | None = None  # a result's row in the outbox

    @property
    def packet_bytes(self) -> int:
        """At most, with the headers."""
        return len(self.topic.encode()) + len(self.payload) + 10


class Bell:
    """Lets any thread end a `Connection.poll` at once."""

    def __init__(self) -> None:
        self._ear, self._rope = socket.socketpair()
        self._rope.setblocking(False)

    def ring(self) -> None:
        with suppress(OSError):  # full, so ringing already; or closed, so nobody listens
            self._rope.send(b"!")

    def fileno(self) -> int:
        return self._ear.fileno()

    def silence(self) -> None:
        self._ear.recv(4096)

    def close(self) -> None:
        self._rope.close()
        self._ear.close()


class Connection:
    """`poll` fills `messages` and `answers`, and raises `BrokerError` once the link is lost."""

    def __init__(self, client: Client) -> None:
        self.messages: deque[MQTTMessage] = deque()
        self.answers: deque[tuple[int, ReasonCode]] = deque()  # to `publish`, by its number
        self.max_in_flight = MAX_IN_FLIGHT
        self.max_packet_bytes = MAX_PACKET_BYTES
        self._client = client
        self._greeting: ReasonCode | None = None
        self._granted: list[ReasonCode] = []
        self._farewell = "the connection closed"
        client.max_inflight_messages = 0
        client.on_connect = self._on_connect
        client.on_disconnect = self._on_disconnect
        client.on_subscribe = lambda _, __, ___, codes, ____: self._granted.extend(codes)
        client.on_publish = lambda _, __, mid, code, ___: self.answers.append((mid, code))
        client.on_message = lambda _, __, message: self.messages.append(message)

    @property
    def version(self) -> str:
        return "5" if self._client.protocol == MQTTv5 else "3.1.1"

    def open(self, host: str, port: int, keepalive_s: int, patience_s: float) -> None:
        try:
            self._client.connect(host, port, keepalive_s)
        except OSError as error:
            raise BrokerError(str(error)) from error
        self._socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(BrokerError):
            self._wait_until(lambda: self._greeting is not None, patience_s)
        if self._greeting is None:
            raise NoGreetingError(
                f"no answer in MQTT {self.version}; check port, tls, cert_file and protocol"
            )
        if self._greeting == "Unsupported protocol version":
            raise VersionRefusedError(f"it does not speak MQTT {self.version}")
        if self._greeting.is_failure:
            raise BrokerError(f"it refused the connection: {self._greeting}")

    def subscribe(self, topic: str) -> bool:
        """Whether the broker granted it."""
        if self._client.protocol == MQTTv5:
            # Otherwise a message published as retained while we listen arrives unmarked.
            self._client.subscribe(topic, options=SubscribeOptions(qos=1, retainAsPublished=True))
        else:
            self._client.subscribe(topic, qos=1)
        self._wait_until(lambda: self._granted, ANSWER_TIMEOUT_S)
        return not self._granted.pop().is_failure

    def publish(self, message: Outgoing) -> int:
        return self._client.publish(message.topic, message.payload, 1, message.retain).mid

    def poll(self, timeout_s: float = TICK_S, bell: Bell | None = None) -> None:
        channel = self._socket()
        decrypted = getattr(channel, "pending", int)()
        watched = select.poll()
        watched.register(channel, select.POLLIN | select.POLLOUT * self._client.want_write())
        if bell:
            watched.register(bell, select.POLLIN)
        ready = dict(watched.poll(0 if decrypted else 1000 * max(0, min(timeout_s, TICK_S))))
        if bell and bell.fileno() in ready:
            bell.silence()
        if decrypted or channel.fileno() in ready:
            # A broker with Nagle's algorithm on holds its next packet until TCP acknowledges.
            channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
            self._client.loop_read()
            self._client.loop_write()
        self._client.loop_misc()
        self._socket()

    def say_goodbye(self) -> None:
        """Without this, closing makes the broker publish the last will."""
        self._client.disconnect()

    def close(self) -> None:
        if channel := self._client.socket():
            channel.close()

    def _wait_until(self, condition: Callable[[], object], patience_s: float) -> None:
        deadline = time.monotonic() + patience_s
        while not condition():
            if time.monotonic() >= deadline:
                raise BrokerError(f"no answer within {patience_s:g} s")
            self.poll(deadline - time.monotonic())

    def _socket(self) -> Any:
        channel = self._client.socket()
        if channel is None:
            raise BrokerError(self._farewell)
        return channel

    def _on_connect(self, _: Client, __: Any, ___: Any, code: ReasonCode, limits: Any) -> None:
        self._greeting = code
        self.max_in_flight = min(MAX_IN_FLIGHT, getattr(limits, "ReceiveMaximum", MAX_IN_FLIGHT))
        self.max_packet_bytes = getattr(limits, "MaximumPacketSize", MAX_PACKET_BYTES)

    def _on_disconnect(self, _: Client, __: Any, ___: Any, code: ReasonCode, ____: Any) -> None:
        if code.is_failure and code != "Unspecified error":
            self._farewell = str(code)
