"""The hot loops of the scan reduction."""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def add_lines(
    lines: np.ndarray,
    first_band: int,
    floor: np.float32,
    ceiling: np.float32,
    bridges: np.ndarray,
    usable: np.ndarray,
    sums: np.ndarray,
    valid: np.ndarray,
    saturated: np.ndarray,
) -> None:
    """Adds every pixel whose good elements are all in range to `sums`, and counts per column.

    Nearly all are, so everything is added in one pass and the exceptions are taken out again.
    """
    bands, samples = sums.shape
    strays = np.zeros((len(lines), samples), np.int32)
    for band in range(bands):
        total = sums[band]
        for line in range(len(lines)):
            values, stray = lines[line, first_band + band], strays[line]
            for sample in range(samples):
                value = np.float32(values[sample])
                in_range = (value > floor) & (value < ceiling)
                total[sample] += value if in_range else np.float32(0)
                stray[sample] += not in_range
    for line in range(len(lines)):
        plane, stray = lines[line, first_band : first_band + bands], strays[line]
        for index in range(len(bridges)):
            band, sample = bridges[index, 0], bridges[index, 1]
            stray[sample] -= not floor < np.float32(plane[band, sample]) < ceiling
        stray *= usable
        valid += usable & (stray == 0)
        if stray.any():
            saturated += _take_out(plane, stray, floor, ceiling, sums)


@njit(cache=True, nogil=True)
def _take_out(
    plane: np.ndarray, stray: np.ndarray, floor: np.float32, ceiling: np.float32, sums: np.ndarray
) -> np.ndarray:
    """Says which of the pixels taken out were saturated rather than missing."""
    clipped = np.zeros(len(stray), np.bool_)
    for band in range(len(sums)):
        total, values = sums[band], plane[band]
        for sample in range(len(stray)):
            value, unwanted = np.float32(values[sample]), stray[sample] > 0
            added = unwanted & (value > floor) & (value < ceiling)
            total[sample] -= value if added else np.float32(0)
            clipped[sample] |= unwanted & (value >= ceiling)
    return clipped


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def correct_row(
    sums: np.ndarray,
    valid: np.ndarray,
    dark: np.ndarray,
    gain: np.ndarray,
    bridges: np.ndarray,
    edges: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Writes each patch's summed reflectance to `totals`, and clears `sums`.

    Correction is linear, so it is applied once to the sum of a row's lines.
    """
    bands, samples = sums.shape
    counts = valid.astype(np.float32)
    corrected = np.empty(samples, np.float32)
    patch_of = np.searchsorted(edges, np.arange(samples), side="right") - 1
    totals[:] = 0
    for index in range(len(bridges)):
        band, sample, below, above = bridges[index]
        low = (sums[below, sample] - counts[sample] * dark[below, sample]) * gain[below, sample]
        high = (sums[above, sample] - counts[sample] * dark[above, sample]) * gain[above, sample]
        totals[patch_of[sample], band] += low + (high - low) * (band - below) / max(
            above - below, 1
        )
    for band in range(bands):
        total, offset, scale = sums[band], dark[band], gain[band]
        for sample in range(samples):
            corrected[sample] = (total[sample] - counts[sample] * offset[sample]) * scale[sample]
            total[sample] = 0
        for patch in range(len(totals)):
            patch_sum = np.float32(0)
            for sample in range(np.uint32(edges[patch]), np.uint32(edges[patch + 1])):
                patch_sum += corrected[sample]
            totals[patch, band] += patch_sum
