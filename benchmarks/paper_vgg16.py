"""VGG16's retrieval before and after its triplet phase, as `train herb --arch vgg16` trains it.

python -m benchmarks.paper_vgg16 [--side 128] [--epochs 4] [--no-frozen]

It trains on herbs/train. Each photo of herbs/test then searches the others, as in the paper. The
control takes the triplet phase's batches and rates without its loss. Run it again to resume.
"""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from torch import nn

from benchmarks.paper_photos import WORK, HerbPhotos, difference, trained
from edge.assays.identity.head import unit
from training.herb.courses import convolve, plan_course
from training.herb.evaluation import DEPTHS
from training.herb.lessons import Lessons
from training.herb.loop import outputs_of
from training.herb.options import Arch, Options
from training.herb.recipes import FROZEN_EPOCHS, softmax_loss

PAPER = (0.711, 0.5329, 0.4874, 0.4505, 0.4178)
BEFORE, CONTROL, TRIPLET = "Softmax", "then more softmax", "then softmax and triplet"


def scores(features: np.ndarray, named: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each photo, whether it is named rightly, and its precision at each depth."""
    likeness = unit(features) @ unit(features).T
    np.fill_diagonal(likeness, -np.inf)
    hits = labels[np.argsort(-likeness)] == labels[:, None]
    return np.stack([named == labels, *(hits[:, :depth].mean(1) for depth in DEPTHS)])


def row(title: str, cells: list[str]) -> None:
    print(f"{title:<28}", *(f"{cell:<23}" for cell in cells), flush=True)


def main(
    side: int = 128,
    epochs: int = FROZEN_EPOCHS,
    frozen: bool = True,
    work: Annotated[Path, typer.Option(help="Keeps the checkpoints.")] = WORK,
) -> None:
    train, test = HerbPhotos.read("train"), HerbPhotos.read("test")
    options = Options(Arch.VGG16, side=side, epochs=epochs, frozen=frozen)
    work.mkdir(parents=True, exist_ok=True)

    def kept_maps(convolutions: nn.Module, lessons: Lessons) -> np.ndarray:
        file = work / f"vgg16-{side}-maps-of-{len(lessons)}.npy"
        if not file.exists():
            np.save(file, convolve(convolutions, lessons))
        return np.load(file)

    course = plan_course(train.lessons(side), len(train.ids), options, convolve=kept_maps)
    convolutions, dense = course.embedder.children()
    queries = test.lessons(side)
    first, second = course.phases
    runs = {
        BEFORE: [first],
        CONTROL: [first, replace(second, name="VGG16, softmax again", loss=softmax_loss)],
        TRIPLET: [first, second],
    }
    tuned = "the dense layers" if frozen else "from conv3_1"
    print(f"{side} px, tuning {tuned}, {first.steps} steps a phase (paper: 224, conv3_1, 6,000)")
    row("", ["Named rightly", *(f"Precision at {depth}" for depth in DEPTHS)])
    row("Paper, on its 95 herbs", [f"{value:.1%}" for value in PAPER])
    name, found = f"vgg16-{side}-{epochs}{'-frozen' if frozen else ''}", {}
    for number, (title, phases) in enumerate(runs.items()):
        checkpoint = work / f"{name}-{number}.checkpoint"
        if number and not checkpoint.exists():
            shutil.copy(work / f"{name}-0.checkpoint", checkpoint)
        trained(course.network, phases, options, train, checkpoint)
        maps = (kept_maps if frozen else convolve)(convolutions, queries)
        features = outputs_of(dense, maps, len(maps), "Judging photos")
        named = course.network.logits(torch.from_numpy(features)).argmax(1).numpy()
        found[title] = scores(features, named, test.labels)
        row(title, [f"{value:.1%}" for value in found[title].mean(1)])
    for title, other in (("Gain in points", BEFORE), ("  over more softmax", CONTROL)):
        row(title, [*map(difference, found[TRIPLET], found[other])])


if __name__ == "__main__":
    typer.run(main)
