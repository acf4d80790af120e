"""`edge-cli collect`: labelled trays, into folders and tables that `train` and `enroll` take."""

import sys
from pathlib import Path
from typing import Annotated, get_args

import typer

from edge.cli.options import DEFAULT_CONFIG, ConfigOption, JsonOption, UserOption
from edge.cli.output import printable
from edge.config.station import load_config
from edge.daemon.client import Client
from edge.entry import entered
from edge.inference import AssayName
from edge.station.commands.collecting import CollectTo

Grams = Annotated[float | None, typer.Option(help="A blend's mass of it, in grams.")]


def collect(
    assay: Annotated[str, typer.Argument(help=", ".join(get_args(AssayName)))],
    label: Annotated[
        str,
        typer.Argument(
            metavar="ID", help="The herb, species or powder; or _other for other goods."
        ),
    ],
    lot: Annotated[str, typer.Option(help="The source lot. Validation keeps lots apart.")],
    genuine_g: Grams = None,
    adulterant_g: Grams = None,
    count: Annotated[int, typer.Option(min=1, help="How many trays, each filled anew.")] = 1,
    out: Annotated[Path | None, typer.Option(help="Default: under the station's data.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not wait between trays.")] = False,
    config: ConfigOption = DEFAULT_CONFIG,
    as_json: JsonOption = False,
    user: UserOption = None,
) -> None:
    """Capture trays of authenticated goods, or blends of known masses, for training."""
    command = entered(
        CollectTo,
        assay=assay,
        label=label,
        lot=lot,
        genuine_g=genuine_g,
        adulterant_g=adulterant_g,
        out=out and out.absolute(),
    )
    with Client(load_config(config), user) as client:
        for number in range(1, count + 1):
            if number > 1 and not yes:
                ask = f"Load tray {number} of {count}, then press Enter"
                typer.prompt(ask, default="", show_default=False, err=True)
            collected = client.execute(command)
            saved = printable(f"Saved {collected.file or collected.table}")
            print(collected.model_dump_json() if as_json else saved, flush=True)
    print(printable(f"When there are enough: {collected.training_command}"), file=sys.stderr)
