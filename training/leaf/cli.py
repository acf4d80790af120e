"""`edge-cli train leaf`."""

from pathlib import Path
from typing import Annotated

import typer

from drivers.errors import ConfigError
from edge.assays.days import photo_days_advice
from edge.assays.identity.summary import describe
from edge.cli.output import printable
from edge.inference.bundle import Bundle, require_free
from export.pipeline import export_bundle
from training.leaf.classifiers import ClassifierName
from training.leaf.fitting import Arch, LeafOptions, fit_leaves

REGION_SIDES = (220, 280)
APPLIES_TO = {"backbone": "accurate", "classifier": "texture", "region": "texture"}


def train_leaf(
    out: Annotated[Path, typer.Option(help="A new folder for the model.")],
    photos: Annotated[
        Path | None, typer.Argument(help="A sub-folder for each species, one leaf a photo.")
    ] = None,
    readings: Annotated[
        Path | None, typer.Option(help="A table: species, photo, group_id, and a column per band.")
    ] = None,
    arch: Annotated[
        Arch | None, typer.Option(help="Default: accurate, or bands if there are no photos.")
    ] = None,
    backbone: Annotated[
        str | None, typer.Option(help="accurate: a timm name, or local-dir:FOLDER.")
    ] = None,
    classifier: Annotated[ClassifierName, typer.Option(help="texture: its classifier.")] = "mlp",
    region: Annotated[int, typer.Option(help="texture: 220 or 280 pixels a region.")] = 280,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Train a leaf model from photos, radiometer readings or both, and write a checked bundle."""
    if not photos and not readings:
        raise ConfigError("Give a folder of photos, --readings, or both.")
    arch = arch or ("accurate" if photos else "bands")
    if (arch == "bands") == bool(photos):
        raise ConfigError(f"--arch {arch} {'takes no' if photos else 'needs a folder of'} photos.")
    options = LeafOptions(arch, backbone, classifier, region, seed)
    for name, applies in APPLIES_TO.items():
        if arch != applies and getattr(options, name) != getattr(LeafOptions(arch), name):
            raise ConfigError(f"--{name} does not apply to --arch {arch}.")
    if region not in REGION_SIDES:
        raise ConfigError(f"--region is 220 or 280, not {region}.")
    require_free(out)
    trained = fit_leaves(photos, readings, options)
    advice = photo_days_advice(photos) if photos else []
    export_bundle(trained, out, summary=lambda bundle: _summary(bundle, advice))
    print(printable(f"The model is in {out}."))


def _summary(bundle: Bundle, advice: list[str]) -> list[str]:
    head = bundle.head("onnxruntime")
    alone = [
        "The {} alone identifies {} of {}.".format(sense, *head.validation[f"{sense}_top1"])
        for sense in ("camera", "radiometer")
        if f"{sense}_top1" in head.validation
    ]
    return [*describe(head, advice), *alone]
