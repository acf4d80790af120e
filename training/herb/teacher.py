"""What a small network can learn from the default model's backbone."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from drivers.files.photos import read_photo
from edge.measure.views import decode_side, whole_view
from training.herb.loop import outputs_of
from training.herb.networks.backbone import SIDE, Backbone

WIDTH = 128
IMITATION_WEIGHT = 4.0


def teacher_targets(paths: Sequence[Path], backbone: str) -> np.ndarray:
    views = (whole_view(read_photo(path, decode_side(SIDE)), SIDE) for path in paths)
    return main_axes(outputs_of(Backbone(backbone), views, len(paths), "Running the teacher"))


def main_axes(outputs: np.ndarray) -> np.ndarray:
    """Unit vectors along the main axes of the teacher's features."""
    features = functional.normalize(torch.from_numpy(outputs))
    features -= features.mean(0)
    reduced = features @ torch.linalg.svd(features, full_matrices=False).Vh[:WIDTH].T
    return functional.pad(functional.normalize(reduced), (0, WIDTH - reduced.shape[1])).numpy()


def imitation_loss(imitation: Tensor, wanted: Tensor) -> Tensor:
    return IMITATION_WEIGHT * (1 - functional.cosine_similarity(imitation, wanted).mean())
