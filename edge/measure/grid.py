"""A scan reduced to a bounded grid of patch-mean spectra."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

import numpy as np


@dataclass(frozen=True)
class PatchGrid:
    """Bands at either end in which the white had no light are left out."""

    wavelength_nm: np.ndarray  # empty when the source states none
    spectra: np.ndarray  # rows x cols x bands: mean reflectance of the valid pixels, or 0
    valid: np.ndarray  # rows x cols, like the next two
    saturated: np.ndarray
    pixels: np.ndarray  # also those of lost lines and dead columns
    column_edges: np.ndarray  # cols + 1, in the scan's samples

    def mean_spectrum(self) -> np.ndarray:
        """Of every valid pixel; zeros when there is none."""
        weights = self.valid / max(self.valid.sum(), 1)
        return np.einsum("rc,rcb->b", weights, self.spectra)

    def columns(self, start: int, stop: int) -> "PatchGrid":
        return replace(
            self,
            spectra=self.spectra[:, start:stop],
            valid=self.valid[:, start:stop],
            saturated=self.saturated[:, start:stop],
            pixels=self.pixels[:, start:stop],
            column_edges=self.column_edges[start : stop + 1],
        )

    def above(self, rest: "PatchGrid") -> "PatchGrid":
        stacked = ("spectra", "valid", "saturated", "pixels")
        return replace(
            self, **{name: np.concatenate([vars(self)[name], vars(rest)[name]]) for name in stacked}
        )

    def to_arrays(self) -> dict[str, np.ndarray]:
        return dict(vars(self))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "PatchGrid":
        return cls(*(arrays[field.name] for field in fields(cls)))
