"""What the station is doing now, for displays and the watchdog."""

import time
from dataclasses import dataclass, field

from edge.station.declaration import Declaration


@dataclass
class Activity:
    """One command in hand. An idle station has none."""

    name: str  # screening, calibrating, collecting or loading
    declaration: Declaration | None = None
    progress: float = 0.0  # of the scan, 0 to 1
    advanced: float = field(default_factory=time.monotonic)

    def advance(self, progress: float) -> None:
        self.progress, self.advanced = progress, time.monotonic()
