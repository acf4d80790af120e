"""`edge-cli inspect`: what was read from a cube, a photo, a table or a bundle."""

import json
import math
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from drivers.errors import ConfigError, UnreadableError
from drivers.files.envi import Cube, IncompleteFileError, open_cube, own_references
from drivers.files.envi_files import header_beside, is_cube, is_library, whites_own_dark
from drivers.files.envi_gaps import Gaps
from drivers.files.hints import Hints
from drivers.files.photos import is_photo, read_photo
from drivers.files.spectra import read_spectra
from drivers.files.tables import Table, is_table
from drivers.files.vendor.formats import is_instrument_file
from edge.cli.options import JsonOption
from edge.cli.output import printable
from edge.cli.spectra_options import (
    AxisOption,
    LabelsOption,
    LayoutOption,
    SeriesOption,
    UnitOption,
)
from edge.measure.cube_references import read_reference
from edge.measure.references import ScanReference
from edge.reasons.station import UNREADABLE
from edge.verdict import GateError

LISTED_ITEMS = 8

Facts = dict[str, Any]


def inspect(
    file: Annotated[Path, typer.Argument(help="A cube, a photo, spectra, or a model folder.")],
    white: Annotated[Path | None, typer.Option(help="The cube's white reference.")] = None,
    dark: Annotated[Path | None, typer.Option(help="The cube's dark reference.")] = None,
    as_json: JsonOption = False,
    layout: LayoutOption = None,
    unit: UnitOption = None,
    axis: AxisOption = None,
    series: SeriesOption = None,
    labels: LabelsOption = None,
) -> None:
    if (white is None) != (dark is None):
        raise ConfigError("Give both --white and --dark, or neither")
    hints = Hints(layout, unit, axis, series, labels)
    try:
        facts = _facts(file, (white, dark) if white and dark else None, hints)
    except UnreadableError as error:
        if as_json:
            refusal = {"verdict": UNREADABLE.verdict, "reasons": [UNREADABLE.code]}
            print(json.dumps({"source": str(file), **refusal, "summary": str(error)}))
        raise
    if as_json:
        print(json.dumps({"source": str(file), **facts}, allow_nan=False))
        return
    for name, value in facts.items():
        if value not in (None, [], {}):
            print(printable(f"{name:<20} {_shortened(value)}"))


def _facts(file: Path, references: tuple[Path, Path] | None, hints: Hints) -> Facts:
    if references or is_cube(file):
        return _cube_facts(open_cube(file), references)
    if file.is_dir() and _is_bundle(file):
        from edge.inference.bundle import Bundle

        return {"kind": "bundle", **Bundle(file).describe()}
    if is_photo(file):
        return _photo_facts(file)
    if file.is_dir() or is_table(file) or is_instrument_file(file) or is_library(file):
        return _table_facts(read_spectra(file, hints, need_wavelengths=False))
    if header_beside(file):
        return _cube_facts(open_cube(file), None)
    with suppress(UnreadableError):  # its name tells nothing, so its content must
        return _photo_facts(file)
    return _table_facts(read_spectra(file, hints, need_wavelengths=False))


def _is_bundle(folder: Path) -> bool:
    """Also a damaged one, so that its fault is named."""
    return (folder / "manifest.json").exists() or any(folder.glob("*.onnx"))


def _photo_facts(file: Path) -> Facts:
    rgb = read_photo(file)
    mean_rgb = rgb.mean(axis=0).mean(axis=0).round(2).tolist()
    return {"kind": "photo", "width": rgb.shape[1], "height": rgb.shape[0], "mean_rgb": mean_rgb}


def _table_facts(table: Table) -> Facts:
    good = table.spectra[np.isfinite(table.spectra)]
    return {
        "kind": "table",
        "rows": len(table),
        "columns": list(table.columns),
        "bands": table.bands,
        "wavelength_nm": table.wavelength_nm.tolist() or None,
        "mean": _ratio(good.sum(), good.size),
        "quantity": table.quantity,
        "instrument": table.instrument,
        "assumed": table.notes,
        "problems": [
            f"row {row + 1}: {problem}" for row, problem in sorted(table.problems.items())
        ],
    }


