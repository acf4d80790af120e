"""`edge-cli transfer`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from drivers.errors import ConfigError
from edge.assays.powder.assay import PowderAssay
from edge.assays.powder.reading.measured import named_instruments, read_measured
from edge.assays.powder.reading.options import FileOptions
from edge.assays.powder.summary import summary_of
from edge.assays.powder.transfer.move import move
from edge.assays.powder.transfer.standards import paired
from edge.cli.file_options import with_file_options
from edge.cli.output import printable
from edge.inference.bundle import require_free
from edge.inference.model import load_model


@with_file_options
def transfer(
    standards: Annotated[
        Path, typer.Argument(help="About ten training samples, measured on the new instrument.")
    ],
    model: Annotated[Path, typer.Option(help="The powder bundle to move.")],
    out: Annotated[Path, typer.Option(help="A new folder for the moved bundle.")],
    instrument: Annotated[
        str | None, typer.Option(help="The new instrument. Other stations refuse the model.")
    ] = None,
    *,
    options: FileOptions,
) -> None:
    """Move a powder model to another instrument, or to a new lamp."""
    require_free(out)
    with closing(load_model(model)) as loaded:
        PowderAssay(loaded)  # refuses a herb or leaf model
        table = options.table(standards)
        rows = np.arange(len(table))
        names = named_instruments(table, rows, instrument)
        if len(names) > 1:
            raise ConfigError(f"Standards are from one instrument, not from {', '.join(names)}.")
        pairs = paired(table, loaded.design, loaded.bundle.examples())
        measured = read_measured(table, rows, options)
        bundle = move(loaded, measured, pairs, names[0] if names else None, out)
    print(*map(printable, summary_of(bundle)), sep="\n")
