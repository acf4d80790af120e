"""Leaves on the simulated bench, as a calibrated station hands them to its assay."""

import csv
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from drivers.instruments import MSR5_BANDS_NM
from drivers.sim.bench import Bench
from drivers.sim.config import BenchConfig
from drivers.sim.trays import TILE_REFLECTANCE, Dark, LeafTray, Tray, WhiteTile
from edge.assays.leaf.assay import Spectrum
from edge.assays.origin import SIMULATED
from edge.measure.radiometry import make_radiometer_reference
from training.herb.simulation import SimulatedCameras

CALIBRATION_READINGS = 8


class SimulatedLeaves:
    def __init__(self, seed: int = 100) -> None:
        self._cameras = SimulatedCameras(seed)
        self._bench = Bench(BenchConfig(seed=seed))
        references = []
        for tray in (Dark(), WhiteTile()):
            self._bench.place(tray)
            references.append(
                [self._bench.radiometer_signal() for _ in range(CALIBRATION_READINGS)]
            )
        self._reference = make_radiometer_reference(references[0], references[1], TILE_REFLECTANCE)

    def jpeg(self, tray: LeafTray) -> bytes:
        return self._cameras.jpeg(tray, tray.seed)

    def reading(self, tray: Tray) -> Spectrum:
        self._bench.place(tray)
        return np.array(MSR5_BANDS_NM), self._reference.reflectance(self._bench.radiometer_signal())

    def collect(self, trays: Iterable[LeafTray], folder: Path) -> Path:
        """Writes a photo of each tray into its species' sub-folder, and gives their table."""
        rows = [["species", "photo", "group_id", "simulated", *map("{:g}".format, MSR5_BANDS_NM)]]
        for tray in trays:
            photo = f"{tray.species}/{tray.lot}-{tray.seed}.jpg"
            (folder / tray.species).mkdir(parents=True, exist_ok=True)
            (folder / photo).write_bytes(self.jpeg(tray))
            rows.append([tray.species, photo, str(tray.lot), "1", *self.reading(tray)[1].round(6)])
        (folder / SIMULATED).touch()
        table = folder / "readings.csv"
        with table.open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream).writerows(rows)
        return table
