"""What the benchmarks of the two photo papers share: the photos in HERBSCREEN_DATA, and a run."""

import csv
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
from scipy.stats import ttest_rel
from torch import nn

from drivers.files.photos import read_photo
from edge.measure.views import whole_view
from training.herb.lessons import Lessons
from training.herb.loop import Phase, Run, Spent, train
from training.herb.options import Options
from training.herb.tuning import describe_job
from training.photos import list_photos

WORK = Path.home() / ".cache" / "herbscreen" / "papers"


@dataclass(frozen=True)
class HerbPhotos:
    folder: Path
    ids: tuple[str, ...]
    names: np.ndarray
    labels: np.ndarray
    groups: np.ndarray  # shared by crops and edits of one photo

    @classmethod
    def read(cls, part: str) -> "HerbPhotos":
        herbs = Path(os.environ["HERBSCREEN_DATA"], "herbs")
        ids, photos = list_photos(herbs / part)
        copies = dict(csv.reader((herbs / "train-copies.csv").read_text().splitlines()))
        names = [photo.name for photo in photos]
        groups = [copies.get(f"{part}/{name}", name) for name in names]
        labels = np.array([photo.label for photo in photos])
        numbers = np.unique(groups, return_inverse=True)[1]
        return cls(herbs / part, ids, np.array(names), labels, numbers)

    def __getitem__(self, rows: np.ndarray) -> "HerbPhotos":
        chosen = self.names[rows], self.labels[rows], self.groups[rows]
        return HerbPhotos(self.folder, self.ids, *chosen)

    @property
    def paths(self) -> list[Path]:
        return [self.folder / name for name in self.names]

    def lessons(self, side: int) -> Lessons:
        return Lessons.read(self.paths, self.labels, self.groups, side)

    def views(self, side: int) -> Iterator[np.ndarray]:
        return (whole_view(read_photo(path), side) for path in self.paths)


def trained(
    network: nn.Module,
    phases: Sequence[Phase],
    options: Options,
    photos: HerbPhotos,
    checkpoint: Path,
) -> Spent:
    job = describe_job(options, sha256(photos.names.tobytes()).hexdigest(), [])
    return train(network, phases, Run(checkpoint, job, options.seed))


def difference(after: np.ndarray, before: np.ndarray) -> str:
    """Of two scores for each photo, in points, with its paired 95% interval."""
    gains = 100 * (after.astype(float) - before)
    low, high = ttest_rel(gains, np.zeros_like(gains)).confidence_interval()
    return f"{gains.mean():+.1f} ({low:+.1f} to {high:+.1f})"
