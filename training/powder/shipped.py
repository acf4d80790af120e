"""Rebuilds the demo's powder model from the simulated bench."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from drivers.sim.config import BenchConfig
from drivers.sim.trays import PowderTray
from edge.measure.grid import PatchGrid
from export.pipeline import export_bundle
from training.powder.fitting import train
from training.powder.simulation import CalibratedBench, samples_of

WAVELENGTH_NM = np.linspace(950, 1650, 113)
LEVELS_PCT = (0, 0, 2, 5, 5, 8, 12, 20, 30, 40, 60, 80, 100)
LOTS = range(9000, 9060)  # apart from those that the demo shows
# One model serves benches of any size, so each lot is scanned on another.
BANDS = (64, 96, 128, 256, 512)
SAMPLES = LINES = 64


def build(folder: Path) -> None:
    trained = train(samples_of(_scans(), WAVELENGTH_NM), "pls", {"data": "the simulated bench"})
    export_bundle(trained, folder / "demo-powder", shipped=True)


def _scans() -> Iterator[tuple[PowderTray, PatchGrid]]:
    for lot in LOTS:
        config = BenchConfig(seed=lot, samples=SAMPLES, bands=BANDS[lot % len(BANDS)])
        bench = CalibratedBench(config, LINES)
        for seed, level in enumerate(LEVELS_PCT):
            tray = PowderTray(level, seed, lot)
            yield tray, bench.scan(tray)
