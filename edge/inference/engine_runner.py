"""The `tensorrt` back end, on the tensor-name API that 8.6, 10 and 11 share."""

from typing import Any

import numpy as np

from edge.inference.engine_cache import Engine
from edge.inference.gpu import Gpu, GpuError, checked
from edge.inference.runner import in_chunks

FREE = -1  # the length of an axis that is set for each run


class EngineRunner:
    def __init__(self, engine: Engine) -> None:
        self._gpu = Gpu()
        self._loaded: _Loaded | None = None
        try:
            self._gpu.call(self._load, engine)
        except Exception:
            self._gpu.close()
            raise

    def run(self, batch: np.ndarray) -> np.ndarray:
        if self._loaded is None:
            raise GpuError("The model has been closed.")
        return self._gpu.call(self._run, batch)

    def close(self) -> None:
        if self._loaded is not None:
            self._gpu.call(self._unload)
            self._gpu.close()

    def _load(self, engine: Engine) -> None:
        self._loaded = _Loaded(self._gpu, engine)

    def _run(self, batch: np.ndarray) -> np.ndarray:
        loaded = checked(self._loaded, "run a model that has been closed")
        return in_chunks(loaded.run, batch, loaded.largest_batch)

    def _unload(self) -> None:
        loaded, self._loaded = self._loaded, None
        if loaded:
            loaded.close()


class _Buffer:
    """Pinned host memory and device memory for one tensor, at the largest batch."""

    def __init__(self, gpu: Gpu, engine: Any, context: Any, name: str) -> None:
        dtype = gpu.trt.nptype(engine.get_tensor_dtype(name))
        self.host = gpu.cuda.pagelocked_empty(tuple(context.get_tensor_shape(name)), dtype)
        self.device = gpu.cuda.mem_alloc(self.host.nbytes)
        checked(context.set_tensor_address(name, int(self.device)), f"bind the {name}")


class _Loaded:
    """Lives and dies in the GPU's thread."""

    def __init__(self, gpu: Gpu, engine: Engine) -> None:
        self._cuda = gpu.cuda
        self._runtime = gpu.trt.Runtime(gpu.logger)
        if engine.dla_core is not None:
            self._runtime.DLA_core = engine.dla_core
        self._engine = checked(
            self._runtime.deserialize_cuda_engine(engine.plan), "load the engine"
        )
        self._context = checked(self._engine.create_execution_context(), "start the engine")
        shape = tuple(self._engine.get_tensor_shape("input"))
        self._batched = shape[0] == FREE
        if self._batched:
            shape = tuple(self._engine.get_tensor_profile_shape("input", 0)[2])
            self._set_shape(shape)
        self.largest_batch = shape[0]
        self._input = _Buffer(gpu, self._engine, self._context, "input")
        self._output = _Buffer(gpu, self._engine, self._context, "output")
        self._stream = gpu.cuda.Stream()

    def run(self, batch: np.ndarray) -> np.ndarray:
        inputs, outputs = self._input.host[: len(batch)], self._output.host[: len(batch)]
        np.copyto(inputs, batch)
        if self._batched:
            self._set_shape(inputs.shape)
        try:
            self._cuda.memcpy_htod_async(self._input.device, inputs, self._stream)
            checked(self._context.execute_async_v3(self._stream.handle), "run the engine")
            self._cuda.memcpy_dtoh_async(outputs, self._output.device, self._stream)
        finally:
            self._stream.synchronize()
        return outputs.copy()

    def close(self) -> None:
        del self._context, self._engine, self._runtime  # each needs the next until it has gone

    def _set_shape(self, shape: tuple[int, ...]) -> None:
        checked(self._context.set_input_shape("input", shape), f"take the shape {shape}")
