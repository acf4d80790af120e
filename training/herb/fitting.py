"""From folders of photos to a trained graph and its examples."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from drivers.errors import ConfigError
from edge.assays.herb.examples import encode_whole_view, make_examples
from edge.assays.herb.foreign.fitting import fit_foreign
from edge.assays.identity.roster import NEGATIVE
from edge.assays.origin import is_simulated
from edge.inference.design import Design, Trained
from edge.measure.views import decode_side
from training.herb.loop import rank
from training.herb.networks.backbone import BACKBONE, Backbone
from training.herb.options import Arch, Options
from training.herb.tuning import tune
from training.onnx_graph import to_onnx
from training.photos import list_negatives, list_photos, read_photo_set


def fit_herbs(folder: Path, options: Options, checkpoint: Path) -> Trained | None:
    """None in all of torchrun's processes but the first."""
    ids, listed = list_photos(folder)
    if options.negatives:
        inside = {photo.path.resolve() for photo in listed if photo.label == NEGATIVE}
        listed += [p for p in list_negatives(options.negatives) if p.path.resolve() not in inside]
    if len({photo.label for photo in listed}) < 2:
        raise ConfigError(
            f"{folder} holds only {ids[0]}. Add a sub-folder for another herb, or give --negatives."
        )
    side = options.view_side
    photos = read_photo_set(ids, listed, decode_side(side), partial(encode_whole_view, side))
    record: dict[str, Any] = {"photos": len(photos.photos), "seed": options.seed}
    if options.arch is Arch.ACCURATE:
        record["backbone"] = options.backbone or BACKBONE
        network, unseen = Backbone(record["backbone"], side), None
    else:
        network, unseen, took = tune(photos, len(ids), options, checkpoint)
        record |= took
    if options.arch is Arch.MSPYRANET:
        record |= {"size": options.size.value, "without": [b.value for b in options.without]}
    if rank() > 0:
        return None
    simulated = is_simulated(photo.path for photo in listed)
    design = Design("herb", options.arch.value, ids, contract(side), simulated, record)
    graph, examples = photo_graph(network, side), make_examples(photos, unseen)
    return Trained(design, graph, examples, fit_foreign(photos, ids))


def contract(side: int) -> dict[str, Any]:
    return {"side": side, "pixels": "uint8 RGB"}


def photo_graph(network: torch.nn.Module, side: int) -> bytes:
    example = np.random.default_rng(0).integers(256, size=(1, side, side, 3), dtype=np.uint8)
    return to_onnx(network, example, dynamic_batch=False)
