"""For each architecture, the network and the phases that train it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import torch
from torch import nn

from drivers.files.photos import read_photo
from training.herb import distil, recipes, teacher
from training.herb.lessons import Lessons
from training.herb.loop import Phase, outputs_of
from training.herb.networks import mspyranet, vgg
from training.herb.networks.backbone import BACKBONE
from training.herb.networks.base import Classifier, Normalise
from training.herb.options import Arch, Branch, Options, Size

Convolve = Callable[[nn.Module, Lessons], np.ndarray]


@dataclass(frozen=True)
class Course:
    network: Classifier  # what the phases train
    phases: list[Phase]
    embedder: nn.Module  # from pixels to features: the network's, after any layers left out of it


def convolve(convolutions: nn.Module, lessons: Lessons) -> np.ndarray:
    return outputs_of(convolutions, lessons.views(), len(lessons), "Running the convolutions")


def plan_course(
    lessons: Lessons,
    classes: int,
    options: Options,
    wanted: Callable[[], np.ndarray] | None = None,
    convolve: Convolve = convolve,
) -> Course:
    """`wanted` and `convolve` let a caller bring what the teacher and frozen layers gave before."""
    torch.manual_seed(options.seed)
    if options.arch is Arch.VGG16:
        return _vgg16(lessons, classes, options, convolve)
    wanted = wanted or cache(
        partial(teacher.teacher_targets, lessons.paths, options.backbone or BACKBONE)
    )
    if options.arch is Arch.MSPYRANET:
        return _mspyranet(lessons, classes, options, wanted)
    network = distil.student(classes, options.student or distil.STUDENT)
    phases = distil.distil_phases(lessons, options.epochs, options.batch, wanted)
    return Course(network, phases, network.embedder)


def _mspyranet(
    lessons: Lessons, classes: int, options: Options, wanted: Callable[[], np.ndarray]
) -> Course:
    pixels = np.concatenate([read_photo(jpeg)[::8, ::8].reshape(-1, 3) for jpeg in lessons.jpegs])
    network = mspyranet.mspyranet(
        classes + (teacher.WIDTH if options.distil else 0),
        mspyranet.SIZES[options.size.value],
        Normalise(pixels.mean(0) / 255, (pixels.std(0) + 1) / 255),
        [branch.value for branch in Branch if branch not in options.without],
    )
    length = options.epochs, options.batch
    if options.size is Size.PAPER:
        phases = recipes.mspyranet_phases(lessons, *length)
    else:
        phases = recipes.compact_phases(lessons, *length, wanted if options.distil else None)
    return Course(network, phases, network.embedder)


def _vgg16(lessons: Lessons, classes: int, options: Options, convolve: Convolve) -> Course:
    convolutions, network = vgg.vgg16(classes, lessons.side, options.backbone or vgg.BACKBONE)
    embedder = nn.Sequential(convolutions, network.embedder)
    if not options.frozen:
        network.embedder = embedder
    maps = cache(lambda: convolve(convolutions, lessons)) if options.frozen else None
    phases = recipes.vgg16_phases(lessons, options.epochs, options.batch, maps)
    return Course(network, phases, embedder)
