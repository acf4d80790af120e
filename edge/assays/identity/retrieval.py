"""Finds the nearest examples, in a narrow space where class scores count most."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edge.assays.groups import batches
from edge.assays.identity.roster import NEGATIVE
from edge.inference.design import Arrays

WIDTH = 64  # keeps a search of 100,000 examples to one pass over 26 MB
LOOKS_WEIGHT = 0.3  # of the features beside the class scores; it orders photos within a class


def _joined(points: np.ndarray, scores: np.ndarray) -> np.ndarray:
    positive = np.maximum(scores, 0)
    lengths = np.maximum(np.linalg.norm(positive, axis=-1, keepdims=True), 1e-6)
    return np.concatenate([positive / lengths, LOOKS_WEIGHT * points], axis=-1)


@dataclass(frozen=True)
class Index:
    axes: np.ndarray
    entries: np.ndarray

    @classmethod
    def build(cls, points: np.ndarray, labels: np.ndarray, classes: int) -> "Index":
        """Of the rows that are no negatives."""
        listed, one_hot = np.flatnonzero(labels != NEGATIVE), np.eye(classes, dtype=np.float32)

        def joined(some: slice) -> np.ndarray:
            rows = listed[some]
            return _joined(points[rows].astype(np.float32), one_hot[labels[rows]])

        sample = joined(slice(None, None, len(listed) // 4000 + 1))
        gram = sample.T @ sample
        mix = np.random.default_rng(0).normal(size=(len(gram), min(WIDTH, len(gram))))
        for _ in range(6):  # subspace iteration: the main axes, without a full decomposition
            mix = np.linalg.qr(gram @ mix.astype(np.float32))[0]
        return cls(mix, np.concatenate([joined(some) @ mix for some in batches(len(listed))]))

    @classmethod
    def of(cls, arrays: Arrays) -> "Index":
        return cls(arrays["index_axes"], arrays["index_entries"].astype(np.float32))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {"index_axes": self.axes, "index_entries": self.entries.astype(np.float16)}

    @cached_property
    def _squares(self) -> np.ndarray:
        return np.einsum("ij,ij->i", self.entries, self.entries)

    def place(self, points: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return _joined(points, scores).astype(np.float32) @ self.axes

    def search(
        self, query: np.ndarray, top: int, among: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Rows and distances, nearest first."""
        searched = slice(None) if among is None else among
        ranks = self._squares[searched] - 2 * (self.entries[searched] @ query)
        rows = np.argpartition(ranks, min(top, len(ranks) - 1))[:top]
        rows = rows if among is None else among[rows]
        distances = np.linalg.norm(self.entries[rows] - query, axis=1)
        order = np.lexsort((rows, distances))
        return rows[order], distances[order]
