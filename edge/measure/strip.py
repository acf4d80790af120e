"""The white strip beside the tray, which shows in every scan whether the light has changed."""

import numpy as np

from drivers.errors import ConfigError
from edge.measure.checks import level_and_shape, require
from edge.measure.grid import PatchGrid
from edge.reasons.measure import STRIP_DRIFT

_MAX_LEVEL = 0.04
_MAX_SHAPE = 0.01
_SMOOTHED_BANDS = 32


def check_strip(grid: PatchGrid, columns: tuple[int, int], tile_reflectance: float) -> PatchGrid:
    """`columns` are the strip's first sample and the one after its last.

    Returns the wider side of the grid. The strip was in view when the white was taken, so under
    the same light it reads as the tile.
    """
    edges, (start, stop) = grid.column_edges, columns
    inside = np.flatnonzero((edges[:-1] >= start) & (edges[1:] <= stop))
    if not 0 < len(inside) < len(edges) // 2:
        raise ConfigError(
            f"the white strip at columns {start} to {stop} must cover a whole patch of "
            f"{np.diff(edges).max()} columns, and under half of the scan's {edges[-1]}"
        )
    strip = grid.columns(inside[0], inside[-1] + 1)
    seen = strip.valid.sum() / strip.pixels.sum()
    require(seen >= 0.4, STRIP_DRIFT, f"{1 - seen:.0%} of the white strip is saturated or masked")
    ratio = strip.mean_spectrum() / tile_reflectance
    groups = np.array_split(ratio, min(len(ratio), _SMOOTHED_BANDS))
    level, shape = level_and_shape(np.array([group.mean() for group in groups]))
    require(
        abs(level) <= _MAX_LEVEL and shape <= _MAX_SHAPE,
        STRIP_DRIFT,
        f"the white strip's level changed by {level:+.1%} (limit {_MAX_LEVEL:.0%}) and its "
        f"spectrum by {shape:.1%} (limit {_MAX_SHAPE:.0%}). Check lamp and lid, then calibrate.",
    )
    if start > edges[-1] - stop:
        return grid.columns(0, int((edges[1:] <= start).sum()))
    return grid.columns(int((edges[:-1] < stop).sum()), len(edges) - 1)
