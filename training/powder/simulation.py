"""Powder scans from the simulated bench, for the demo model and the simulated figures."""

from collections.abc import Iterable

import numpy as np

from drivers.sim.bench import Bench
from drivers.sim.config import BenchConfig
from drivers.sim.trays import TILE_REFLECTANCE, Dark, PowderTray, Tray, WhiteTile
from edge.assays.powder.region import find_powder
from edge.assays.powder.spectra import resample
from edge.measure.reduce import PatchGrid, reduce_scan
from edge.measure.references import LineStats, make_scan_reference
from training.powder.samples import Samples

REFERENCE_LINES = 64


class CalibratedBench:
    def __init__(self, config: BenchConfig, lines: int) -> None:
        self.bench, self._lines = Bench(config), lines
        self._scanner = self.bench.scanner()
        self._scanner.open()
        self.calibrate()

    def calibrate(self) -> None:
        dark, white = (self._line_stats(tray) for tray in (Dark(), WhiteTile()))
        settings = self._scanner.settings()
        self._reference = make_scan_reference(dark, white, settings, TILE_REFLECTANCE)

    def scan(self, tray: Tray) -> PatchGrid:
        self.bench.place(tray)
        return reduce_scan(self._scanner.scan(self._lines), self._reference, self._lines)

    def _line_stats(self, tray: Tray) -> LineStats:
        self.bench.place(tray)
        return LineStats.of(self._scanner.scan(REFERENCE_LINES))


def samples_of(scans: Iterable[tuple[PowderTray, PatchGrid]], wavelength_nm: np.ndarray) -> Samples:
    """Grouped by lot."""
    rows = []
    for tray, grid in scans:
        spectra = resample(grid.wavelength_nm, grid.spectra, wavelength_nm)
        rows.append((find_powder(grid, spectra).mean_spectrum(spectra), tray.true_pct, tray.lot))
    means, truth, lots = (np.array(column) for column in zip(*rows, strict=True))
    return Samples(wavelength_nm, means.astype(np.float32), truth.astype(float), lots, True)
