"""Gathers the options with which the powder commands read their files."""

from pathlib import Path

from drivers.files.hints import Hints
from edge.assays.powder.reading.options import FileOptions
from edge.cli.output import note
from edge.cli.spectra_options import strip_columns


def file_options(
    hints: Hints,
    strip: str | None,
    tile_reflectance: float,
    white: Path | None = None,
    dark: Path | None = None,
) -> FileOptions:
    return FileOptions(hints, white, dark, tile_reflectance, strip_columns(strip), note)
