"""Trains a network on most of the photos. The rest are kept for its thresholds."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from drivers.errors import ConfigError
from drivers.files.photos import read_photo
from edge.assays.groups import grouped_folds
from edge.assays.identity.photos import PhotoSet
from edge.assays.identity.roster import NEGATIVE, Roster
from edge.cli.output import note
from training.herb.courses import plan_course
from training.herb.lessons import Lessons
from training.herb.loop import Run, earlier_job, train, training_device
from training.herb.networks.textured import Textured
from training.herb.options import Arch, Options

NOT_PART_OF_THE_JOB = ("negatives", "minutes", "checkpoint")
MOST_VIEWS = 2000


def tune(
    photos: PhotoSet, classes: int, options: Options, checkpoint: Path
) -> tuple[torch.nn.Module, np.ndarray, dict[str, Any]]:
    """Gives the network to deploy, the photos that it never saw, and what the training took."""
    roster = photos.roster
    held_out = earlier_job(checkpoint).get("held_out") or _hold_out(roster, options.seed)
    unseen = np.isin(np.arange(len(photos.photos)), held_out) | (roster.labels == NEGATIVE)
    seen = roster[~unseen]
    if len(np.unique(seen.labels)) < 2:
        raise ConfigError("There are too few photos to train a network. Use --arch accurate.")
    paths = [photos.photos[row].path for row in np.flatnonzero(~unseen)]
    lessons = Lessons.read(paths, seen.labels, seen.groups, options.view_side)
    course = plan_course(lessons, classes, options)
    job = describe_job(options, photos.digest, held_out)
    run = Run(checkpoint, job, options.seed, _minutes(options, lessons))
    spent = train(course.network, course.phases, run)
    took = {
        "device": training_device().type,
        "steps": spent.steps,
        "epochs": round(spent.photos / len(lessons), 1),
        "minutes": round(spent.seconds / 60, 1),
        "cpu_minutes": round(spent.cpu_seconds / 60, 1),
    }
    if options.arch is not Arch.FAST:
        return course.embedder, unseen, took
    views = np.stack([*map(read_photo, photos.kept[:: len(photos.kept) // MOST_VIEWS + 1])])
    return Textured(course.embedder, torch.from_numpy(views)), unseen, took


def describe_job(options: Options, digest: str, held_out: list[int]) -> dict[str, Any]:
    chosen = {
        f"--{name}": str(value)
        for name, value in asdict(options).items()
        if name not in NOT_PART_OF_THE_JOB and value is not False
    }
    return {**chosen, "photos": digest, "held_out": held_out}


def _hold_out(roster: Roster, seed: int) -> list[int]:
    """A quarter of a small set, down to a tenth of a large one."""
    units = roster.split_units()
    folds = int(np.clip(len(np.unique(units)) // 250, 4, 10))
    return np.flatnonzero(grouped_folds(units, folds, roster.labels, seed) == 0).tolist()


def _minutes(options: Options, lessons: Lessons) -> float | None:
    """The papers' schedules would keep a CPU busy for days."""
    if options.minutes or options.epochs or training_device().type == "cuda":
        return options.minutes
    minutes = int(np.clip(len(lessons) // 80, 1, 30))
    note(f"Without a GPU, training takes {minutes} min at most. --minutes or --epochs changes it.")
    return minutes
