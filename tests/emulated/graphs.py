"""Writes one small graph of each kind that training and export make, with its known answers.

python -m tests.emulated.graphs FOLDER
"""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import get_args

import numpy as np
import torch

from edge.inference.onnx_runtime import OnnxRunner
from edge.measure.leaf_texture import FEATURE_NAMES
from export import recipes, sample
from export.simplify import simplify
from tests.support import toy_networks
from tests.support.powder import NM, blends
from tests.support.toy_assay import photos
from training.herb.networks.base import Normalise
from training.herb.networks.mspyranet import Dimensions, mspyranet
from training.leaf.classifiers import ClassifierName, RegionVote
from training.leaf.graphs import bands_graph, texture_graph
from training.onnx_graph import to_onnx
from training.powder.architectures import ARCHITECTURES
from training.powder.samples import Samples

KNOWN_INPUTS = 3


def networks():
    pixels = photos(each=6)["pixels"]
    yield "convnet", toy_networks.graph_of(toy_networks.convnet), pixels
    yield "transformer", toy_networks.graph_of(toy_networks.transformer), pixels
    torch.manual_seed(0)
    small = mspyranet(4, Dimensions(depths=(1, 1), widths=(32, 64)), Normalise()).embedder
    yield "mspyranet", simplify(to_onnx(small, pixels, dynamic_batch=False), pixels[:1]), pixels


def powder_models():
    made = blends(range(6))
    samples = Samples(NM, made.spectra, made.truth, made.lots)
    for name, architecture in ARCHITECTURES.items():
        if not name.startswith("cnn-"):  # parts of `cnn`
            yield f"powder-{name}", architecture.fit(samples).graph, made.spectra


def leaf_models():
    labels = np.arange(12) % 3
    noise = np.random.default_rng(0).normal(size=(12, 5, len(FEATURE_NAMES)))
    features = (noise + labels[:, None, None]).astype(np.float32)
    for name in get_args(ClassifierName):
        yield (
            f"leaf-{name}",
            texture_graph(RegionVote.fit(features, labels, name), features),
            features,
        )
    yield "leaf-bands", bands_graph(5), features[..., 0]


def write(folder, name, trained, inputs, recipe):
    if graph := recipe.make(trained, inputs):
        least = recipe.known_tolerance * sample.spread(OnnxRunner(trained).run(inputs))
        known = sample.known_answers(graph, trained, inputs[:KNOWN_INPUTS], least)
        stem = folder / f"{name} {recipe.name}"
        stem.with_suffix(".onnx").write_bytes(graph)
        np.savez(stem.with_suffix(".npz"), **asdict(known))


def main(folder):
    folder.mkdir()
    for name, trained, inputs in (*networks(), *powder_models(), *leaf_models()):
        lowered = name in ("convnet", "transformer", "mspyranet", "powder-cnn")
        for recipe in recipes.SMALLEST_FIRST if lowered else [recipes.FP32]:
            write(folder, name, trained, inputs, recipe)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
