"""Fits kernel ridge. Its scores with any rows left out follow exactly from one inverse."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from edge.assays.groups import batches, shared
from edge.assays.identity.ridge import Space

BLOCK_ROWS = 256  # of the kernel at a time, which then stay in the cache


@dataclass(frozen=True)
class Kernel:
    sharpness: float = 1.0  # 1 puts a typical example at distance 1 from the centre
    penalty: float = 0.03

    def space(self, features: np.ndarray) -> Space:
        centre = features.mean(0, dtype=np.float32)
        squares = sum(np.square(features[rows] - centre).sum() for rows in batches(len(features)))
        spread = max(float(squares) / len(features), 1e-12)
        return Space(centre, np.array(np.sqrt(self.sharpness / spread), np.float32))


class RidgeFit:
    def __init__(self, anchors: np.ndarray, targets: np.ndarray, penalty: float) -> None:
        gram = _lower_kernel(anchors.astype(np.float32))
        gram[np.diag_indices_from(gram)] = 1 + penalty
        factor, _ = lapack.spotrf(gram, lower=True, overwrite_a=True)
        # The inverse is root.T @ root, and only its diagonal blocks are ever needed.
        self._root, _ = lapack.strtri(factor, lower=True, overwrite_c=True)
        self._diagonal = np.einsum("ij,ij->j", self._root, self._root)
        self._targets = targets.astype(np.float32)
        self.weights = self._root.T @ (self._root @ self._targets)

    def scores_without(self, units: np.ndarray) -> np.ndarray:
        """Each row's scores from a fit on all rows but those of its own unit."""
        errors = self.weights / self._diagonal[:, None]
        for rows in shared(units):
            columns = self._root.T[rows, rows[0] :]
            errors[rows] = np.linalg.solve(columns @ columns.T, self.weights[rows])
        return self._targets - errors


def _lower_kernel(points: np.ndarray) -> np.ndarray:
    """The lower triangle, in LAPACK's order."""
    squares, ones = np.square(points).sum(1), np.ones(len(points), np.float32)
    left, right = np.c_[2 * points, -squares, ones], np.c_[points, ones, -squares]
    upper = np.zeros((len(points), len(points)), np.float32)
    for rows in batches(len(points), BLOCK_ROWS):
        np.exp(left[rows] @ right[rows.start :].T, out=upper[rows, rows.start :])
    return upper.T
