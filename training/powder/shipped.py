"""Rebuilds the demo's powder model from the simulated bench."""

from pathlib import Path

import numpy as np

from export.pipeline import export_bundle
from training.powder.fitting import train
from training.powder.simulation import samples_of, scanned_lot

WAVELENGTH_NM = np.linspace(950, 1650, 113)
LEVELS_PCT = (0, 0, 2, 5, 5, 8, 12, 20, 30, 40, 60, 80, 100)
LOTS = range(9000, 9060)  # apart from those that the demo shows
# One model serves benches of any size, so each lot is scanned on another.
BANDS = (64, 96, 128, 256, 512)


def build(folder: Path) -> None:
    scans = (scan for lot in LOTS for scan in scanned_lot(lot, LEVELS_PCT, BANDS[lot % len(BANDS)]))
    trained = train(samples_of(scans, WAVELENGTH_NM), "pls", {"data": "the simulated bench"})
    export_bundle(trained, folder / "demo-powder", shipped=True)
