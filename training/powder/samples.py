"""A training set in memory."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from edge.assays.groups import grouped_folds

MOST_TUNING_ROWS = 240  # for models whose every fit is cubic in the rows, or slow


@dataclass(frozen=True)
class Samples:
    wavelength_nm: np.ndarray
    spectra: np.ndarray  # float32, as the station hands them to a graph
    truth: np.ndarray  # percent of adulterant
    groups: np.ndarray  # integers
    simulated: bool = False

    def __len__(self) -> int:
        return len(self.spectra)

    def select(self, rows: np.ndarray) -> "Samples":
        return replace(
            self, spectra=self.spectra[rows], truth=self.truth[rows], groups=self.groups[rows]
        )

    def distinct(self) -> "Samples":
        """Without copied rows, which would look like proof that there is no noise."""
        first = {row.tobytes(): index for index, row in enumerate(self.spectra)}
        return self.select(np.sort(list(first.values())))

    def at_most(self, count: int) -> "Samples":
        """Spread evenly over the levels."""
        if len(self) <= count:
            return self
        shuffled = np.random.default_rng(0).permutation(len(self))
        by_level = shuffled[np.argsort(self.truth[shuffled], kind="stable")]
        return self.select(by_level[np.linspace(0, len(self) - 1, count).astype(int)])

    def splits(self, count: int) -> Iterator[np.ndarray]:
        """A mask of the held-out rows for each fold."""
        folds = grouped_folds(self.groups, count, self.truth)
        return (folds == fold for fold in np.unique(folds))
