"""The `accurate` network as export deploys it, against PyTorch and ONNX Runtime in FP32."""

import numpy as np
import onnxruntime
import torch

from benchmarks.timing import race
from edge.inference.onnx_runtime import OnnxRunner, usable_cores
from export.int8_cpu import int8_for_cpu
from export.simplify import simplify
from training.herb.fitting import photo_graph
from training.herb.networks.backbone import SIDE, Backbone

SMALL_SIDE = 154  # meets the goal for speed, but is less accurate


def deployed(side: int) -> tuple[OnnxRunner, np.ndarray]:
    """With a photo for it. The pixels do not affect the time, so noise serves to calibrate."""
    photos = np.random.default_rng(0).integers(256, size=(4, side, side, 3), dtype=np.uint8)
    graph = simplify(photo_graph(Backbone(side=side), side), photos[:1])
    return OnnxRunner(int8_for_cpu(graph, photos)), photos[:1]


def main() -> None:
    (ours, photo), (small, small_photo) = deployed(SIDE), deployed(SMALL_SIDE)
    network, cores = Backbone(), usable_cores()
    trained = photo_graph(network, SIDE)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cores
    session = onnxruntime.InferenceSession(trained, options, ["CPUExecutionProvider"])
    torch.set_num_threads(cores)
    with torch.inference_mode():
        contenders = {
            "herbscreen, INT8": lambda: ours.run(photo),
            f"herbscreen, INT8, --side {SMALL_SIDE}": lambda: small.run(small_photo),
            "ONNX Runtime, FP32": lambda: session.run(None, {"input": photo}),
            "PyTorch, FP32": lambda: network(torch.from_numpy(photo)),
        }
        race(f"DINOv2-small, one {SIDE} px photo, {cores} threads", contenders, rounds=21)


if __name__ == "__main__":
    main()
