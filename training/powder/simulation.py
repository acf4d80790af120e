"""Powder scans from the simulated bench, for the demo model and the simulated figures."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from drivers.sim.bench import Bench
from drivers.sim.config import BenchConfig
from drivers.sim.trays import TILE_REFLECTANCE, Dark, PowderTray, Tray, WhiteTile
from edge.assays.powder.region import find_powder
from edge.assays.powder.spectra import resample
from edge.measure.grid import PatchGrid
from edge.measure.reduce import reduce_scan
from edge.measure.references import LineStats, make_scan_reference
from training.powder.samples import Samples

SIDE = 64  # samples and lines: the smallest scan that the demo model serves, and the noisiest

Scans = Iterable[tuple[PowderTray, PatchGrid]]


def scanned(trays: Sequence[PowderTray], bands: int) -> Scans:
    """On a newly calibrated bench, whose sensor and noise follow from the first tray's lot."""
    bench = Bench(BenchConfig(seed=trays[0].lot, samples=SIDE, bands=bands))
    scanner = bench.scanner()
    scanner.open()

    def lines_of(tray: Tray) -> Iterator[np.ndarray]:
        bench.place(tray)
        return scanner.scan(SIDE)

    dark, white = (LineStats.of(lines_of(tray)) for tray in (Dark(), WhiteTile()))
    reference = make_scan_reference(dark, white, scanner.settings(), TILE_REFLECTANCE)
    for tray in trays:
        yield tray, reduce_scan(lines_of(tray), reference, SIDE)


def scanned_lot(lot: int, levels_pct: Sequence[float], bands: int) -> Scans:
    return scanned([PowderTray(level, seed, lot) for seed, level in enumerate(levels_pct)], bands)


def samples_of(scans: Scans, wavelength_nm: np.ndarray) -> Samples:
    """Grouped by lot."""
    rows = []
    for tray, grid in scans:
        spectra = resample(grid.wavelength_nm, grid.spectra, wavelength_nm)
        rows.append((find_powder(grid, spectra).mean_spectrum(spectra), tray.true_pct, tray.lot))
    means, truth, lots = (np.array(column) for column in zip(*rows, strict=True))
    return Samples(wavelength_nm, means.astype(np.float32), truth.astype(float), lots, True)
