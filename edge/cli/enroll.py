"""`edge-cli enroll`."""

from pathlib import Path
from typing import Annotated

import typer

from drivers.errors import ConfigError
from edge.cli.identify import ReadingsOption
from edge.cli.output import printable
from edge.inference.bundle import Bundle


def enroll(
    herb: Annotated[str, typer.Argument(metavar="ID", help="A new id, or one to add photos to.")],
    model: Annotated[Path, typer.Option(help="The model to start from; it is left as it is.")],
    out: Annotated[Path, typer.Option(help="A new folder for the grown model.")],
    photos: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PHOTO...", help="Photos, or folders with a sub-folder per lot."),
    ] = None,
    readings: ReadingsOption = None,
) -> None:
    """Add a herb from about 10 photos, refit every threshold, and say what changed."""
    assay = Bundle(model).design.assay
    if assay == "leaf":
        from edge.assays.leaf.enrol import enrol as enrol_leaf

        summary = enrol_leaf(herb, photos or [], model, out, readings)
    elif assay != "herb":
        raise ConfigError(f"{model} is a powder model. Train a new one with `edge-cli train`.")
    elif readings or not photos:
        raise ConfigError("A herb model takes photos, and no --readings.")
    else:
        from edge.assays.herb.enrol import enrol

        summary = enrol(herb, photos, model, out)
    for line in str(summary).splitlines():
        print(printable(line))
