"""Reduces a scan to patch-mean spectra as its lines arrive, in memory that does not grow."""

from collections.abc import Iterable

import numpy as np

from drivers.errors import IncompleteScanError
from edge.measure.checks import require_same
from edge.measure.correction import Correction
from edge.measure.grid import PatchGrid
from edge.measure.references import ScanReference

__all__ = ["GRID_SIDE", "PatchGrid", "reduce_blocks", "reduce_scan"]

GRID_SIDE = 32
_MIN_ARRIVED = 0.8  # drivers have tighter limits of their own; this catches one that ends early
_LINES_AT_ONCE = 4  # more streams than this outrun the processor's prefetcher


def reduce_scan(blocks: Iterable[np.ndarray], reference: ScanReference, lines: int) -> PatchGrid:
    """`blocks` hold raw counts as lines x bands x samples; `lines` is how many were asked for."""
    return reduce_blocks(blocks, reference.correction, lines)


def reduce_blocks(blocks: Iterable[np.ndarray], correction: Correction, lines: int) -> PatchGrid:
    reducer = _Reducer(correction, lines)
    for block in blocks:
        reducer.add(block)
    return reducer.finish()


def _edges(count: int) -> np.ndarray:
    patches = min(count, GRID_SIDE)
    return np.arange(patches + 1) * count // patches


class _Reducer:
    def __init__(self, correction: Correction, lines: int) -> None:
        from edge.measure import reduce_kernels  # numba is slow to import

        self._kernels = reduce_kernels
        self._correction = correction
        self._row_edges, self._edges = _edges(lines), _edges(correction.settings.samples)
        self._lines, self._arrived, self._row = lines, 0, 0
        rows, samples = len(self._row_edges) - 1, correction.settings.samples
        self._sums = np.zeros_like(correction.dark)
        self._totals = np.zeros((rows, len(self._edges) - 1, len(correction.bands)), np.float32)
        self._valid, self._saturated = np.zeros((2, rows, samples), np.int64)

    def add(self, block: np.ndarray) -> None:
        correction, settings = self._correction, self._correction.settings
        require_same(
            {"bands": settings.bands, "samples": settings.samples},
            {"bands": block.shape[1], "samples": block.shape[2]},
        )
        if self._arrived + len(block) > self._lines:
            raise ValueError(f"more than the {self._lines} lines that were asked for")
        while len(block):
            row_end = self._row_edges[self._row + 1]
            count = min(len(block), row_end - self._arrived, _LINES_AT_ONCE)
            self._kernels.add_lines(
                np.ascontiguousarray(block[:count]),
                correction.bands.start,
                np.float32(correction.floor),
                np.float32(settings.full_scale),
                correction.bridges,
                correction.usable,
                self._sums,
                self._valid[self._row],
                self._saturated[self._row],
            )
            block, self._arrived = block[count:], self._arrived + count
            if self._arrived == row_end:
                self._close_row()

    def finish(self) -> PatchGrid:
        if self._arrived < _MIN_ARRIVED * self._lines:
            raise IncompleteScanError(f"only {self._arrived} of {self._lines} lines arrived")
        if self._arrived < self._lines:
            self._close_row()
        valid, saturated = (
            np.add.reduceat(counts, self._edges[:-1], axis=1)
            for counts in (self._valid, self._saturated)
        )
        self._totals *= ((valid > 0) / valid.clip(1)).astype(np.float32)[..., None]
        bands = self._correction.bands
        return PatchGrid(
            np.array(self._correction.settings.wavelength_nm or ())[bands.start : bands.stop],
            self._totals,
            valid,
            saturated,
            np.outer(np.diff(self._row_edges), np.diff(self._edges)),
            self._edges,
        )

    def _close_row(self) -> None:
        correction = self._correction
        self._kernels.correct_row(
            self._sums,
            self._valid[self._row],
            correction.dark,
            correction.gain,
            correction.bridges,
            self._edges,
            self._totals[self._row],
        )
        self._row += 1
