"""Features of other herbs from public collections, fitted as negatives."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge.assays.groups import members
from edge.assays.identity.fitting.ranking import Ranking

HARM = 10  # one wrong negative spoils the scores around about this many examples
MOST_DEMANDED = 0.75
LEAST_LIKENESS = 0.4


@dataclass(frozen=True)
class Others:
    features: np.ndarray
    herbs: np.ndarray
    collections: np.ndarray
    cover_axis: np.ndarray | None = None

    @classmethod
    def none(cls, width: int) -> "Others":
        return cls(np.empty((0, width), np.float32), np.empty(0, str), np.empty(0, str))

    def __len__(self) -> int:
        return len(self.herbs)

    def __getitem__(self, rows: np.ndarray) -> "Others":
        return Others(
            self.features[rows], self.herbs[rows], self.collections[rows], self.cover_axis
        )

    def without(self, herbs: Sequence[str]) -> "Others":
        return self[~np.isin(self.herbs, herbs)]

    def enrolled(self, left_out: Ranking, own: list[np.ndarray]) -> dict[str, int]:
        """Those that the site has among its classes, under whatever id: they score as the class's
        `own` examples do. A true look-alike is the most useful negative, so a class claims only
        one, and needs a closer likeness the less its many examples would suffer from it."""
        if not len(self):
            return {}
        _, sets = np.unique(np.char.add(self.herbs, self.collections), return_inverse=True)
        rows = members(sets)
        by_view = left_out.scores
        scores = np.array([np.median(by_view[each], axis=0) for each in rows])
        found = {}
        for label, (best, values) in enumerate(zip(scores.argmax(0), own, strict=True)):
            outweighed = len(values) / (len(values) + HARM * len(rows[best]))
            typical = np.quantile(values, min(outweighed, MOST_DEMANDED)) if len(values) else np.inf
            if scores[best, label] >= max(typical, LEAST_LIKENESS):
                found[str(self.herbs[rows[best][0]])] = label
        return found
