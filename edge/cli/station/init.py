"""`edge-cli init`: a commented station file to start from."""

import shlex
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from drivers.errors import ConfigError


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where station.yaml goes.")],
    simulated: Annotated[
        bool, typer.Option("--simulated", help="A simulated bench, which runs as it is.")
    ] = False,
    replay: Annotated[
        bool, typer.Option("--replay", help="Recorded photos and scans in place of instruments.")
    ] = False,
) -> None:
    """Write DIR/station.yaml: for a Jetson with real instruments, unless told otherwise."""
    if simulated and replay:
        raise ConfigError("Choose either --simulated or --replay.")
    path = write_station_file(
        folder, "simulated" if simulated else "replay" if replay else "jetson"
    )
    print(f"Wrote {path}. " + ("Next:" if simulated else "Edit it, then:"))
    for command in ("doctor", "calibrate", "run"):
        print(f"  edge-cli {command} --config {shlex.quote(str(path))}")


def write_station_file(folder: Path, template: str) -> Path:
    path = folder / "station.yaml"
    if path.exists():
        raise ConfigError(f"{path} exists, and is left as it is.")
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes(files("configs").joinpath(f"{template}.yaml").read_bytes())
    return path
