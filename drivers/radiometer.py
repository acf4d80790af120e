"""Radiometers that give each reading as one line of ASCII numbers."""

import re
from functools import reduce
from itertools import count, islice
from operator import xor

import numpy as np

from drivers.config import AsciiProtocol, AsciiRadiometerConfig, Msr5Config
from drivers.instruments import MSR5_BANDS_NM, Reading
from drivers.serial_line import SerialLine

TAG = "{tag}"  # in a command and its reply's prefix: a number that pairs the two
NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?", re.ASCII)
STALE_STREAM_LINES = 2  # one may be cut by the flush, and the next measured before it
MAX_REPEATS = 3
BOOT_POLL_S = 0.5


def msr5_protocol(full_scale_mv: float) -> AsciiProtocol:
    """This project's own wire format for an MSR5-style head. It is not CROPSCAN's."""
    return AsciiProtocol(
        wavelength_nm=MSR5_BANDS_NM,
        fields=("down",) * 5 + ("up",) * 5,
        command=f"READ {TAG}",
        ping="ID",
        prefix=f"MSR5,{TAG},",
        checksum=True,
        full_scale=full_scale_mv,
    )


def with_checksum(text: str) -> str:
    return f"{text}*{reduce(xor, map(ord, text), 0):02X}"


def parse_reading(line: str, protocol: AsciiProtocol, tag: int = 0) -> Reading | None:
    """None unless the line is one whole reading. Bands come out in ascending order."""
    body = line.strip(" ")
    if protocol.checksum:
        signed, body = body, body.rpartition("*")[0]
        if with_checksum(body) != signed:
            return None
    prefix = protocol.prefix.replace(TAG, str(tag))
    if not body.startswith(prefix) or not body.endswith(protocol.suffix):
        return None
    body = body.removeprefix(prefix).removesuffix(protocol.suffix)
    separator = None if protocol.separator == " " else protocol.separator
    cells = [cell.strip(" ") for cell in body.strip(f" {protocol.separator}").split(separator)]
    if len(cells) != len(protocol.layout):
        return None
    signals: dict[str, list[float]] = {"down": [], "up": []}
    for field, cell in zip(protocol.layout, cells, strict=True):
        if field != "skip":
            if not NUMBER.fullmatch(cell):
                return None
            signals[field].append(float(cell) * protocol.scale)
    order = np.argsort(protocol.wavelength_nm)
    up = np.array(signals["up"])[order] if signals["up"] else None
    return Reading(tuple(sorted(protocol.wavelength_nm)), np.array(signals["down"])[order], up)


class AsciiRadiometer:
    simulated = False

    def __init__(self, config: Msr5Config | AsciiRadiometerConfig) -> None:
        self._protocol = (
            msr5_protocol(config.full_scale_mv) if config.type == "msr5" else config.protocol
        )
        self._timeout_s = config.timeout_s
        self._line = SerialLine("radiometer", config.port, config.baud, config.timeout_s)
        self._tags = count(1)

    def open(self) -> None:
        self._line.open()
        try:
            self._wake()
            for command in self._protocol.setup:
                self._ask(command)
            self.check()
        except BaseException:
            self._line.close()
            raise

    def close(self) -> None:
        self._line.close()

    def check(self) -> None:
        if self._protocol.ping:
            self._ask(self._protocol.ping)
        else:
            self._next_reading()

    def read(self) -> Reading:
        reading = self._next_reading()
        limit = self._protocol.full_scale
        peak = max(signal.max() for signal in (reading.down, reading.up) if signal is not None)
        if limit and peak >= limit:
            raise self._line.error(
                f"is saturated: it reads {peak:g} of {limit:g}. Dim the lamp or lower the gain"
            )
        return reading

    def _next_reading(self) -> Reading:
        protocol, tag = self._protocol, next(self._tags)
        command = (protocol.command or "").replace(TAG, str(tag))
        # Without a tag, the answer to a repeat could be taken for the next tray's.
        repeats = MAX_REPEATS if TAG in protocol.prefix else 0
        self._line.discard()
        if command:
            self._send(command)
        line = None
        for line in islice(self._line.lines(), 0 if command else STALE_STREAM_LINES, None):
            if reading := parse_reading(line, protocol, tag):
                return reading
            if command and repeats:
                repeats -= 1
                self._send(command)
        if line is None:
            raise self._line.silence()
        raise self._line.error(
            f"gave no whole reading of {len(protocol.layout)} fields; its last line was "
            f"{line[:80]!a}. Check `baud` and the protocol"
        )

    def _wake(self) -> None:
        """Opening the port restarts some boards, which are deaf until they have booted."""
        if self._protocol.ping:
            for _ in range(int(self._timeout_s / BOOT_POLL_S) + 1):
                self._send(self._protocol.ping)
                if next(self._line.lines(BOOT_POLL_S), None):
                    return
            raise self._line.silence()

    def _ask(self, command: str) -> None:
        self._line.discard()
        self._send(command)
        answer = next(self._line.lines(), None)
        if answer is None:
            raise self._line.silence()
        if answer.upper().startswith("ERR"):
            raise self._line.error(f"refused the command {command!r}: {answer[:80]!a}")

    def _send(self, command: str) -> None:
        self._line.write(command + self._protocol.terminator)
