"""Builds a TensorRT plan from a graph that carries its own precision."""

import logging
from typing import Any

from drivers.errors import ConfigError
from edge.inference.engine_runner import FREE
from edge.inference.gpu import Gpu, GpuError, checked
from edge.inference.manifest import Precision

USUAL_BATCH, LARGEST_BATCH = 64, 256
WORKSPACE_BYTES = 1 << 30  # a Jetson's GPU shares its memory with the station
COMPUTING_LAYERS = (
    *("CONVOLUTION", "MATRIX_MULTIPLY", "ELEMENTWISE"),
    *("REDUCE", "UNARY", "SCALE", "NORMALIZATION"),
)
log = logging.getLogger(__name__)


def build_plan(
    gpu: Gpu, graph: bytes, precision: Precision, timings: bytes, dla_core: int | None
) -> tuple[bytes, bytes]:
    """Runs in the GPU's thread. Gives the plan, and the timing cache as it has grown."""
    trt = gpu.trt
    builder = trt.Builder(gpu.logger)
    # Strong typing came with 10, where it excludes the DLA; 11 has nothing else.
    major = int(trt.__version__.split(".")[0])
    strong = major >= 11 or (major == 10 and dla_core is None)
    flags = trt.NetworkDefinitionCreationFlag
    flag = flags.STRONGLY_TYPED if strong else flags.EXPLICIT_BATCH
    network = checked(builder.create_network(1 << int(flag)), "make a network")
    config = checked(builder.create_builder_config(), "configure the build")
    config.set_memory_pool_limit(trt.MemoryPoolType.WORKSPACE, WORKSPACE_BYTES)
    config.clear_flag(trt.BuilderFlag.TF32)  # FP32 layers are there for their precision
    if dla_core is not None:
        _use_dla(trt, builder, config, dla_core)
    parser = trt.OnnxParser(network, gpu.logger)  # owns the weights until the build ends
    if not parser.parse(graph):
        errors = "; ".join(parser.get_error(at).desc() for at in range(parser.num_errors))
        raise GpuError(f"TensorRT {trt.__version__} cannot read the graph: {errors}")
    if not strong:
        _ask_for_precision(trt, network, config, precision)
    _add_profile(builder, network, config)
    cache = _timing_cache(config, timings)
    plan = checked(builder.build_serialized_network(network, config), "build the engine")
    return bytes(plan), bytes(checked(cache.serialize(), "save its timings"))


def _use_dla(trt: Any, builder: Any, config: Any, core: int) -> None:
    if core >= builder.num_DLA_cores:
        raise ConfigError(
            f"DLA core {core} was asked for, and TensorRT finds {builder.num_DLA_cores} DLA cores."
        )
    config.default_device_type = trt.DeviceType.DLA
    config.DLA_core = core
    config.set_flag(trt.BuilderFlag.GPU_FALLBACK)  # the FP32 layers can run nowhere else


def _ask_for_precision(trt: Any, network: Any, config: Any, precision: Precision) -> None:
    """A weakly typed build needs leave to use a precision, and would then use it everywhere."""
    if precision == "int8":
        config.set_flag(trt.BuilderFlag.INT8)
    if precision != "fp16":
        return
    config.set_flag(trt.BuilderFlag.FP16)
    config.set_flag(trt.BuilderFlag.OBEY_PRECISION_CONSTRAINTS)
    computing = [getattr(trt.LayerType, name) for name in COMPUTING_LAYERS]
    for layer in map(network.get_layer, range(network.num_layers)):
        if layer.type in computing and layer.get_output(0).dtype == trt.float32:
            layer.precision = trt.float32
            layer.set_output_type(0, trt.float32)


def _add_profile(builder: Any, network: Any, config: Any) -> None:
    length, *row = network.get_input(0).shape
    if length == FREE:
        profile = builder.create_optimization_profile()
        profile.set_shape("input", (1, *row), (USUAL_BATCH, *row), (LARGEST_BATCH, *row))
        checked(config.add_optimization_profile(profile) >= 0, "take the range of batches")


def _timing_cache(config: Any, timings: bytes) -> Any:
    """It must outlive the build."""
    cache = config.create_timing_cache(timings)
    if cache is not None and config.set_timing_cache(cache, False):
        return cache
    log.warning("The timing cache does not fit this device, so it starts afresh.")
    cache = checked(config.create_timing_cache(b""), "make a timing cache")
    checked(config.set_timing_cache(cache, False), "use its timing cache")
    return cache
