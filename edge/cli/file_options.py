"""The options with which the powder commands read their files."""

from collections.abc import Callable
from functools import wraps
from inspect import Signature, signature
from typing import Any

from drivers.files.hints import Hints
from edge.assays.powder.reading.options import FileOptions
from edge.cli.output import note
from edge.cli.spectra_options import (
    AxisOption,
    LabelsOption,
    LayoutOption,
    SeriesOption,
    StripOption,
    TileOption,
    UnitOption,
    strip_columns,
)


def with_file_options(command: Callable[..., None]) -> Callable[..., None]:
    """Shows typer the parameters of `_gathered` in place of the command's `options`."""
    shared = signature(_gathered).parameters
    own = [each for each in signature(command).parameters.values() if each.name != "options"]

    @wraps(command)
    def run(*arguments: Any, **named: Any) -> None:
        given = {name: named.pop(name) for name in shared if name in named}
        command(*arguments, **named, options=_gathered(**given))

    run.__signature__ = Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    return run


def _gathered(
    layout: LayoutOption = None,
    unit: UnitOption = None,
    axis: AxisOption = None,
    series: SeriesOption = None,
    labels: LabelsOption = None,
    strip: StripOption = None,
    tile_reflectance: TileOption = 1.0,
) -> FileOptions:
    hints = Hints(layout, unit, axis, series, labels)
    return FileOptions(hints, None, None, tile_reflectance, strip_columns(strip), note)
