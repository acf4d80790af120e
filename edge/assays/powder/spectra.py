"""Spectra on a model's wavelengths, and the coarse shape that the guard and the map read."""

import numpy as np

from edge.reasons.powder import NOT_COVERED
from edge.verdict import GateError

SHAPE_BINS = 64
WIDEST_GAP = 1 / 16  # of the model's range: a wider one could hide a whole absorption band


def resample(wavelength_nm: np.ndarray, spectra: np.ndarray, onto_nm: np.ndarray) -> np.ndarray:
    """Linear interpolation along the last axis; both grids ascend."""
    if np.array_equal(wavelength_nm, onto_nm):
        return spectra
    require_cover(wavelength_nm, onto_nm)
    position = np.interp(onto_nm, wavelength_nm, np.arange(len(wavelength_nm)))
    below = np.minimum(position.astype(int), len(wavelength_nm) - 2)
    share = (position - below).astype(spectra.dtype)
    return spectra[..., below] * (1 - share) + spectra[..., below + 1] * share


def require_cover(wavelength_nm: np.ndarray, needed_nm: np.ndarray) -> None:
    needed = f"it needs {needed_nm[0]:g}-{needed_nm[-1]:g} nm"
    if len(wavelength_nm) < 2:
        raise GateError(NOT_COVERED, f"{needed}, and no wavelengths were found")
    steps = np.diff(needed_nm)
    if (
        wavelength_nm[0] > needed_nm[0] + steps[0] / 2
        or wavelength_nm[-1] < needed_nm[-1] - steps[-1] / 2
    ):
        found = f"{wavelength_nm[0]:g}-{wavelength_nm[-1]:g} nm"
        raise GateError(NOT_COVERED, f"{needed}, found {found}")
    # A gap that the model's own wavelengths share holds none of them, and so is allowed.
    skipped = np.diff(np.searchsorted(needed_nm, wavelength_nm))
    gaps = np.where(skipped > 2, np.diff(wavelength_nm), 0)
    if gaps.max() > WIDEST_GAP * np.ptp(needed_nm):
        start, end = wavelength_nm[gaps.argmax() :][:2]
        raise GateError(NOT_COVERED, f"{needed}, found nothing between {start:g} and {end:g} nm")


def binned(spectra: np.ndarray, bins: int = SHAPE_BINS) -> np.ndarray:
    """Means of neighbouring bands, which keep the chemistry and shed most of the noise."""
    bands = spectra.shape[-1]
    edges = np.linspace(0, bands, min(bins, bands) + 1).round().astype(int)
    return np.add.reduceat(spectra, edges[:-1], axis=-1, dtype=np.float64) / np.diff(edges)


def snv(spectra: np.ndarray) -> np.ndarray:
    """Standard normal variate: takes out the offset and gain that packing and grain size add."""
    centred = spectra - spectra.mean(axis=-1, keepdims=True)
    return centred / np.sqrt(np.mean(centred**2, axis=-1, keepdims=True) + 1e-20)


def shape_of(spectra: np.ndarray) -> np.ndarray:
    return snv(binned(spectra))
