"""`edge-cli enroll`."""

from pathlib import Path
from typing import Annotated

import typer

from edge.assays.identity.folders import skipped_note
from edge.assays.parts import assay_part
from edge.cli.models.identify import ReadingsOption
from edge.cli.output import note, printable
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
    negatives: Annotated[
        list[Path] | None, typer.Option(exists=True, help="Photos of goods that must not pass.")
    ] = None,
) -> None:
    """Add a herb from about 10 photos, refit every threshold, and say what changed."""
    enrol = assay_part(Bundle(model), "enrol", "enrol", "Train a new one with `edge-cli train`.")
    for line in skipped_note((photos or []) + (negatives or []), readings):
        note(line)
    for line in enrol(herb, photos or [], model, out, readings, negatives or ()).lines:
        print(printable(line))
