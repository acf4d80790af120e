"""What the instruments saw of one tray, and its form as evidence."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from drivers.photos import read_photo
from edge.measure.grid import PatchGrid
from edge.verdict import GateError

PHOTO = "photo.jpg"
MEASUREMENTS = "capture.npz"
GRID_PREFIX = "grid_"


@dataclass
class Capture:
    rgb: np.ndarray | None = None
    jpeg: bytes | None = None
    jpeg_is_exact: bool = False  # decoding `jpeg` gives `rgb`
    grid: PatchGrid | None = None
    reading: tuple[np.ndarray, np.ndarray] | None = None  # wavelengths in nm, reflectance
    source: str | None = None
    references: list[str] = field(default_factory=list)
    refusals: dict[str, GateError] = field(default_factory=dict)  # by kind of instrument

    def evidence(self) -> dict[str, bytes]:
        """Exactly what the assays were given."""
        arrays = {}
        if self.rgb is not None and not self.jpeg_is_exact:
            arrays["rgb"] = self.rgb
        if self.reading is not None:
            arrays["reading"] = np.array(self.reading)
        if self.grid is not None:
            arrays |= {GRID_PREFIX + name: part for name, part in self.grid.to_arrays().items()}
        files = {PHOTO: self.jpeg} if self.jpeg else {}
        if arrays:
            packed = io.BytesIO()
            np.savez(packed, **arrays)  # type: ignore[arg-type]
            files[MEASUREMENTS] = packed.getvalue()
        return files

    @classmethod
    def from_evidence(cls, files: Mapping[str, Path]) -> "Capture":
        capture, arrays = cls(), {}
        if MEASUREMENTS in files:
            with np.load(files[MEASUREMENTS]) as packed:
                arrays = dict(packed)
        if PHOTO in files:
            capture.rgb = arrays["rgb"] if "rgb" in arrays else read_photo(files[PHOTO])
        if "reading" in arrays:
            capture.reading = arrays["reading"][0], arrays["reading"][1]
        grid = {
            name.removeprefix(GRID_PREFIX): part
            for name, part in arrays.items()
            if name.startswith(GRID_PREFIX)
        }
        capture.grid = PatchGrid.from_arrays(grid) if grid else None
        return capture

    def has(self, kind: str) -> bool:
        return {"camera": self.rgb, "scanner": self.grid, "radiometer": self.reading}[
            kind
        ] is not None
