"""`edge-cli quantify`."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from drivers.errors import ConfigError
from drivers.files.envi_files import is_cube
from edge.assays.powder.assay import PowderAssay
from edge.assays.powder.reading.files import judge_file
from edge.assays.powder.reading.options import FileOptions
from edge.assays.runner import Judged
from edge.cli.file_options import with_file_options
from edge.cli.options import JsonOption
from edge.cli.output import print_results
from edge.inference.model import load_model
from edge.result import Result


@with_file_options
def quantify(
    files: Annotated[
        list[str], typer.Argument(help="ENVI captures, or files or folders of spectra.")
    ],
    model: Annotated[Path, typer.Option(help="A powder bundle.")],
    white: Annotated[Path | None, typer.Option(help="The white reference of raw counts.")] = None,
    dark: Annotated[Path | None, typer.Option(help="The dark reference of raw counts.")] = None,
    limit: Annotated[float | None, typer.Option(help="The most adulterant allowed, in %.")] = None,
    map_path: Annotated[
        Path | None, typer.Option("--map", help="Save the map of one capture as this PNG.")
    ] = None,
    backend: Annotated[str, typer.Option(help="cpu, cuda or tensorrt.")] = "cpu",
    as_json: JsonOption = False,
    *,
    options: FileOptions,
) -> None:
    """Estimate adulteration from ENVI captures, or from each spectrum of a file or folder."""
    options = replace(options, white=white, dark=dark)
    if map_path and not (len(files) == 1 and is_cube(Path(files[0]))):
        raise ConfigError("--map needs exactly one ENVI capture.")
    if map_path and map_path.suffix.lower() != ".png":
        raise ConfigError(f"--map names a .png file, not {map_path}.")
    with closing(load_model(model, backend)) as loaded:
        assay = PowderAssay(loaded)
        assay.check_limit(limit)
        judged = (each for file in files for each in judge_file(assay, file, limit, options))
        print_results(_saving_map(judged, map_path), as_json)


def _saving_map(judged: Iterable[Judged], path: Path | None) -> Iterator[Result]:
    for each in judged:
        yield each.result
        if path and "map.png" in each.finding.evidence:
            path.write_bytes(each.finding.evidence["map.png"])
        elif path:
            typer.echo(f"{path} was not written: an invalid scan has no map.", err=True)
