"""Fits kernel ridge. Its scores with any rows left out follow exactly from one inverse."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from edge.assays.identity.ridge import KernelRidge

MAX_ANCHORS = 4000  # fitting takes time in their cube, and memory in their square


@dataclass(frozen=True)
class Kernel:
    sharpness: float = 1.0  # 1 puts a typical reference at distance 1 from the centre
    penalty: float = 0.03


class RidgeFit:
    def __init__(
        self, features: np.ndarray, labels: np.ndarray, classes: int, kernel: Kernel
    ) -> None:
        centre = features.mean(0, dtype=np.float32)
        spread = max(float(np.square(features - centre).sum(1).mean()), 1e-12)
        scale = np.array(np.sqrt(kernel.sharpness / spread), np.float32)
        anchors = ((features - centre) * scale).astype(np.float16).astype(np.float32)
        unfitted = KernelRidge(centre, scale, anchors, np.empty(0))
        self.distances = unfitted.distances(anchors / scale + centre)
        self.targets = (labels[:, None] == np.arange(classes)).astype(float)
        gram = np.exp(-self.distances).astype(float)
        gram[np.diag_indices_from(gram)] += kernel.penalty
        factor, _ = lapack.dpotrf(gram.T, lower=True, overwrite_a=True)
        lower, _ = lapack.dpotri(factor, lower=True, overwrite_c=True)
        self._inverse = lower + np.tril(lower, -1).T
        self._weights = self._inverse @ self.targets
        self.ridge = replace(unfitted, weights=self._weights.astype(np.float32))

    def scores_without(self, units: np.ndarray) -> np.ndarray:
        """Each row's scores from a fit on all rows but those of its own unit."""
        scores = self.targets.copy()
        order = np.argsort(units, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(units[order])) + 1):
            scores[rows] -= np.linalg.solve(self._inverse[np.ix_(rows, rows)], self._weights[rows])
        return scores


def choose_anchors(labels: np.ndarray, first: np.ndarray, limit: int = MAX_ANCHORS) -> np.ndarray:
    """Rows to fit on: all, or else an equal share of each class, starting with those in `first`."""
    shuffled = np.random.default_rng(0).permutation(len(labels))
    order = shuffled[np.lexsort((~first[shuffled], labels[shuffled]))]
    place_in_class = np.arange(len(order)) - np.searchsorted(labels[order], labels[order])
    return np.sort(order[np.argsort(place_in_class, kind="stable")[:limit]])
