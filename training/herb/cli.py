"""`edge-cli train herb`."""

from pathlib import Path
from typing import Annotated

import typer

from drivers.errors import ConfigError
from edge.assays.days import photo_days_advice
from edge.assays.herb.foreign.fitting import describe_foreign
from edge.assays.identity.summary import describe
from edge.cli.output import printable
from edge.inference.bundle import Bundle, require_free
from export.pipeline import export_bundle
from training.herb.fitting import fit_herbs
from training.herb.options import Arch, Branch, Options, Size

TUNED = (Arch.FAST, Arch.MSPYRANET, Arch.VGG16)
APPLIES_TO = {
    "backbone": (Arch.ACCURATE, Arch.FAST, Arch.VGG16),
    "student": (Arch.FAST,),
    "size": (Arch.MSPYRANET,),
    "without": (Arch.MSPYRANET,),
    "distil": (Arch.MSPYRANET,),
    "frozen": (Arch.VGG16,),
    **dict.fromkeys(("epochs", "batch", "minutes", "checkpoint"), TUNED),
}
WITHOUT_OTHERS = (
    "This network has no other herbs to go by, so it holds more. Give it 100 photos or more of "
    "other goods, of 5 kinds or more, in a sub-folder _other or with --negatives."
)


def train_herb(
    photos: Annotated[
        Path,
        typer.Argument(help="A sub-folder for each herb; in it, optionally, one for each lot."),
    ],
    out: Annotated[Path, typer.Option(help="A new folder for the model.")],
    arch: Annotated[Arch, typer.Option(help="The network.")] = Arch.ACCURATE,
    negatives: Annotated[
        Path | None, typer.Option(help="Photos of look-alikes and other things that must not pass.")
    ] = None,
    backbone: Annotated[
        str | None, typer.Option(help="Pretrained weights: a timm name, or local-dir:FOLDER.")
    ] = None,
    student: Annotated[str | None, typer.Option(help="fast: the small network, likewise.")] = None,
    size: Annotated[Size, typer.Option(help="mspyranet: its size.")] = Size.COMPACT,
    without: Annotated[
        list[Branch] | None, typer.Option(help="mspyranet: a branch to leave out.")
    ] = None,
    distil: Annotated[
        bool, typer.Option("--distil", help="Compact mspyranet: learn from `accurate` too.")
    ] = False,
    frozen: Annotated[
        bool, typer.Option("--frozen", help="vgg16: tune only the dense layers, as suits a CPU.")
    ] = False,
    side: Annotated[int | None, typer.Option(min=32, max=640, help="View size in pixels.")] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over the photos.")] = None,
    batch: Annotated[int | None, typer.Option(min=2, help="Photos a step and process.")] = None,
    minutes: Annotated[
        float | None, typer.Option(min=0.01, help="Shorten the schedule to fit this time.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    checkpoint: Annotated[
        Path | None,
        typer.Option(help="A file to resume from and keep. Default: OUT.checkpoint, until done."),
    ] = None,
) -> None:
    """Train a herb model, and write a checked bundle. Run it again to resume."""
    options = Options(
        arch=arch,
        negatives=negatives,
        backbone=backbone,
        student=student,
        size=size,
        without=tuple(sorted(set(without or ()))),
        distil=distil,
        frozen=frozen,
        side=side,
        epochs=epochs,
        batch=batch,
        minutes=minutes,
        seed=seed,
        checkpoint=checkpoint,
    )
    applies_to = APPLIES_TO | ({"backbone": tuple(Arch)} if distil else {})  # names the teacher
    for name, archs in applies_to.items():
        if arch not in archs and getattr(options, name) != getattr(Options(), name):
            raise ConfigError(f"--{name} does not apply to --arch {arch.value}.")
    if distil and size is Size.PAPER:
        raise ConfigError(
            "--distil does not apply to --size paper, which keeps the paper's recipe."
        )
    require_free(out)
    if checkpoint and out.resolve() in checkpoint.resolve().parents:
        raise ConfigError(f"The checkpoint must lie outside {out}, which holds only the model.")
    progress = checkpoint or Path(f"{out.resolve()}.checkpoint")
    trained = fit_herbs(photos, options, progress)
    if trained is None:
        return
    foreign = describe_foreign(trained.attachments, trained.design.labels)
    advice = [*photo_days_advice(photos), *foreign]
    export_bundle(trained, out, summary=lambda bundle: _summary(bundle, advice))
    if arch in TUNED and not checkpoint:
        progress.unlink()
    print(printable(f"The model is in {out}."))


def _summary(bundle: Bundle, advice: list[str]) -> list[str]:
    head = bundle.head("onnxruntime")
    hint = [] if head.validation["many_others"] else [WITHOUT_OTHERS]
    return describe(head, [*hint, *advice])
