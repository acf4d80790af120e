"""Other makes of radiometer on pseudo-terminals, set up as the manual describes them."""

import re
from pathlib import Path

import yaml

from drivers.config import AsciiRadiometerConfig
from drivers.sim.serial_port import FakeSerialDevice

MANUAL = Path(__file__).parents[2] / "docs/instruments.md"
TRIAD_ORDER_NM = (610, 680, 730, 760, 810, 860, 560, 585, 645, 705, 900, 940)
TRIAD_ORDER_NM += (410, 435, 460, 485, 510, 535)


def manual_examples():
    blocks = re.findall(r"```yaml\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    return [yaml.safe_load(block) for block in blocks]


def as_in_manual(make, port, **changes):
    sections = (example.get("radiometer", {}) for example in manual_examples())
    (section,) = (section for section in sections if make in section.get("port", ""))
    return AsciiRadiometerConfig(**{**section, "port": port, **changes})


class FakeTriad(FakeSerialDevice):
    """An AS7265x whose channels each read a tenth of their wavelength."""

    def __init__(self):
        self.heard = []
        super().__init__()

    def answer(self, line):
        self.heard.append(line)
        if line == "ATCDATA":
            self.send(", ".join(f"{nm / 10:.4f}" for nm in TRIAD_ORDER_NM) + " OK\n")
        else:
            self.send("OK\n" if re.fullmatch(r"AT(INTTIME=\d+|GAIN=[0-3])?", line) else "ERROR\n")


class FakeCropCircle(FakeSerialDevice):
    """An ACS-430. Each line comes in two parts, so that a reader may start within one."""

    tick_s = 0.002

    def __init__(self):
        self.red = 0.05
        self.lines_sent = 0
        self._rest = ""
        super().__init__()

    def tick(self):
        if self._rest:
            self.send(self._rest)
            self._rest = ""
            self.lines_sent += 1
        else:
            self.send("0.3")
            self._rest = f"10, 0.800, 0.210, 0.450, {self.red:.3f}\r\n"
