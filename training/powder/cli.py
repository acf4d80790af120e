"""`edge-cli train powder`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from drivers.errors import ConfigError
from edge.assays.powder.quantity import Quantity
from edge.assays.powder.reading.labels import Share, Target, Unit, require_all_genuine, weighed
from edge.assays.powder.reading.options import FileOptions
from edge.assays.powder.summary import summary_of
from edge.cli.file_options import with_file_options
from edge.cli.output import printable
from edge.inference.bundle import require_free
from export.pipeline import export_bundle
from training.powder.advice import what_to_collect
from training.powder.architectures import ARCHITECTURES, architecture
from training.powder.data import read_negatives, read_training_set
from training.powder.fitting import train, train_guard


@with_file_options
def train_powder(
    spectra: Annotated[
        Path, typer.Argument(help="A file or folder of spectra, or a table of ENVI captures.")
    ],
    out: Annotated[Path, typer.Option(help="A new folder for the bundle.")],
    target: Annotated[
        str | None,
        typer.Option(help="The column of true values. Without it, genuine samples make a guard."),
    ] = None,
    arch: Annotated[str, typer.Option(help=f"One of {', '.join(ARCHITECTURES)}.")] = "auto",
    group: Annotated[
        str | None, typer.Option(help="The column that names a row's lot or blend.")
    ] = None,
    target_is: Annotated[Share | None, typer.Option(help="Whose share the target is.")] = None,
    target_unit: Annotated[Unit | None, typer.Option(help="Needed for values of 0-1.")] = None,
    negatives: Annotated[
        Path | None, typer.Option(help="Spectra of other material, which the guard must hold.")
    ] = None,
    instrument: Annotated[
        str | None, typer.Option(help="What measured them. Other stations refuse the model.")
    ] = None,
    quantity: Annotated[Quantity | None, typer.Option(help="What the spectra hold.")] = None,
    *,
    options: FileOptions,
) -> None:
    """Train a model of adulteration, or a guard alone, and write a checked bundle."""
    architecture(arch)
    require_free(out)
    if target is None and (target_is or target_unit):
        raise ConfigError("--target-is and --target-unit describe --target, which is missing.")
    table = options.table(spectra)
    column = Target(target, target_is, target_unit).settled(table) if target else None
    truth = column.adulterant_pct(table) if column else weighed(table)
    guard_alone = column is None and (truth is None or not truth.any())
    if guard_alone and arch != "auto":
        raise ConfigError(f"--arch {arch} needs --target. Leave both out to build a guard alone.")
    if guard_alone:
        require_all_genuine(table)
    truth = np.zeros(len(table)) if truth is None else truth
    data = read_training_set(table, truth, group, instrument, quantity, options)
    strangers = read_negatives(negatives, data, options) if negatives else None
    for assumption in data.assumptions:
        print(printable(assumption))
    notes = {"target": asdict(column)} if column else {}
    trained = train_guard(data.samples) if guard_alone else train(data.samples, arch, notes)
    advice = what_to_collect(data.samples, has_negatives=strangers is not None)
    trained = data.recorded_in(trained, strangers)
    export_bundle(trained, out, summary=lambda bundle: [*summary_of(bundle), *advice])
