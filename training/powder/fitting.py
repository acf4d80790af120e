"""From samples to a trained graph, with the out-of-fold predictions that its interval rests on."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from drivers.errors import ConfigError
from edge.assays.powder.fitter import GUARD_ONLY
from edge.assays.powder.quantity import likely_quantity
from edge.inference.design import Design, Trained
from edge.progress import progress_bar
from training.powder.architectures import Architecture, architecture
from training.powder.graph import GraphBuilder
from training.powder.levels import gap_errors, levels_of, steps_to_next_level
from training.powder.preprocessing import View
from training.powder.repeats import LEAST_GROUPS
from training.powder.samples import Samples

LEAST_SPECTRA = 10
LEAST_BANDS = 5
PLENTY_OF_ROWS, FOLDS_WHEN_PLENTY = 200, 5


def train(samples: Samples, arch: str, notes: Mapping[str, Any]) -> Trained:
    """`notes` go into the bundle's record of its training."""
    chosen = architecture(arch)
    _require_enough(samples)
    _require_levels(samples)
    # Its many small matrices only lose by BLAS's threads.
    with progress_bar(f"Training {arch}", 1) as show, threadpool_limits(1, "blas"):
        held_out = _cross_validated(samples, chosen, show)
        fitted = chosen.fit(samples)
    examples = {
        "spectra": samples.spectra,
        "groups": samples.groups,
        "truth": samples.truth,
        "fitted": fitted.predict(samples.spectra),
        **held_out,
    }
    design = _design(samples, arch, {**notes, "recipe": fitted.recipe})
    return Trained(design, fitted.graph, examples)


def train_guard(samples: Samples) -> Trained:
    """The guard needs no graph, so this one only gives the first band, for the start-up check."""
    _require_enough(samples)
    bands = len(samples.wavelength_nm)
    graph = GraphBuilder(bands, np.float32)
    first = graph.project(View(False, False), np.zeros(bands), np.eye(bands, 1))
    examples = {"spectra": samples.spectra, "groups": samples.groups}
    return Trained(_design(samples, GUARD_ONLY, {}), graph.finish(first, "").graph, examples)


def _cross_validated(
    samples: Samples, chosen: Architecture, show: Callable[[float], None]
) -> dict[str, np.ndarray]:
    """Nested: every choice is made again without the held-out groups."""
    count = min(chosen.folds, FOLDS_WHEN_PLENTY) if len(samples) > PLENTY_OF_ROWS else chosen.folds
    folds, steps = list(samples.splits(count)), steps_to_next_level(samples.spectra, samples.truth)
    predicted, between = np.empty((2, len(samples)))
    for done, held in enumerate(folds, 1):
        predict = chosen.fit(samples.select(~held)).predict
        predicted[held] = predict(samples.spectra[held])
        between[held] = gap_errors(predict, samples.spectra[held], steps[held])
        show(done / (len(folds) + 1))
    return {"out_of_fold": predicted, "gap_errors": between}


def _require_levels(samples: Samples) -> None:
    least, most = samples.truth.min(), samples.truth.max()
    if least == most:
        raise ConfigError(
            f"Every sample holds {least:g}% of adulterant, so there is nothing to learn. "
            "Add blends, or leave out --target to build a guard from genuine samples."
        )
    levels = levels_of(samples.truth)
    if levels is not None and levels.max() < 2:
        raise ConfigError(
            f"The samples lie at {least:g}% and {most:g}% only, so nothing shows how a model "
            "reads the trays between. Add blends at a third level, best near your limit."
        )


def _require_enough(samples: Samples) -> None:
    found = len(samples.distinct()), len(np.unique(samples.groups)), len(samples.wavelength_nm)
    if found[0] < LEAST_SPECTRA or found[1] < LEAST_GROUPS or found[2] < LEAST_BANDS:
        raise ConfigError(
            f"Training needs {LEAST_SPECTRA} different spectra in {LEAST_GROUPS} groups (lots or "
            f"blends), with {LEAST_BANDS} bands. Found {found[0]} in {found[1]}, with {found[2]}."
        )


def _design(samples: Samples, arch: str, notes: Mapping[str, Any]) -> Design:
    contract = {
        "wavelength_nm": samples.wavelength_nm.tolist(),
        "quantity": likely_quantity(samples.wavelength_nm, samples.spectra).value,
        "output": "adulterant_pct",
    }
    return Design("powder", arch, (), contract, samples.simulated, notes)
