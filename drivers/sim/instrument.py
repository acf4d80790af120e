"""What the simulated instruments share."""

import time
from dataclasses import dataclass, field

from drivers.sim.chance import seeded
from drivers.sim.config import BenchConfig
from drivers.sim.faults import Faults
from drivers.sim.trays import EmptyTray, Tray


@dataclass
class Rig:
    config: BenchConfig
    tray: Tray = field(default_factory=EmptyTray)
    faults: Faults = field(default_factory=Faults)


class SimulatedInstrument:
    kind: str
    simulated = True

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._rng = seeded(self.kind, rig.config.seed)

    def open(self) -> None:
        self.check()

    def close(self) -> None:
        """There is nothing to release."""

    def check(self) -> None:
        self._rig.faults.require_plugged(self.kind)

    def _wait_until(self, monotonic_s: float) -> None:
        if self._rig.config.paced:
            time.sleep(max(0.0, monotonic_s - time.monotonic()))
