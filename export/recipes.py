"""The ways to make a target's graph, and the order in which `auto` tries them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from edge.inference.manifest import Precision, Target
from export.compact import fp16_weights, int8_weights
from export.fp16 import fp16_for_tensorrt
from export.int8_cpu import int8_for_cpu
from export.int8_tensorrt import int8_for_tensorrt
from export.layers import Work

LEAST_MULTIPLY_ADDS = 20_000_000  # about 0.2 ms on a CPU
COSTLY_MULTIPLY_ADDS = 3e12  # over all examples: about a minute on one core
LEAST_SHIPPED_BYTES = 100_000


@dataclass(frozen=True)
class Recipe:
    name: str
    precision: Precision
    # From the trained graph and calibration inputs; None if every layer must stay in FP32.
    make: Callable[[bytes, np.ndarray], bytes | None]
    computes_lower: bool = True  # or only stores its weights so
    known_tolerance: float = 0.01  # as a share of the outputs' spread


FP32 = Recipe("fp32", "fp32", lambda graph, sample: graph, computes_lower=False)
CPU_INT8 = Recipe("int8", "int8", int8_for_cpu, known_tolerance=0.05)
INT8_WEIGHTS = Recipe("int8 weights", "int8", int8_weights, computes_lower=False)
FP16_WEIGHTS = Recipe("fp16 weights", "fp16", fp16_weights, computes_lower=False)
GPU_INT8 = Recipe("int8", "int8", int8_for_tensorrt, known_tolerance=0.05)
GPU_FP16 = Recipe("fp16", "fp16", fp16_for_tensorrt, known_tolerance=0.1)

FASTEST_FIRST: dict[Target, list[Recipe]] = {
    "onnxruntime": [CPU_INT8, FP32, FP16_WEIGHTS],
    "tensorrt": [GPU_INT8, GPU_FP16, FP32],
}
SMALLEST_FIRST = [CPU_INT8, INT8_WEIGHTS, FP16_WEIGHTS, FP32]


def plan(target: Target, work: Work) -> dict[Recipe, str | None]:
    """The recipes in order, each with the reason, if any, not to try it."""
    if work.total < LEAST_MULTIPLY_ADDS:
        return _fp32_only(FASTEST_FIRST[target])
    reasons: dict[Recipe, str | None] = dict.fromkeys(FASTEST_FIRST[target])
    if target == "tensorrt" and work.in_convolutions < work.total / 2:
        reasons[GPU_INT8] = "it would leave all but the matrix products in FP32"
    return reasons


def plan_for_size(serialized: bytes) -> dict[Recipe, str | None]:
    small = len(serialized) < LEAST_SHIPPED_BYTES
    return _fp32_only(SMALLEST_FIRST) if small else dict.fromkeys(SMALLEST_FIRST)


def _fp32_only(recipes: list[Recipe]) -> dict[Recipe, str | None]:
    return {recipe: None if recipe is FP32 else "too small a model to gain" for recipe in recipes}
