"""Which wavelengths a model uses, and how the other architectures would do."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from edge.assays.powder.assay import PowderAssay
from edge.progress import progress_bar
from training.powder.architectures import ARCHITECTURES
from training.powder.samples import Samples
from training.powder.scores import accuracy

WINDOWS = 40
MOST_SPECTRA = 64


def wavelength_weights(assay: PowderAssay, samples: Samples) -> tuple[np.ndarray, np.ndarray]:
    """How far estimates move when one soft window is nudged by the spread of the spectra there.

    It asks only for estimates, so it suits every architecture. The largest weight is 1.
    """
    spectra = samples.at_most(MOST_SPECTRA).spectra
    bands = np.arange(spectra.shape[1])
    centres = np.linspace(0, bands[-1], min(WINDOWS, len(bands)))
    windows = np.exp(-0.5 * ((bands - centres[:, None]) / centres[1]) ** 2)
    nudges = (0.1 * windows * spectra.std(axis=0)).astype(np.float32)
    usual = assay.estimate(spectra)
    moves = np.array([np.mean(np.abs(assay.estimate(spectra + nudge) - usual)) for nudge in nudges])
    return np.interp(centres, bands, samples.wavelength_nm), moves / max(moves.max(), 1e-12)


def compare(training: Samples, test: Samples, names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Each architecture, fitted on one set and scored on the other."""
    names, figures = list(names), {}
    with progress_bar("Comparing", len(names)) as show:
        for done, name in enumerate(names):
            show(done, name)
            fitted = ARCHITECTURES[name].fit(training)
            scores = accuracy(test.truth, fitted.predict(test.spectra))
            figures[name] = {**scores, "recipe": fitted.recipe}
    return figures
