"""Moves messages from the broker to the register, and asks the stations for what was lost."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from typing import Protocol

from edge.records.receipts import KINDS, Resend
from edge.register.store import Heard, RegisterError, Store

log = logging.getLogger(__name__)

HEARD_KINDS = (*KINDS, *(f"resent/{kind}" for kind in KINDS), "sent", "health", "status")
RETRY_S = 1.0
ASK_AGAIN_S = 10.0


class MessageSource(Protocol):
    def take(self, timeout_s: float) -> list[Heard]: ...

    def acknowledge(self) -> None: ...

    def send(self, station: str, kind: str, payload: bytes) -> None: ...


class Keeper:
    def __init__(self, source: MessageSource, store: Store, stop: threading.Event) -> None:
        self._source, self._store, self._stop = source, store, stop
        self._asked: dict[str, tuple[Resend, float]] = {}

    def run(self, stored: Callable[[Sequence[Heard]], object] = lambda _: None) -> None:
        """Until it is stopped. `stored` is told of each batch, which may hold repeats."""
        while not self._stop.is_set():
            if (batch := self._source.take(RETRY_S)) and self._keep(batch):
                self._source.acknowledge()
                stored(batch)

    def _keep(self, batch: Sequence[Heard]) -> bool:
        trouble = None
        while not self._stop.is_set():
            try:
                self._store.add(batch)
                self._ask([station for station, kind, _ in batch if kind == "sent"])
            except RegisterError as error:
                if trouble != (trouble := str(error)):
                    log.warning("%s. Trying again; nothing is lost", trouble)
                self._stop.wait(RETRY_S)
            else:
                if trouble:
                    log.warning("The register's database answers again")
                return True
        return False

    def _ask(self, stations: Sequence[str]) -> None:
        """`sent` has queued behind all that it counts, so what is missing now was lost."""
        for station, wanted in (self._store.missing(stations) if stations else {}).items():
            before, when = self._asked.get(station, (None, 0.0))
            if wanted != before or time.monotonic() - when >= ASK_AGAIN_S:
                self._asked[station] = wanted, time.monotonic()
                self._source.send(station, "resend", wanted.model_dump_json().encode())
