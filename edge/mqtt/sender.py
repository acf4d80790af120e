"""Publishing in order, and clearing the outbox of what the broker has acknowledged."""

import logging
import time
from collections import deque

from edge.mqtt.connection import Connection, Outgoing
from edge.mqtt.size_limit import SizeLimit
from edge.records.outbox import Outbox

log = logging.getLogger(__name__)

BATCH = 500  # rows read from the outbox, and cleared from it, at a time
RETRY_SET_ASIDE_S = 3600


class Sender:
    """Used by one thread. Notices are the messages other than results; they pass a backlog."""

    def __init__(self, outbox: Outbox, result_topic: str, max_message_bytes: int) -> None:
        self.notices: deque[Outgoing] = deque()
        self._outbox = outbox
        self._result_topic = result_topic
        self._limit = SizeLimit(max_message_bytes)
        self._results: deque[Outgoing] = deque()
        self._last_read_seq = 0
        self._in_flight: dict[int, Outgoing] = {}
        self._delivered: list[int] = []
        self._refused: dict[int, str] = {}
        self._refused_topics: set[str] = set()
        self._retry_at = time.monotonic()

    @property
    def idle(self) -> bool:
        return not (self._in_flight or self.notices or self._results)

    def advance(self, connection: Connection) -> None:
        """Takes in the broker's answers and sends all that may be sent now."""
        self._take_answers(connection)
        if not (self._in_flight or self._results) and time.monotonic() >= self._retry_at:
            self._retry_set_aside()
        self._send(connection)
        if self.idle or len(self._delivered) + len(self._refused) >= BATCH:
            self._update_outbox()

    def connection_ended(self, connection: Connection) -> None:
        """Gets ready to start again from the oldest row, and drops notices that are retained."""
        self._take_answers(connection)
        unanswered = list(self._in_flight.values())
        self._limit.connection_ended([message.packet_bytes for message in unanswered])
        self.notices = deque(
            message
            for message in (*unanswered, *self.notices)
            if message.seq is None and not message.retain
        )
        self._in_flight.clear()
        self._results.clear()
        self._last_read_seq = 0
        self._update_outbox()

    def _take_answers(self, connection: Connection) -> None:
        while connection.answers:
            number, code = connection.answers.popleft()
            message = self._in_flight.pop(number)
            self._limit.acknowledged(message.packet_bytes)
            if code.is_failure:
                self._refuse(message, f"the broker answered: {code}")
            elif message.seq is not None:
                self._delivered.append(message.seq)

    def _send(self, connection: Connection) -> None:
        while len(self._in_flight) < connection.max_in_flight and (queue := self._next_queue()):
            size = queue[0].packet_bytes
            limit = min(self._limit.bytes, connection.max_packet_bytes)
            if size > limit:
                self._refuse(queue.popleft(), f"its {size} bytes are over the limit of {limit}")
            elif self._must_wait(size):
                return
            else:
                self._in_flight[connection.publish(queue[0])] = queue[0]
                queue.popleft()

    def _must_wait(self, size: int) -> bool:
        oldest = next(iter(self._in_flight.values()), None)
        return oldest is not None and not self._limit.is_proven(max(size, oldest.packet_bytes))

    def _next_queue(self) -> deque[Outgoing]:
        if self.notices:
            return self.notices
        if not self._results:
            for seq, body in self._outbox.waiting(self._last_read_seq, BATCH):
                self._results.append(Outgoing(self._result_topic, body, seq=seq))
                self._last_read_seq = seq
        return self._results

    def _refuse(self, message: Outgoing, cause: str) -> None:
        if message.seq is not None:
            self._refused[message.seq] = cause
        elif message.topic not in self._refused_topics:
            self._refused_topics.add(message.topic)
            log.warning("Cannot publish on %s: %s", message.topic, cause)

    def _update_outbox(self) -> None:
        if self._delivered:
            self._outbox.remove(self._delivered)
            self._delivered = []
        if self._refused:
            self._outbox.set_aside(self._refused)
            seq, cause = next(iter(self._refused.items()))
            log.error("Set aside %d result(s), first seq %d: %s", len(self._refused), seq, cause)
            self._refused = {}

    def _retry_set_aside(self) -> None:
        self._update_outbox()
        self._outbox.retry_set_aside()
        self._limit.forget()
        self._last_read_seq = 0
        self._retry_at = time.monotonic() + RETRY_SET_ASIDE_S
