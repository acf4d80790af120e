"""An MSR5-style radiometer on a pseudo-terminal."""

from collections.abc import Callable
from pathlib import Path

from drivers.config import Msr5Config
from drivers.instruments import Reading
from drivers.radiometer import AsciiRadiometer, with_checksum
from drivers.sim.serial_port import FakeSerialDevice


class FakeRadiometer(FakeSerialDevice):
    def __init__(self, signal: Callable[[], Reading]) -> None:
        self._signal = signal
        super().__init__()

    def answer(self, line: str) -> None:
        command, _, tag = line.partition(" ")
        if command == "ID":
            self.say(with_checksum("MSR5,simulated"))
        elif command == "READ" and tag.isdigit():
            reading = self._signal()
            assert reading.up is not None
            millivolts = ",".join(f"{value:.3f}" for value in (*reading.down, *reading.up))
            self.say(with_checksum(f"MSR5,{tag},{millivolts}"))
        elif line:
            self.say("ERROR")


class SimulatedRadiometer(AsciiRadiometer):
    """The real driver, with a fake on its port for as long as it is open."""

    simulated = True

    def __init__(self, signal: Callable[[], Reading]) -> None:
        super().__init__(Msr5Config(port=Path(), timeout_s=10))
        self._signal = signal
        self._fake: FakeRadiometer | None = None

    def open(self) -> None:
        self.close()
        self._fake = FakeRadiometer(self._signal)
        self._line.port = self._fake.port
        super().open()

    def close(self) -> None:
        super().close()
        if self._fake:
            self._fake.close()
