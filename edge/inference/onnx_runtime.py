"""The `cpu` and `cuda` back ends."""

import os
from functools import cache
from typing import Any

import numpy as np

from drivers.errors import ConfigError
from edge.inference.runner import in_chunks, library

CUDA = "CUDAExecutionProvider"
LARGEST_BATCH = 256
MOST_THREADS = 8
SMALL_GRAPH_BYTES = 200_000  # waking a second thread costs such a graph more than it saves
INPUT_TYPES = {"tensor(float)": np.float32, "tensor(double)": np.float64, "tensor(uint8)": np.uint8}
# On the CPU, SkipLayerNormalization is several times slower than the two nodes it replaces.
SLOW_FUSIONS = ["SkipLayerNormFusion"]
# A graph of one node, c = MatMulInteger(a: uint8[8, 8], b: int8[8, 8]).
INT8_PROBE = bytes.fromhex(
    "08083a5c0a180a01610a0162120163220d4d61744d756c496e74656765721201675a130a0161120e0a0c0802"
    "12080a0208080a0208085a130a0162120e0a0c080312080a0208080a02080862130a0163120e0a0c08061208"
    "0a0208080a02080842040a001011"
)


class OnnxRunner:
    def __init__(self, graph: bytes, cuda: bool = False, threads: int | None = None) -> None:
        runtime = require_cuda() if cuda else library("onnxruntime", "cpu")
        threads = threads or (1 if len(graph) < SMALL_GRAPH_BYTES else usable_cores())
        providers = [(CUDA, {"use_tf32": "0"})] if cuda else ["CPUExecutionProvider"]
        try:
            self._session = runtime.InferenceSession(
                graph,
                _options(runtime, threads),
                providers,
                disabled_optimizers=[] if cuda else SLOW_FUSIONS,
            )
        except Exception as error:  # its errors share no other base
            raise ConfigError(
                f"ONNX Runtime {runtime.__version__} cannot load the model: {error}"
            ) from error
        self._session.disable_fallback()
        if cuda and CUDA not in self._session.get_providers():
            raise ConfigError(
                "ONNX Runtime's CUDA provider did not start. Check that this build of "
                "onnxruntime-gpu matches the machine's CUDA and cuDNN."
            )
        (described,) = self._session.get_inputs()
        self._type = INPUT_TYPES[described.type]
        length = described.shape[0]
        self._batch = length if isinstance(length, int) else LARGEST_BATCH

    def run(self, batch: np.ndarray) -> np.ndarray:
        return in_chunks(
            self._run, batch.astype(self._type, casting="same_kind", copy=False), self._batch
        )

    def close(self) -> None:
        """The session goes with its last reference, so a run in another thread still ends."""

    def _run(self, batch: np.ndarray) -> np.ndarray:
        return self._session.run(["output"], {"input": batch})[0]


def require_cuda() -> Any:
    runtime = library("onnxruntime", "cuda")
    if CUDA not in runtime.get_available_providers():
        raise ConfigError(
            "The cuda back end needs onnxruntime-gpu, and the ONNX Runtime installed here has no "
            "CUDA provider. Install it, or choose another back end."
        )
    return runtime


def usable_cores() -> int:
    """Obeys OMP_NUM_THREADS, as the other numerical libraries do."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores or 1, int(asked) if asked.isdecimal() else MOST_THREADS))


def _options(runtime: Any, threads: int) -> Any:
    options = runtime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Workers spin between the layers of one run, and sleep when it ends.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    if int8_saturates():  # the exact kernels are half as fast, so they are not taken everywhere
        options.add_session_config_entry("session.x64quantprecision", "1")
    return options


@cache
def int8_saturates() -> bool:
    """An x86 CPU without VNNI sums pairs of INT8 products in 16 bits, where they overflow."""
    runtime = library("onnxruntime", "cpu")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    session = runtime.InferenceSession(INT8_PROBE, options, ["CPUExecutionProvider"])
    inputs = {"a": np.full((8, 8), 255, np.uint8), "b": np.full((8, 8), 127, np.int8)}
    return bool((session.run(None, inputs)[0] != 8 * 255 * 127).any())
