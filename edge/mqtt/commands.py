"""Commands from the broker, executed one at a time and at most once."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError

from drivers.errors import HerbscreenError
from edge.records.commands import claim_command
from edge.result import Message, Result, utc_now
from edge.station.declaration import Declaration
from edge.station.entry import problems
from edge.station.station import Station
from edge.verdict import Verdict

log = logging.getLogger(__name__)

MAX_COMMAND_BYTES = 16_000
MAX_WAITING = 100
DEFAULT_LIFETIME_S = 60

CommandId = Annotated[str, Field(min_length=1, max_length=200)]
ErrorCode = Literal["invalid", "retained", "expired", "repeated", "busy", "stopping", "failed"]


class Command(Declaration):
    """Asks a station to screen the tray on it."""

    id: CommandId = Field(description="Unique: a station executes each id once")
    command: Literal["screen"]
    expires: AwareDatetime | None = Field(
        default=None,
        description="ISO 8601 with a time zone, or Unix time. "
        f"Default: {DEFAULT_LIFETIME_S} s after it arrives",
        json_schema_extra={
            "anyOf": [
                {"type": "string", "format": "date-time"},
                {"type": "number"},
                {"type": "null"},
            ]
        },
    )


class Reply(Message):
    """The answer to a command. `ok` says that it was executed, not that the tray passed."""

    schema_version: int = Field(default=1, alias="schema")
    id: str | None = Field(description="The command's; null if it could not be read")
    station: str
    time: str = Field(default_factory=utc_now)
    ok: bool
    error: ErrorCode | None = None
    summary: str
    result_id: str | None = None
    verdict: Verdict | None = None


class _Identified(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: CommandId


class _RefusalError(Exception):
    def __init__(self, code: ErrorCode, summary: str) -> None:
        super().__init__(summary)
        self.code = code


@dataclass(frozen=True)
class _Arrival:
    payload: bytes
    retained: bool
    moment: float = field(default_factory=time.monotonic)

    def command_id(self) -> str | None:
        try:
            return _Identified.model_validate_json(self.payload).id
        except ValidationError:
            return None


class CommandDesk:
    """Has its own thread, so that a scan never holds up the connection."""

    def __init__(self, station: Station, send: Callable[[Reply], None]) -> None:
        self._station = station
        self._send = send
        self._waiting: SimpleQueue[_Arrival | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="mqtt-commands", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Answers the commands that are waiting. A station that has stopped refuses them."""
        if self._thread.is_alive():
            self._waiting.put(None)
            self._thread.join()

    def submit(self, payload: bytes, retained: bool) -> None:
        if not payload:  # how a retained message is cleared
            return
        arrival = _Arrival(payload[: MAX_COMMAND_BYTES + 1], retained)
        if self._station.stopping.is_set():
            self._refuse(arrival, "stopping", "The station is stopping")
        elif self._waiting.qsize() >= MAX_WAITING:
            self._refuse(arrival, "busy", f"{MAX_WAITING} commands are already waiting")
        else:
            self._waiting.put(arrival)

    def _work(self) -> None:
        while arrival := self._waiting.get():
            try:
                self._answer(arrival, self._execute(arrival))
            except _RefusalError as refusal:
                self._refuse(arrival, refusal.code, str(refusal))
            except HerbscreenError as error:
                stopping = self._station.stopping.is_set()
                self._refuse(arrival, "stopping" if stopping else "failed", str(error))
            except Exception:
                log.exception("A command failed")
                self._refuse(arrival, "failed", "An internal error is in the station's log")

    def _execute(self, arrival: _Arrival) -> Result:
        if arrival.retained:
            raise _RefusalError("retained", "A retained command is never executed")
        command = _parse(arrival.payload)
        declaration = Declaration(**command.model_dump(include=set(Declaration.model_fields)))
        # The wait for the station's turn counts towards the expiry.
        with self._station.busy("screening", declaration):
            _check_expiry(command, arrival)
            if not claim_command(self._station.db, command.id):
                raise _RefusalError("repeated", "A command with this id was already taken")
            return self._station.screen(declaration)

    def _answer(self, arrival: _Arrival, result: Result) -> None:
        self._send(
            Reply(
                id=arrival.command_id(),
                station=self._station.config.station,
                ok=True,
                summary=result.summary,
                result_id=result.id,
                verdict=result.verdict,
            )
        )

    def _refuse(self, arrival: _Arrival, code: ErrorCode, summary: str) -> None:
        command_id = arrival.command_id()
        log.warning("Command %r was not executed (%s): %r", command_id, code, summary)
        station = self._station.config.station
        self._send(Reply(id=command_id, station=station, ok=False, error=code, summary=summary))


def _parse(payload: bytes) -> Command:
    if len(payload) > MAX_COMMAND_BYTES:
        raise _RefusalError("invalid", f"A command has at most {MAX_COMMAND_BYTES} bytes")
    try:
        return Command.model_validate_json(payload)
    except ValidationError as error:
        raise _RefusalError("invalid", problems(error)) from None


def _check_expiry(command: Command, arrival: _Arrival) -> None:
    if command.expires is None:
        if time.monotonic() - arrival.moment > DEFAULT_LIFETIME_S:
            raise _RefusalError("expired", f"It waited over {DEFAULT_LIFETIME_S} s for the station")
    elif command.expires.timestamp() <= time.time():
        raise _RefusalError(
            "expired",
            f"It expired at {command.expires.isoformat()}; the station's clock says {utc_now()}",
        )
