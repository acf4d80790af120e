"""ENVI files to patch grids."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from drivers.envi import BRIGHTEST_REFLECTANCE, Cube, open_cube, sibling_references
from drivers.errors import ConfigError
from drivers.instruments import ScanSettings
from edge.measure.correction import Correction, plan_correction
from edge.measure.grid import PatchGrid
from edge.measure.reduce import reduce_blocks
from edge.measure.references import LineStats, ScanReference, check_settings, make_scan_reference
from edge.reasons.measure import NO_REFERENCES
from edge.verdict import GateError

_DARKEST_REFLECTANCE = -0.5


def reduce_cube(
    path: Path, white: Path | None = None, dark: Path | None = None, tile_reflectance: float = 1.0
) -> PatchGrid:
    """Raises `GateError` for raw counts without references, or with unfit ones."""
    cube = open_cube(path)
    return reduce_blocks(
        cube.blocks(), _correction(cube, white, dark, tile_reflectance), cube.lines
    )


def mean_reflectance(
    path: Path, white: Path | None = None, dark: Path | None = None
) -> list[float | None]:
    """One value for each of the cube's bands: None where there is no valid measurement."""
    cube = open_cube(path)
    correction = _correction(cube, white, dark, 1.0)
    grid = reduce_blocks(cube.blocks(), correction, cube.lines)
    means: list[float | None] = [None] * cube.bands
    if grid.valid.any():
        means[correction.bands.start : correction.bands.stop] = grid.mean_spectrum().tolist()
    return means


def read_reference(cube: Cube, white: Path, dark: Path, tile_reflectance: float) -> ScanReference:
    white_cube, dark_cube = open_cube(white), open_cube(dark)
    for reference in (white_cube, dark_cube):
        check_settings(*_as_both_state(reference.settings, cube.settings))
    white_stats = LineStats.of(white_cube.blocks())
    stated = [each for each in (cube, white_cube) if each.header.states_full_scale]
    full_scale = stated[0].settings.full_scale if stated else _sensor_full_scale(cube, white_stats)
    settings = replace(cube.settings, full_scale=full_scale)
    dark_stats = LineStats.of(dark_cube.blocks())
    return make_scan_reference(dark_stats, white_stats, settings, tile_reflectance)


def _correction(
    cube: Cube, white: Path | None, dark: Path | None, tile_reflectance: float
) -> Correction:
    if (white is None) != (dark is None):
        raise ConfigError("give both a white and a dark reference, or neither")
    if white and dark:
        return read_reference(cube, white, dark, tile_reflectance).correction
    if cube.is_reflectance:
        return _scaling(cube)
    if siblings := sibling_references(cube.header_path):
        return read_reference(cube, *siblings, tile_reflectance).correction
    raise GateError(
        NO_REFERENCES,
        f"give --white and --dark, or put WHITEREF_{cube.header_path.name} and "
        f"DARKREF_{cube.header_path.name} with their data beside it",
    )


def _scaling(cube: Cube) -> Correction:
    """For a cube that already holds reflectance."""
    floor = _DARKEST_REFLECTANCE * cube.scale
    ceiling = min(BRIGHTEST_REFLECTANCE * cube.scale, cube.settings.full_scale)
    if cube.dtype.kind == "f":
        ceiling = BRIGHTEST_REFLECTANCE * cube.scale
    if (no_data := cube.header.ignore_value) is not None:
        floor = max(floor, no_data) if no_data <= 0 else floor
        ceiling = min(ceiling, no_data) if no_data >= cube.scale else ceiling
    zeros = np.zeros((cube.bands, cube.samples))
    settings = replace(cube.settings, full_scale=ceiling)
    plan = plan_correction(settings, zeros, zeros + 1 / cube.scale, zeros > 0, range(cube.bands))
    return replace(plan, floor=floor)


def _as_both_state(one: ScanSettings, other: ScanSettings) -> tuple[ScanSettings, ScanSettings]:
    """Without what either header leaves out, and without the number type."""
    unstated = {name for each in (one, other) for name, value in vars(each).items() if not value}
    blanks = dict.fromkeys(unstated) | {"full_scale": math.inf}
    return ScanSettings(**vars(one) | blanks), ScanSettings(**vars(other) | blanks)


def _sensor_full_scale(cube: Cube, white: LineStats) -> float:
    """Few headers state the bit depth, and a 12-bit sensor clips far below its file's 65535.

    The fewest usual bits that hold the white are the cautious guess: at worst, a pixel brighter
    than the white is called saturated.
    """
    peak = float(np.nan_to_num(white.peak, posinf=0).max())
    if cube.dtype.kind == "f" and peak < 255:
        return math.inf  # radiance or the like, not counts
    depths = (10, 12, 14, 16) if peak == 1023 else (12, 14, 16)
    return min([cube.settings.full_scale, *(2**n - 1.0 for n in depths if 2**n > peak)])
