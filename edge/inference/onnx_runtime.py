"""The `cpu` and `cuda` back ends."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import numpy as np

from drivers.errors import ConfigError
from edge.inference.runner import Backend, in_chunks, library

CUDA = "CUDAExecutionProvider"
LARGEST_BATCH = 256
MOST_THREADS = 8
SMALL_GRAPH_BYTES = 200_000  # waking a second thread costs such a graph more than it saves
INPUT_TYPES = {"tensor(float)": np.float32, "tensor(double)": np.float64, "tensor(uint8)": np.uint8}
# On the CPU, SkipLayerNormalization is several times slower than the two nodes it replaces.
SLOW_FUSIONS = ["SkipLayerNormFusion"]
CORES = Path("/sys/devices/system/cpu")
ABORTS_WITH_CORES_OFF = {f"1.{minor}" for minor in range(19, 27)}  # on Arm, by a wrong index


class OnnxRunner:
    def __init__(self, graph: bytes, cuda: bool = False, threads: int | None = None) -> None:
        runtime = require_cuda() if cuda else _runtime("cpu")
        threads = threads or (1 if len(graph) < SMALL_GRAPH_BYTES else usable_cores())
        providers = [(CUDA, {"use_tf32": "0"})] if cuda else ["CPUExecutionProvider"]
        try:
            with _as_file(graph) as path:
                self._session = runtime.InferenceSession(
                    path,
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
        batch = batch.astype(self._type, casting="same_kind", copy=False)
        return in_chunks(self._run, batch, self._batch)

    def close(self) -> None:
        """The session goes with its last reference, so a run in another thread still ends."""

    def _run(self, batch: np.ndarray) -> np.ndarray:
        return self._session.run(["output"], {"input": batch})[0]


@contextmanager
def _as_file(graph: bytes) -> Iterator[str]:
    """A session keeps bytes that it is given for as long as it lives, but not a file's."""
    in_memory = ctypes.CDLL(None).memfd_create(b"graph", 0)  # conda's Python lacks os.memfd_create
    with os.fdopen(in_memory, "wb") as file:
        file.write(graph)
        file.flush()
        yield f"/proc/self/fd/{file.fileno()}"


def require_cuda() -> Any:
    runtime = _runtime("cuda")
    if CUDA not in runtime.get_available_providers():
        raise ConfigError(
            "The cuda back end needs onnxruntime-gpu, and the ONNX Runtime installed here has no "
            "CUDA provider. Install it, or choose another back end."
        )
    return runtime


def _runtime(backend: Backend) -> Any:
    if platform.machine() == "aarch64":
        _refuse_a_version_that_would_abort()
    return library("onnxruntime", backend)


def _refuse_a_version_that_would_abort() -> None:
    """An abort leaves no message, and some versions abort as they are imported."""
    online, present = ((CORES / name).read_text().strip() for name in ("online", "present"))
    installed = [*distributions(name="onnxruntime"), *distributions(name="onnxruntime-gpu")]
    version = installed[0].version if installed else ""
    if online != present and ".".join(version.split(".")[:2]) in ABORTS_WITH_CORES_OFF:
        raise ConfigError(
            f"ONNX Runtime {version} crashes when a core is offline, and only {online} of "
            f"{present} are on. Run scripts/install-jetson again, which installs a version that "
            "works, or choose a power mode with all cores (nvpmodel)."
        )


def usable_cores() -> int:
    """Obeys OMP_NUM_THREADS, as the other numerical libraries do."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores or 1, int(asked) if asked.isdecimal() else MOST_THREADS))


def _options(runtime: Any, threads: int) -> Any:
    options = runtime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Its arena then reuses a few small blocks. One large block for each run would scatter the heap.
    options.enable_mem_pattern = False
    # Workers spin between the layers of one run, and sleep when it ends.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # A TensorRT graph's Q/DQ pairs are computed as written, and those of its weights only once.
    options.add_session_config_entry("session.disable_quant_qdq", "1")
    return options
