"""MSPyraNet at the paper's size: one optimiser step, then its ONNX graph against PyTorch.

python -m benchmarks.mspyranet_paper  (needs about 8 GB of memory)
"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from drivers.files.photos import encode_jpeg
from edge.inference.onnx_runtime import OnnxRunner
from training.herb.fitting import photo_graph
from training.herb.lessons import Lessons
from training.herb.loop import Run, train
from training.herb.networks.base import Normalise
from training.herb.networks.mspyranet import SIZES, mspyranet
from training.herb.recipes import mspyranet_phases

SIDE = 224


def main() -> None:
    torch.manual_seed(0)
    photos = np.random.default_rng(0).integers(256, size=(2, SIDE, SIDE, 3), dtype=np.uint8)
    lessons = Lessons([*map(encode_jpeg, photos)], np.arange(2), np.arange(2), SIDE)
    network = mspyranet(20, SIZES["paper"], Normalise())
    sums = [part.double().sum().item() for part in network.parameters()]
    (phase,) = mspyranet_phases(lessons, epochs=1, batch=2)
    with TemporaryDirectory() as scratch:
        spent = train(network, [replace(phase, steps=1)], Run(Path(scratch, "checkpoint"), {}))
    moved = np.not_equal(sums, [part.double().sum().item() for part in network.parameters()])
    print(f"{sum(part.numel() for part in network.parameters()):,} parameters")
    print(f"One step, {spent.cpu_seconds:.0f} CPU s, moved {moved.sum()} of {len(moved)} tensors")
    exported = OnnxRunner(photo_graph(network.embedder, SIDE)).run(photos[:1])
    with torch.inference_mode():
        expected = network.embedder(torch.from_numpy(photos[:1])).numpy()
    error = np.abs(exported - expected).max() / np.abs(expected).max()
    print(f"ONNX Runtime differs from PyTorch by {error:.1e} of the largest output")


if __name__ == "__main__":
    main()
