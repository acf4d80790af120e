"""What a model may do to a spectrum first: a pointwise view of it, then a linear filter."""

from dataclasses import dataclass

import numpy as np

from edge.assays.powder.quantity import BRIGHTEST
from edge.assays.powder.spectra import binned, snv

MOST_FEATURES = 256
DARKEST = 1e-3  # keeps the logarithm finite on a dead band


@dataclass(frozen=True)
class View:
    log: bool
    snv: bool

    def apply(self, spectra: np.ndarray) -> np.ndarray:
        values = spectra.astype(np.float64)
        if self.log:
            values = np.log(np.maximum(values, DARKEST))
        return snv(values) if self.snv else values


@dataclass(frozen=True)
class Preprocessing:
    view: View
    derivative: int = 0
    window: float = 0.0  # as a share of the bands; 0 only bins them

    def filter(self, wavelength_nm: np.ndarray) -> np.ndarray:
        """The matrix that a viewed spectrum is multiplied by."""
        bands = len(wavelength_nm)
        if not self.window:
            return binned(np.eye(bands, dtype=np.uint8), MOST_FEATURES)
        centres = np.linspace(0, bands - 1, min(bands, MOST_FEATURES)).round().astype(int)
        return savitzky_golay(wavelength_nm, round(self.window * bands), self.derivative, centres)

    def apply(self, wavelength_nm: np.ndarray, spectra: np.ndarray) -> np.ndarray:
        return self.view.apply(spectra) @ self.filter(wavelength_nm)

    def __str__(self) -> str:
        steps = ["log"] * self.view.log + ["SNV"] * self.view.snv
        if self.window:
            name = ("smoothed", "1st derivative", "2nd derivative")[self.derivative]
            steps.append(f"{name} over {self.window:.0%}")
        return ", ".join(steps) or "raw"


def candidates(spectra: np.ndarray) -> list[Preprocessing]:
    """Windows are shares of the bands, so nothing here depends on an instrument."""
    may_be_reflectance = spectra.min() > DARKEST and np.median(spectra) < BRIGHTEST
    logs = (False, True) if may_be_reflectance else (False,)
    filters = [(0, 0.0), (1, 0.03), (1, 0.1), (2, 0.05), (2, 0.12)]
    return [
        Preprocessing(View(log, scaled), derivative, window)
        for log in logs
        for scaled in (False, True)
        for derivative, window in filters
    ]


def savitzky_golay(
    wavelength_nm: np.ndarray, window: int, derivative: int, centres: np.ndarray
) -> np.ndarray:
    """Local quadratic fits, per nm, as bands x centres. Unlike SciPy's, it allows uneven steps."""
    bands = len(wavelength_nm)
    window = min(max(window | 1, 5), bands)
    neighbours = np.clip(centres - window // 2, 0, bands - window)[:, None] + np.arange(window)
    powers = (wavelength_nm[neighbours] - wavelength_nm[centres, None])[..., None] ** np.arange(3)
    weights = np.linalg.solve(powers.swapaxes(1, 2) @ powers, powers.swapaxes(1, 2))[:, derivative]
    matrix = np.zeros((bands, len(centres)))
    matrix[neighbours, np.arange(len(centres))[:, None]] = weights * max(derivative, 1)
    return matrix
