"""The photos that a network learns from, and the ways to draw from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from drivers.files.photos import encode_jpeg, read_photo
from edge.measure.views import CENTRE_SHARE, shrink, whole_view


@dataclass(frozen=True)
class Lessons:
    jpegs: Sequence[bytes]
    labels: np.ndarray
    groups: np.ndarray
    side: int
    paths: Sequence[Path] = ()  # for a teacher, which needs more pixels

    @classmethod
    def read(
        cls, paths: Sequence[Path], labels: np.ndarray, groups: np.ndarray, side: int
    ) -> "Lessons":
        short = round(side / CENTRE_SHARE)
        jpegs = [encode_jpeg(shrink(read_photo(path, short), short), 95) for path in paths]
        return cls(jpegs, labels, groups, side, paths)

    def __len__(self) -> int:
        return len(self.jpegs)

    def views(self) -> Iterator[np.ndarray]:
        return (whole_view(read_photo(jpeg), self.side) for jpeg in self.jpegs)

    def crops(self, rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """As in both papers: a random 224 of 256."""
        photos = (read_photo(self.jpegs[row]) for row in rows)
        return np.stack([random_crop(rgb, CENTRE_SHARE, self.side, random) for rgb in photos])

    def some(self, size: int, random: np.random.Generator) -> np.ndarray:
        return random.choice(len(self), min(size, len(self)), replace=False)

    def triplets(self, size: int, random: np.random.Generator) -> np.ndarray:
        """Queries, then positives from another group where the herb has one, then negatives."""
        queries = random.integers(len(self), size=max(1, size // 3))
        positives, negatives = [], []
        for query in queries:
            same = self.labels == self.labels[query]
            apart = same & (self.groups != self.groups[query])
            positives.append(random.choice(np.flatnonzero(apart if apart.any() else same)))
            negatives.append(random.choice(np.flatnonzero(~same)))
        return np.concatenate([queries, positives, negatives])


def random_crop(
    rgb: np.ndarray, share: float, side: int, random: np.random.Generator
) -> np.ndarray:
    """A square of that share of the short side."""
    span = max(1, round(min(rgb.shape[:2]) * share))
    top, left = (random.integers(length - span + 1) for length in rgb.shape[:2])
    crop = rgb[top : top + span, left : left + span]
    return cv2.resize(crop, (side, side), interpolation=cv2.INTER_AREA)


def random_turn(crop: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """One of the eight quarter turns and flips."""
    return np.rot90(crop, int(random.integers(4)))[:: random.choice([1, -1])]
