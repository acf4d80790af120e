"""What the tensors of a graph hold on the user's own samples, and the INT8 grids that fit them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from export.graph import Graph
from export.layers import Layer

TINY = 1e-12
STATISTICS: tuple[Callable[..., np.ndarray], ...] = (np.min, np.max, np.mean, np.std)


@dataclass(frozen=True)
class Range:
    """Of one tensor, for each sample and channel."""

    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray

    def shifted(self, shift: np.ndarray) -> "Range":
        return Range(self.low - shift, self.high - shift, self.mean - shift, self.deviation)

    def shrunk(self, scale: np.ndarray) -> "Range":
        return Range(*(values / scale for values in vars(self).values()))

    def variance(self) -> np.ndarray:
        return np.square(self.deviation).mean(axis=0) + self.mean.var(axis=0)

    def unsigned_grid(self) -> tuple[np.float32, np.uint8]:
        """Scale and zero point."""
        low, high = min(self.low.min(), 0), max(self.high.max(), 0)
        scale = max((high - low) / 255, TINY)
        return np.float32(scale), np.uint8(round(-low / scale))

    def symmetric_scale(self) -> np.float32:
        return np.float32(max(-self.low.min() / 127, self.high.max() / 127, TINY))


def observe(graph: Graph, channel_axes: Mapping[str, int], sample: np.ndarray) -> dict[str, Range]:
    trace = graph.tracer(channel_axes)
    seen: dict[str, list[np.ndarray]] = {name: [] for name in channel_axes}
    for row in sample:
        values = trace(row[None])
        for name, axis in channel_axes.items():
            channels = np.moveaxis(values[name], axis, 0).reshape(values[name].shape[axis], -1)
            seen[name].append(np.stack([f(channels, axis=1) for f in STATISTICS]))
    return {name: Range(*np.stack(rows, axis=1)) for name, rows in seen.items()}


def round_weight(
    layer: Layer, seen: Range, headroom: bool = False
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The INT8 weight, its scale for each output, and a bias that undoes its mean error."""
    largest = np.abs(layer.weight).reshape(len(layer.weight), -1).max(axis=1)
    if headroom and not layer.is_depthwise:
        largest = np.maximum(largest, largest_pairs(layer.weight))
    # A nearly dead channel still needs a scale on which its bias fits INT32.
    least = np.abs(layer.bias) / (seen.unsigned_grid()[0] * 2**30)
    scales = np.maximum(largest / 127, np.maximum(least, TINY)).astype(np.float32)
    steps = np.rint(layer.weight / layer.along_outputs(scales))
    lost = layer.weight - steps * layer.along_outputs(scales)
    bias = layer.bias + layer.response(lost, seen.mean.mean(axis=0))
    return steps.astype(np.int8), scales, bias.astype(np.float32)


def largest_pairs(weight: np.ndarray) -> np.ndarray:
    """For each output, the largest sum of two weights that a CPU multiplies in one step.

    An x86 CPU without VNNI adds those two products in 16 bits, and silently saturates unless the
    weights' sum is at most 128. Holding each weight to 64 would do too, with twice the error.
    """
    rows = np.moveaxis(weight, 1, -1).reshape(len(weight), -1)  # channels last, as kernels read
    return np.abs(rows[:, :-1:2] + rows[:, 1::2]).max(axis=1, initial=0)
