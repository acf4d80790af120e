"""Reads a table of spectra, or of ENVI captures, as a training set."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from drivers.errors import ConfigError
from drivers.files.table import Table
from edge.assays.powder.quantity import CONVERTIBLE, Quantity, converted, likely_quantity
from edge.assays.powder.reading.labels import GROUP, group_column, group_names
from edge.assays.powder.reading.measured import MeasuredSpectra, named_instruments, read_measured
from edge.assays.powder.reading.options import NO_OPTIONS, FileOptions
from edge.assays.powder.reading.when import timing_advice
from edge.assays.powder.spectra import resample
from edge.cli.output import note
from edge.inference.design import Trained
from edge.progress import progress_bar
from edge.verdict import GateError
from training.powder.repeats import LEAST_GROUPS, grouping
from training.powder.samples import Samples


@dataclass(frozen=True)
class TrainingSet:
    """The samples, and what their bundle records of them."""

    samples: Samples
    names: list[str]
    group_column: str | None
    instrument: str | None
    quantity: Quantity
    assumptions: list[str]

    def recorded_in(self, trained: Trained, negatives: np.ndarray | None) -> Trained:
        design, examples = trained.design, dict(trained.examples)
        if self.group_column:
            examples["names"] = np.array(self.names)
        if negatives is not None:
            examples["negatives"] = negatives
        origin = {"instrument": self.instrument, "quantity": self.quantity.value}
        notes = {"group": self.group_column, "assumptions": self.assumptions}
        design = replace(
            design, contract={**design.contract, **origin}, training={**design.training, **notes}
        )
        return Trained(design, trained.graph, examples)


def read_training_set(
    table: Table,
    truth: np.ndarray,
    group: str | None = None,
    instrument: str | None = None,
    quantity: Quantity | None = None,
    options: FileOptions = NO_OPTIONS,
) -> TrainingSet:
    """Rows whose truth is NaN are left out, with a notice."""
    rows = np.flatnonzero(np.isfinite(truth))
    column = group or group_column(table)
    names = group_names(table, column, rows)
    instruments = named_instruments(table, rows, instrument)
    measured = _measured(table, rows, options)
    if len(rows) < len(table):
        note(f"Rows left out, with no true value: {len(table) - len(rows)}.")
    spectra = measured.spectra.astype(np.float32)
    grouped = grouping(names, spectra, truth[rows])
    samples = Samples(
        measured.wavelength_nm, spectra, truth[rows], grouped.groups, measured.simulated
    )
    assumptions = [_assumed_groups(column, samples)] if grouped.assumed else []
    assumptions += timing_advice(table, truth)
    if len(instruments) > 1:
        assumptions.append(f"The rows are from {', '.join(instruments)}, so the model names none.")
    if measured.scanned:
        quantity = Quantity.REFLECTANCE
    elif quantity is None and table.quantity:
        stated = table.quantity in set(Quantity)
        quantity = Quantity(table.quantity) if stated else Quantity.OTHER
    elif quantity is None:
        quantity = likely_quantity(measured.wavelength_nm, spectra)
        assumptions.append(f"The spectra seem to be {quantity.words}; if not, give --quantity.")
    instrument = instruments[0] if len(instruments) == 1 else None
    return TrainingSet(samples, names, column, instrument, quantity, assumptions)


def read_negatives(path: Path, like: TrainingSet, options: FileOptions) -> np.ndarray:
    """On the training set's wavelengths, and in its quantity."""
    table = options.without_labels().table(path)
    measured, samples = _measured(table, np.arange(len(table)), options), like.samples
    try:
        spectra = resample(measured.wavelength_nm, measured.spectra, samples.wavelength_nm)
    except GateError as error:
        raise ConfigError(f"{path} does not cover the training spectra: {error.detail}.") from error
    found, own = (likely_quantity(samples.wavelength_nm, s) for s in (spectra, samples.spectra))
    if found is not own and {found, like.quantity} <= set(CONVERTIBLE):
        note(f"{path} seems to be {found.words}, and is converted.")
        spectra = converted(spectra, found, like.quantity)
    return spectra.astype(np.float32)


def _measured(table: Table, rows: np.ndarray, options: FileOptions) -> MeasuredSpectra:
    with progress_bar("Reading captures", len(rows)) as show:
        return read_measured(table, rows, options, show)


def _assumed_groups(column: str | None, samples: Samples) -> str:
    why = (
        f"`{column}` names under {LEAST_GROUPS} groups" if column else "No column names the blends"
    )
    which = "of one level or of" if np.ptp(samples.truth) else "of"
    return (
        f"{why}, so rows {which} near-identical spectra were taken as one blend: "
        f"{samples.groups.max() + 1} in all. If they are separate, name them in a `{GROUP}` column."
    )
