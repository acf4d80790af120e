"""The two papers' training recipes, and a shorter one for the compact MSPyraNet."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from drivers.files.photos import read_photo
from training.herb import teacher
from training.herb.lessons import Lessons, random_crop, random_turn
from training.herb.loop import Phase
from training.herb.muon import Muon

MSPYRANET_EPOCHS = 200
COMPACT_RATE = 4e-3
SMALL_CROPS_SHARE = 0.75  # of the steps
TRIPLET_MARGIN = 5.0
TRIPLET_LENGTH = 5.0  # unscaled, VGG16's squared distances are near 3,000 and dwarf the margin
FROZEN_EPOCHS = 4


def warm_cosine(peak: float, done: float, warm_up: float = 0.05) -> float:
    return peak * min(1, 0.02 + done / warm_up) * (1 + math.cos(math.pi * done)) / 2


def _dropped_halfway(rate: float, done: float) -> float:
    return rate if done < 0.5 else rate / 10


def softmax_loss(features: Tensor, logits: Tensor, labels: Tensor) -> Tensor:
    return functional.cross_entropy(logits, labels)


def mspyranet_phases(lessons: Lessons, epochs: int | None, batch: int | None) -> list[Phase]:
    size = batch or 32

    def draw(random: np.random.Generator) -> tuple[np.ndarray, ...]:
        rows = lessons.some(size, random)
        crops = [random_turn(crop, random) for crop in lessons.crops(rows, random)]
        return np.stack(crops), lessons.labels[rows]

    return [
        Phase(
            "MSPyraNet",
            (epochs or MSPYRANET_EPOCHS) * math.ceil(len(lessons) / size),
            draw,
            softmax_loss,
            partial(torch.optim.AdamW, weight_decay=0.05, fused=True),
            partial(warm_cosine, 1e-3),
        )
    ]


def compact_phases(
    lessons: Lessons,
    epochs: int | None,
    batch: int | None,
    wanted: Callable[[], np.ndarray] | None = None,
) -> list[Phase]:
    """Small crops, which are cheap, and then crops of the size that is deployed.

    With `wanted`, the teacher's features, the network's last logits imitate them.
    """
    size = batch or 48
    steps = (epochs or MSPYRANET_EPOCHS) * math.ceil(len(lessons) / size)
    small_steps = int(steps * SMALL_CROPS_SHARE)

    def draw(
        side: int, shares: tuple[float, float], random: np.random.Generator
    ) -> tuple[np.ndarray, ...]:
        rows = lessons.some(size, random)
        photos = (read_photo(lessons.jpegs[row]) for row in rows)
        crops = [random_crop(rgb, random.uniform(*shares), side, random) for rgb in photos]
        turned = np.stack([random_turn(crop, random) for crop in crops])
        return turned, lessons.labels[rows], *([wanted()[rows]] if wanted else [])

    phase = partial(
        Phase,
        loss=_compact_loss,
        optimiser=partial(Muon, decay=0.1),
        prepare=wanted,
    )
    return [
        phase(
            "MSPyraNet, small crops",
            small_steps,
            partial(draw, lessons.side * 2 // 3, (0.35, 0.9)),
            rate=lambda done: COMPACT_RATE * min(0.02 + 20 * done, 1, 1.3 - done),
        ),
        phase(
            "MSPyraNet, large crops",
            steps - small_steps,
            partial(draw, lessons.side, (0.55, 1)),
            rate=lambda done: COMPACT_RATE * 0.3 * (1 - done),
        ),
    ]


def _compact_loss(
    features: Tensor, logits: Tensor, labels: Tensor, wanted: Tensor | None = None
) -> Tensor:
    if wanted is None:
        return functional.cross_entropy(logits, labels, label_smoothing=0.1)
    logits, imitation = logits.tensor_split([-teacher.WIDTH], 1)
    return _compact_loss(features, logits, labels) + teacher.imitation_loss(imitation, wanted)


def triplet_loss(features: Tensor, labels: Tensor) -> Tensor:
    """The mean over all of the batch's triplets that miss the margin, in squared distances."""
    places = TRIPLET_LENGTH * functional.normalize(features)
    distances = 2 * (TRIPLET_LENGTH**2 - places @ places.T)
    same = labels[:, None] == labels
    queries, positives = same.clone().fill_diagonal_(False).nonzero().T
    misses = TRIPLET_MARGIN + distances[queries, positives, None] - distances[queries]
    misses = misses.relu() * ~same[queries]
    return misses.sum() / misses.count_nonzero().clamp(min=1)


def vgg16_phases(
    lessons: Lessons,
    epochs: int | None,
    batch: int | None,
    frozen: Callable[[], np.ndarray] | None = None,
) -> list[Phase]:
    """The paper gives each phase 6,000 steps.

    With `frozen`, the convolutions' outputs for each photo, those are drawn in place of crops.
    Then the phases are short, and start at a higher rate than the paper's, to make up for it.
    """
    epochs = epochs or (FROZEN_EPOCHS if frozen else None)
    first_rate, second_rate = (1e-2, 1e-2) if frozen else (1e-3, 1e-4)
    steps = epochs * math.ceil(len(lessons) / (batch or 128)) if epochs else 6000

    def draw(
        choose: Callable[[int, np.random.Generator], np.ndarray],
        size: int,
        random: np.random.Generator,
    ) -> tuple[np.ndarray, ...]:
        rows = choose(size, random)
        return frozen()[rows] if frozen else lessons.crops(rows, random), lessons.labels[rows]

    phase = partial(
        Phase,
        steps=steps,
        optimiser=partial(torch.optim.SGD, momentum=0.9, weight_decay=5e-4, fused=True),
        prepare=frozen,
    )
    return [
        phase(
            "VGG16, softmax",
            batch=partial(draw, lessons.some, batch or 128),
            loss=softmax_loss,
            rate=partial(_dropped_halfway, first_rate),
        ),
        phase(
            "VGG16, softmax and triplet",
            batch=partial(draw, lessons.triplets, batch or 120),
            loss=lambda features, logits, labels: (
                softmax_loss(features, logits, labels) + triplet_loss(features, labels)
            ),
            rate=partial(_dropped_halfway, second_rate),
        ),
    ]
