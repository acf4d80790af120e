"""One tray, seen by every simulated instrument."""

from drivers.instruments import Reading
from drivers.sim.camera import SimulatedCamera
from drivers.sim.config import BenchConfig
from drivers.sim.instrument import Rig
from drivers.sim.radiometer import RadiometerHead
from drivers.sim.scanner import SimulatedScanner
from drivers.sim.trays import Tray


class Bench(Rig):
    """The same configuration and the same calls give the same captures."""

    def __init__(self, config: BenchConfig) -> None:
        super().__init__(config)
        self._camera = SimulatedCamera(self)
        self._scanner = SimulatedScanner(self)
        self._radiometer = RadiometerHead(self)

    def place(self, tray: Tray) -> None:
        self.tray = tray

    def camera(self) -> SimulatedCamera:
        return self._camera

    def scanner(self) -> SimulatedScanner:
        return self._scanner

    def radiometer_signal(self) -> Reading:
        """Raises `InstrumentError` while the radiometer is unplugged."""
        return self._radiometer.read()
