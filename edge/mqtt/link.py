"""A station's presence on the broker: results, status, health, discovery and commands."""

import logging
import threading
import time
from collections import deque

from drivers.errors import HerbscreenError
from edge.mqtt.commands import CommandDesk, Reply
from edge.mqtt.connection import Bell, Connection, Outgoing
from edge.mqtt.dialer import Dialer
from edge.mqtt.home_assistant import discovery
from edge.mqtt.sender import Sender
from edge.mqtt.topics import OFFLINE, ONLINE, Topics, prefix_for
from edge.records.outbox import Outbox
from edge.station.station import Station

log = logging.getLogger(__name__)

FAREWELL_S = 3.0  # for each of: the last results, and the status after them
STOP_TIMEOUT_S = 15.0
MAX_WAITING_REPLIES = 1000


class MqttLink:
    """Does nothing when `mqtt.host` is null. A broker that is down never holds up the station."""

    def __init__(self, station: Station) -> None:
        self.connected = False
        self._station = station
        self._config = station.config.mqtt
        self._topics = Topics(prefix_for(station.config.simulated), station.config.station)
        self._sender = Sender(
            Outbox(station.db), self._topics.of("result"), int(self._config.max_message_kb * 1000)
        )
        self._desk = CommandDesk(station, self._reply)
        self._replies: deque[Outgoing] = deque(maxlen=MAX_WAITING_REPLIES)
        self._health_due = 0.0
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        if self._config.host is None:
            return
        client_id = f"{self._topics.prefix}.{self._topics.station}"
        dialer = Dialer(self._config, client_id, will=self._status(OFFLINE))
        self._bell = Bell()
        self._station.subscribe(lambda _: self._bell.ring())
        self._station.subscribe_health(self._hasten_health)
        if self._config.commands:
            self._desk.start()
        self._thread = threading.Thread(target=self._run, args=(dialer,), name="mqtt", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Waits for a command in hand, and briefly for the broker. The rest stays in the outbox."""
        if self._thread is None:
            return
        self._desk.stop()
        self._stopping.set()
        self._bell.ring()
        self._thread.join(STOP_TIMEOUT_S)
        self._thread = None

    def _run(self, dialer: Dialer) -> None:
        dialer.stay_connected(self._serve, self._stopping)
        self._bell.close()

    def _serve(self, connection: Connection) -> None:
        try:
            self._greet(connection)
            while not self._stopping.is_set():
                self._queue_notices()
                self._sender.advance(connection)
                self._pass_on_commands(connection)
                connection.poll(self._health_due - time.monotonic(), self._bell)
            self._part(connection)
        finally:
            self.connected = False
            self._sender.connection_ended(connection)

    def _greet(self, connection: Connection) -> None:
        """Subscribes first, so that whoever sees `online` can send a command."""
        commands = self._topics.of("command")
        if self._config.commands and not connection.subscribe(commands):
            log.error("The broker refused the subscription to %s: no command is heard", commands)
        if self._config.home_assistant:
            self._sender.notices.appendleft(discovery(self._topics))
        self._sender.notices.appendleft(self._status(ONLINE))
        self._health_due = 0.0
        self.connected = True

    def _part(self, connection: Connection) -> None:
        self._queue_notices()
        if self._flush(connection):
            self._sender.notices.append(self._status(OFFLINE))
            if self._flush(connection):
                connection.say_goodbye()

    def _flush(self, connection: Connection) -> bool:
        deadline = time.monotonic() + FAREWELL_S
        self._sender.advance(connection)
        while not self._sender.idle and time.monotonic() < deadline:
            connection.poll(deadline - time.monotonic())
            self._sender.advance(connection)
        return self._sender.idle

    def _queue_notices(self) -> None:
        notices = self._sender.notices
        while self._replies and len(notices) < MAX_WAITING_REPLIES:
            notices.append(self._replies.popleft())
        if time.monotonic() >= self._health_due:
            self._health_due = time.monotonic() + self._config.health_period_s
            try:
                health = self._station.health().model_dump_json()
            except (HerbscreenError, OSError) as error:
                log.warning("No health message: %s", error)
            else:
                notices.append(Outgoing(self._topics.of("health"), health.encode()))

    def _pass_on_commands(self, connection: Connection) -> None:
        while connection.messages:
            message = connection.messages.popleft()
            if self._config.commands and message.topic == self._topics.of("command"):
                self._desk.submit(bytes(message.payload), message.retain)

    def _reply(self, reply: Reply) -> None:
        self._replies.append(Outgoing(self._topics.of("reply"), reply.model_dump_json().encode()))
        self._bell.ring()

    def _hasten_health(self) -> None:
        self._health_due = 0.0
        self._bell.ring()

    def _status(self, state: bytes) -> Outgoing:
        return Outgoing(self._topics.of("status"), state, retain=True)
