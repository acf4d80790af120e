"""`edge-cli refit`."""

from pathlib import Path
from typing import Annotated

import typer

from edge.assays.parts import assay_part
from edge.cli.output import printable
from edge.inference.bundle import Bundle, require_free


def refit(
    model: Annotated[Path, typer.Argument(help="A herb or leaf model; it is left as it is.")],
    out: Annotated[Path, typer.Option(help="A new folder for the refitted model.")],
) -> None:
    """Fit a model's head and thresholds again from its own examples. The network stays."""
    bundle = Bundle(model)
    fit_again = assay_part(bundle, "refit", "refit", "Train a new one with `edge-cli train`.")
    require_free(out)
    for line in (*fit_again(bundle, out), f"The model is in {out}."):
        print(printable(line))