def _cube_facts(cube: Cube, references: tuple[Path, Path] | None) -> Facts:
    references = references or own_references(cube)
    white, dark = (_fitting(path, cube) for path in references) if references else (None, None)
    gaps = Gaps(cube)
    total, count = _sum_over_lines(cube, gaps)
    values = total * cube.gain[:, None] + count * cube.offset[:, None]
    assumed = list(cube.header.assumed)
    if cube.header.gains or cube.header.offsets:
        assumed.append("values are those stored, with the header's gains and offsets applied")
    facts = {
        "kind": "cube",
        "lines": cube.lines,
        "samples": cube.samples,
        "bands": cube.bands,
        "interleave": cube.header.interleave,
        "data_type": cube.dtype.name,
        "wavelength_nm": list(cube.wavelength_nm) if cube.wavelength_nm else None,
        "bad_bands": (np.flatnonzero(~cube.good) + 1).tolist(),
        "exposure_us": cube.settings.exposure_us,
        "assumed": assumed,
        "is_reflectance": cube.is_reflectance,
        "mean": _ratio(values.sum(), count.sum()),
        "white": white and str(white.header_path),
        "dark": dark and str(dark.header_path),
        "references_refused": None,
        "mean_reflectance": None,
        "problems": [],
    }
    lit_bands = None
    if white and dark:
        if own_dark := whites_own_dark(white.header_path):
            assumed.append(f"the white, less {own_dark.name}, is scaled to the scan's exposure")
        facts["mean_reflectance"] = [None] * cube.bands
        tile_reflectance = cube.header.tile_reflectance or 1.0
        try:
            reference = read_reference(cube, white.data_path, dark.data_path, tile_reflectance)
            facts["mean_reflectance"] = _mean_reflectance(cube, total, count, reference)
            lit_bands = reference.correction.bands
        except (GateError, IncompleteFileError) as error:
            facts["references_refused"] = str(error)
    try:
        gaps.require_none(lit_bands)
    except IncompleteFileError as error:
        facts["problems"] = [str(error)]
        facts["mean_reflectance"] = white and [None] * cube.bands
    return facts


def _fitting(path: Path, cube: Cube) -> Cube:
    reference = open_cube(path)
    if (reference.samples, reference.bands) != (cube.samples, cube.bands):
        raise UnreadableError(
            f"The reference {path} does not fit the scan: expected {cube.samples} samples x "
            f"{cube.bands} bands, found {reference.samples} x {reference.bands}"
        )
    return reference


def _sum_over_lines(cube: Cube, gaps: Gaps) -> tuple[np.ndarray, np.ndarray]:
    """The sum and the count of the finite values, as bands x samples."""
    total = np.zeros((cube.bands, cube.samples))
    count = np.full(total.shape, cube.lines)
    for block in gaps.blocks():
        if cube.dtype.kind == "f" and not (finite := np.isfinite(block)).all():
            count -= (~finite).sum(axis=0)
            block[~finite] = 0
        total += block[0] if len(block) == 1 else block.sum(axis=0, dtype=float)
    return total, count


def _mean_reflectance(
    cube: Cube, total: np.ndarray, count: np.ndarray, reference: ScanReference
) -> list[float | None]:
    """By band, without dead pixels."""
    by_band: list[float | None] = [None] * cube.bands
    total, count, lit = total[cube.good], count[cube.good], ~reference.bad
    signal = total - count * reference.dark
    sums = np.divide(signal, reference.signal, out=np.zeros_like(total), where=lit).sum(axis=1)
    for band, summed, counted in zip(
        np.flatnonzero(cube.good), sums, (count * lit).sum(axis=1), strict=True
    ):
        by_band[band] = _ratio(summed * reference.tile_reflectance, counted)
    return by_band


def _ratio(total: float, count: int) -> float | None:
    return float(total / count) if count and math.isfinite(total) else None


def _shortened(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_shortened(item)}" for key, item in value.items()) + "}"
    if not isinstance(value, list):
        return str(value)
    items = [_shortened(item) for item in value]
    if len(items) > LISTED_ITEMS and not isinstance(value[0], str):
        items = [*items[: LISTED_ITEMS // 2], "...", f"{items[-1]} ({len(items)} values)"]
    return ", ".join(items)
