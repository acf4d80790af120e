"""Rebuilds the shipped herb bundles. `herbs-20` needs the public photos in HERBSCREEN_DATA."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch import Tensor, nn

from drivers.files.photos import encode_jpeg, find_photos, read_photo
from edge.assays.herb.examples import encode_whole_view, make_examples, thumbnails_attachment
from edge.assays.herb.foreign.fitting import fit_foreign
from edge.assays.identity.folders import OTHER
from edge.cli.output import note
from edge.inference.design import Design, Trained
from edge.measure.views import decode_side, shrink
from export.pipeline import export_bundle
from training.herb.distil import STUDENT
from training.herb.fitting import contract, fit_herbs, photo_graph
from training.herb.networks.base import Normalise, timm_network
from training.herb.options import Arch, Options
from training.herb.others import ALSO_IN_UNKNOWN, herb_of
from training.herb.simulation import SimulatedCameras
from training.photos import list_photos, read_photo_set

DEMO_SIDE = 96
DEMO_LOTS = range(1000, 1096)
DEMO_FRAMES = ((320, 240), (640, 480), (1280, 960), (640, 360), (1280, 720), (480, 480))
THUMBNAIL_SIDE = 64
CREDIT = (
    "Photos: github.com/boyinbin/Chinese-Herbal-Medicine (doi:10.3390/app15084271). "
    "Teacher: DINOv2-small (Meta AI). Student: MobileNetV4-Conv-Small, weights from timm. "
    "Negatives: the collections that edge/bundles/others/README.md lists."
)


class TextureFeatures(nn.Module):
    """The mean responses of a pretrained network's first stages: enough for simulated trays."""

    def __init__(self) -> None:
        super().__init__()
        source = timm_network(STUDENT)
        stem = nn.Sequential(Normalise(), source.conv_stem, source.bn1)
        self.stages = nn.ModuleList([stem, *source.blocks[:3]])
        self.register_buffer("centre", torch.zeros(1))
        self.register_buffer("spread", torch.ones(1))
        self.eval()

    def forward(self, pixels: Tensor) -> Tensor:
        means = []
        for stage in self.stages:
            pixels = stage(pixels)
            means.append(pixels.relu().mean((2, 3)))
        return (torch.cat(means, 1) - self.centre) / self.spread

    @torch.no_grad()
    def standardise(self, views: Tensor) -> None:
        features = self(views)
        self.centre = features.mean(0)
        self.spread = features.std(0) + 0.2 * features.std(0).median()


def build(folder: Path) -> None:
    build_demo(folder / "demo-herb")
    if data := os.environ.get("HERBSCREEN_DATA"):
        with TemporaryDirectory() as scratch:
            build_twenty(Path(data) / "herbs", folder / "herbs-20", Path(scratch))
    else:
        note("herbs-20 stays as it is, since HERBSCREEN_DATA is not set.")


def build_demo(out: Path) -> None:
    cameras = SimulatedCameras(sizes=DEMO_FRAMES)
    with TemporaryDirectory() as scratch:
        cameras.collect_herbs(DEMO_LOTS, Path(scratch))
        ids, listed = list_photos(Path(scratch))
        keep = partial(encode_whole_view, DEMO_SIDE)
        photos = read_photo_set(ids, listed, decode_side(DEMO_SIDE), keep)
        examples = make_examples(photos)
        foreign = fit_foreign(photos, ids)
    network = TextureFeatures()
    views = np.stack([read_photo(view) for view in photos.kept])
    network.standardise(torch.from_numpy(views))
    record = {"photos": len(listed), "backbone": STUDENT, "data": "the simulated bench"}
    design = Design("herb", "texture", ids, contract(DEMO_SIDE), training=record)
    trained = Trained(design, photo_graph(network, DEMO_SIDE), examples, foreign)
    small = [encode_jpeg(shrink(view, THUMBNAIL_SIDE), 55) for view in views]
    pictures = thumbnails_attachment(photos.roster.names, small)
    # INT8 arithmetic moves these features by a sixth of their spread, and saves only 0.1 ms.
    export_bundle(trained, out, precision="fp16", shipped=True, attachments=pictures)


def build_twenty(herbs: Path, out: Path, scratch: Path) -> None:
    negatives = filed_by_herb(herbs / "others", scratch / OTHER)
    options = Options(Arch.FAST, negatives, epochs=50)
    trained = fit_herbs(herbs / "train", options, scratch / "fast")
    assert trained
    ship_twenty(trained, out)


def filed_by_herb(others: Path, folder: Path) -> Path:
    """So that each herb is left out whole. Those that the model is scored on are not used."""
    for photo in find_photos(others):
        if (herb := herb_of(photo)) not in ALSO_IN_UNKNOWN:
            (folder / herb).mkdir(parents=True, exist_ok=True)
            (folder / herb / f"{photo.parent.name}-{photo.name}").symlink_to(photo.resolve())
    return folder


def ship_twenty(trained: Trained, out: Path) -> None:
    design = replace(trained.design, training={**trained.design.training, "credit": CREDIT})
    card = Path(__file__).with_name("model-card.md").read_bytes()
    export_bundle(
        replace(trained, design=design), out, shipped=True, attachments={"model-card.md": card}
    )
