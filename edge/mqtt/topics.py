"""`<prefix>/<station>/<kind>`."""

from dataclasses import dataclass

REAL_PREFIX = "herbscreen"
SIMULATED_PREFIX = "herbscreen-sim"
ONLINE = b"online"
OFFLINE = b"offline"


def prefix_for(simulated: bool) -> str:
    return SIMULATED_PREFIX if simulated else REAL_PREFIX


@dataclass(frozen=True)
class Topics:
    prefix: str
    station: str

    def of(self, kind: str) -> str:
        return f"{self.prefix}/{self.station}/{kind}"
