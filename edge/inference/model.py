"""A bundle loaded on one back end."""

from pathlib import Path
from typing import get_args

import numpy as np

from drivers.errors import ConfigError
from edge.inference.bundle import Bundle
from edge.inference.manifest import Target
from edge.inference.onnx_runtime import OnnxRunner, require_cuda
from edge.inference.runner import Backend, Runner
from edge.result import Provenance


class Model:
    def __init__(self, bundle: Bundle, target: Target, backend: str, runner: Runner) -> None:
        self.bundle = bundle
        self.design = bundle.design
        self.head = bundle.head(target)
        self.provenance = Provenance(self.design.assay, bundle.id, backend, self.design.demo_only)
        self._runner = runner
        self._known = bundle.known(target)
        if fault := self._known.fault(runner.run):
            raise ConfigError(
                f"The model in {bundle.folder} gives wrong answers to its known inputs on the "
                f"{backend} back end, so it is not used: {fault}."
            )

    def run(self, batch: np.ndarray) -> np.ndarray:
        """One row of outputs for each row of the batch. Any thread may call it."""
        expected = self._known.inputs.shape[1:]
        if batch.shape[1:] != expected:
            raise ValueError(f"The model takes rows of the shape {expected}, not {batch.shape[1:]}")
        return self._runner.run(batch) if len(batch) else self._known.outputs[:0]

    def close(self) -> None:
        self._runner.close()


def load_model(folder: Path | str, backend: str = "cpu", engine_cache: Path | None = None) -> Model:
    if backend not in get_args(Backend):
        raise ConfigError(f"The back end is one of {', '.join(get_args(Backend))}, not {backend}.")
    bundle = Bundle(folder)
    if backend == "tensorrt":
        raise ConfigError("The tensorrt back end is missing.")
    if backend == "cuda":
        require_cuda()
    if bundle.manifest.cpu_only:
        backend = "cpu"
    target: Target = "onnxruntime" if backend == "cpu" else "tensorrt"
    return Model(bundle, target, backend, OnnxRunner(bundle.graph(target), cuda=backend == "cuda"))
