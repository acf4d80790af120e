"""MSPyraNet beside its paper's 89.2%, trained as `train herb --arch mspyranet` trains it.

python -m benchmarks.paper_mspyranet [--epochs 100] [--size paper] [--default-model MODEL]

As in the paper, a random tenth of the files is held out, whether or not the rest holds crops and
edits of them. No photo of herbs/test has a copy in training. Run it again to resume.
"""

from functools import cache, partial
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer

from benchmarks.paper_photos import WORK, HerbPhotos, difference, trained
from edge.assays.identity.fit import fit_identity
from edge.assays.identity.head import Identity, unit
from edge.assays.identity.roster import Roster
from edge.inference.bundle import Bundle
from training.herb.courses import Course, plan_course
from training.herb.loop import outputs_of
from training.herb.networks.backbone import BACKBONE
from training.herb.options import Arch, Options, Size
from training.herb.teacher import main_axes
from training.identity_scores import share

PAPER = "89.2%"


def stored_targets(model: Path, photos: HerbPhotos) -> np.ndarray:
    source = Bundle(model).contents().source
    if source is None or source.trained.design.training.get("backbone") != BACKBONE:
        raise typer.BadParameter(f"{model} is not a default model.")
    outputs = dict(zip(source.trained.examples["names"], source.outputs, strict=True))
    if missing := set(photos.names) - set(outputs):
        raise typer.BadParameter(f"{model} was not trained on {min(missing)} of herbs/train.")
    return main_axes(np.stack([outputs[name] for name in photos.names]))


def features_of(course: Course, photos: HerbPhotos, side: int, turns: int = 0) -> np.ndarray:
    views = (np.rot90(view, turns) for view in photos.views(side))
    return outputs_of(course.embedder, views, len(photos.names), "Judging photos")


def report(course: Course, side: int, train: HerbPhotos, tenth: HerbPhotos) -> np.ndarray:
    """Prints the rows. Gives which photos of herbs/test are named rightly."""

    def right(features: np.ndarray, photos: HerbPhotos) -> np.ndarray:
        with torch.no_grad():
            logits = course.network.logits(torch.from_numpy(features))[:, : len(photos.ids)]
        return logits.argmax(1).numpy() == photos.labels

    def row(title: str, hits: np.ndarray, beside: str = "") -> None:
        print(f"  {title:<52}{share(hits.tolist())!s:<38}{beside}".rstrip(), flush=True)

    test = HerbPhotos.read("test")
    tested, learnt = features_of(course, test, side), features_of(course, train, side)
    hits = right(features_of(course, tenth, side), tenth)
    copied = np.isin(tenth.groups, train.groups)
    row("A random tenth of the files, as in the paper", hits, f"paper {PAPER}")
    row("  those with a crop or edit in training", hits[copied])
    row("  the others", hits[~copied])
    turned = right(features_of(course, train, side, turns=1), train)
    row("Turned training photos, as if split after turning", turned, f"paper {PAPER}")
    row("herbs/test", right(tested, test), "goal 85%")
    head = fit_identity(
        unit(learnt), Roster.plain(train.labels, train.names, train.groups), test.ids
    )
    scores = Identity(head, test.ids).match(unit(tested)).scores
    row("  with the station's head for the softmax layer", scores.argmax(1) == test.labels)
    return right(tested, test)


def main(
    epochs: int = 100,
    size: Size = Size.COMPACT,
    default_model: Annotated[
        Path | None, typer.Option(help="One of herbs/train, whose stored features save 7 minutes.")
    ] = None,
    work: Annotated[Path, typer.Option(help="Keeps the checkpoints.")] = WORK,
) -> None:
    photos = HerbPhotos.read("train")
    held_out = np.random.default_rng(0).permutation(len(photos.names)) < len(photos.names) // 10
    train, hits = photos[~held_out], []

    wanted = cache(partial(stored_targets, default_model, train)) if default_model else None
    for distil in (False, True) if size is Size.COMPACT else (False,):
        options = Options(Arch.MSPYRANET, size=size, distil=distil, epochs=epochs)
        course = plan_course(train.lessons(options.view_side), len(train.ids), options, wanted)
        name = f"mspyranet-{size.value}-{epochs}{'-distilled' if distil else ''}.checkpoint"
        spent = trained(course.network, course.phases, options, train, work / name)
        weights = sum(part.numel() for part in course.embedder.parameters())
        print(
            f"{'Distilled from the default model' if distil else 'From scratch'}: {weights:,} "
            f"weights, {options.view_side} px, {epochs} epochs of {len(train.names)} photos, "
            f"{spent.cpu_seconds / 60:.1f} CPU minutes (paper: 224 px, 200 epochs of 4 x 3,140)"
        )
        hits.append(report(course, options.view_side, train, photos[held_out]))
    if size is Size.COMPACT:
        print(f"Distilling gains {difference(hits[1], hits[0])} points on herbs/test")


if __name__ == "__main__":
    typer.run(main)
