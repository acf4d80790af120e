"""The `fast` network: a small one that learns the labels and the large backbone's features."""

import math
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from drivers.errors import ConfigError
from drivers.files.photos import read_photo
from training.herb.lessons import Lessons
from training.herb.loop import Phase
from training.herb.networks.base import Classifier, Normalise, timm_network
from training.herb.recipes import warm_cosine
from training.herb.teacher import WIDTH, imitation_loss

STUDENT = "mobilenetv4_conv_small.e2400_r224_in1k"
LESSON_SHARE = 176 / 224  # crops are closer up than the deployed view, so they can be smaller


def student(classes: int, name: str) -> Classifier:
    trunk = timm_network(name)
    if hasattr(trunk, "set_input_size") or not hasattr(trunk, "forward_intermediates"):
        raise ConfigError(f"The student must be a convolutional network in stages, unlike {name}.")
    width = getattr(trunk, "head_hidden_size", trunk.num_features)
    embedder = nn.Sequential(Normalise(), trunk, nn.Linear(width, WIDTH))
    return Classifier(embedder, WIDTH, classes)


def _varied(rgb: np.ndarray, side: int, random: np.random.Generator) -> np.ndarray:
    span = min(rgb.shape[:2]) * np.sqrt(random.uniform(0.2, 1))
    stretch = np.exp(random.uniform(-0.12, 0.12) * np.array([1, -1]))
    height, width = np.clip(span * stretch, 1, rgb.shape[:2]).astype(int)
    top, left = random.integers(np.array(rgb.shape[:2]) - (height, width) + 1)
    crop = cv2.resize(rgb[top : top + height, left : left + width], (side, side))
    saturation = random.uniform(0.8, 1.2)
    colours = np.eye(3) * saturation + (1 - saturation) / 3
    colours *= random.uniform(0.8, 1.2) * random.uniform(0.96, 1.04, (3, 1))
    crop = cv2.transform(crop, colours)[:, :: random.choice([1, -1])]
    return np.rot90(crop, int(random.integers(4)) if random.random() < 0.4 else 0)


def _loss(features: Tensor, logits: Tensor, labels: Tensor, wanted: Tensor) -> Tensor:
    naming = functional.cross_entropy(logits, labels, label_smoothing=0.1)
    return naming + imitation_loss(features, wanted)


def distil_phases(
    lessons: Lessons, epochs: int | None, batch: int | None, wanted: Callable[[], np.ndarray]
) -> list[Phase]:
    size = min(batch or 48, len(lessons))
    side = round(lessons.side * LESSON_SHARE)

    def draw(random: np.random.Generator) -> tuple[np.ndarray, ...]:
        rows = lessons.some(size, random)
        crops = [_varied(read_photo(lessons.jpegs[row]), side, random) for row in rows]
        return np.stack(crops), lessons.labels[rows], wanted()[rows]

    return [
        Phase(
            "Distilling",
            (epochs or 60) * math.ceil(len(lessons) / size),
            draw,
            _loss,
            partial(torch.optim.AdamW, weight_decay=0.05, fused=True),
            partial(warm_cosine, 1e-3),
            prepare=wanted,
        )
    ]
