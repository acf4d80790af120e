"""The hands that a simulated station lacks: they lay trays on the bench and take them away."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

from drivers.errors import ConfigError
from drivers.sim import trays
from drivers.sim.bench import Bench
from drivers.sim.trays import EmptyTray, HerbTray, LeafTray, PowderTray, Tray
from edge.station.methods import ProductMethod

TRAY_KINDS = ("genuine", "substituted", "mixed", "borderline", "unknown", "empty")


class SimulatedOperator:
    def __init__(self, bench: Bench | None, seed: str) -> None:
        self._bench = bench
        self._chance = random.Random(seed)
        self._cleared = bench.tray if bench else None

    @contextmanager
    def presenting(self, tray: Tray | None) -> Iterator[None]:
        """A tray that other hands have put on the bench is used as it lies."""
        if self._bench is None:
            yield
            return
        if tray is not None and self._bench.tray is self._cleared:
            self._bench.place(tray)
        try:
            yield
        finally:
            self._cleared = EmptyTray()
            self._bench.place(self._cleared)

    def pick(self, declared: str | None, method: ProductMethod, kind: str | None) -> Tray | None:
        """A new tray of the declared product, or of something like it."""
        if self._bench is None:
            if kind:
                raise ConfigError("Only a simulated bench can choose its tray.")
            return None
        if (kind := kind or "genuine") not in TRAY_KINDS:
            raise ConfigError(f"Expected a tray among {', '.join(TRAY_KINDS)}; found {kind!r}.")
        if kind == "empty":
            return EmptyTray()
        seed, lot = self._chance.randrange(2**31), self._chance.randrange(2**31)
        if method.powder:
            return _powder(kind, method.limit_pct or 5.0, seed, lot)
        if method.leaf or declared in trays.LEAVES:
            species, other = self._pair(declared, kind, trays.LEAVES, trays.UNKNOWN_LEAVES)
            reads_as = other if kind in ("mixed", "borderline") else None
            return LeafTray(species, seed, lot, reads_as=reads_as)
        herb, other = self._pair(declared, kind, trays.HERBS, trays.UNKNOWN_HERBS)
        share = {"mixed": 0.25, "borderline": 0.1}.get(kind, 0.0)
        return HerbTray(herb, seed, lot, foreign=other if share else None, foreign_share=share)

    def _pair(
        self, declared: str | None, kind: str, known: tuple[str, ...], unknown: tuple[str, ...]
    ) -> tuple[str, str]:
        """What fills the tray, and something else."""
        main = declared if declared and declared in known + unknown else self._chance.choice(known)
        other = self._chance.choice([name for name in known if name != main])
        if kind == "unknown":
            return self._chance.choice([name for name in unknown if name != main]), other
        return (other, main) if kind == "substituted" else (main, other)


def _powder(kind: str, limit_pct: float, seed: int, lot: int) -> PowderTray:
    if kind == "unknown":
        return PowderTray(30, seed, lot, adulterant=trays.UNKNOWN_ADULTERANTS[0])
    if kind == "mixed":
        return PowderTray(0, seed, lot, pocket_share=0.03, pocket_pct=60)
    level = {"genuine": 0.0, "borderline": limit_pct * 1.1, "substituted": limit_pct + 30}[kind]
    return PowderTray(min(level, 100), seed, lot)
