"""Known answers: the proof, at every load, that a back end computes what was exported."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class KnownAnswers:
    inputs: np.ndarray
    outputs: np.ndarray
    tolerance: np.ndarray  # the distance by which an output may lie off

    def fault(self, run: Callable[[np.ndarray], np.ndarray]) -> str | None:
        found = run(self.inputs)
        if found.shape != self.outputs.shape:
            return f"its outputs have the shape {found.shape}, not {self.outputs.shape}"
        error = distances(found, self.outputs).max()
        if error <= self.tolerance:
            return None
        return f"its outputs lie {error:.3g} off, and {self.tolerance:.3g} is allowed"


def distances(outputs: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.linalg.norm(
        np.subtract(outputs, others, dtype=float).reshape(len(outputs), -1), axis=1
    )
