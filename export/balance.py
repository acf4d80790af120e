"""Evens out the channels that share one INT8 scale.

A few large channels would leave the rest a handful of levels. Each channel is shrunk where it is
made and grown in the weights that read it, as in SmoothQuant and cross-layer equalisation.
"""

from itertools import product

import numpy as np

from export.calibration import TINY, Range
from export.graph import Graph, Node
from export.layers import Layer

STRENGTHS = (0.5, 0.75, 1.0)
FLOORS = (1 / 32, 1 / 4)  # a channel that was quiet on the samples is not blown up without bound


def balance(graph: Graph, layers: dict[str, Layer], ranges: dict[str, Range]) -> None:
    """Updates all three. Every one of the layers must then be written out afresh."""
    by_output = {layer.output: layer for layer in layers.values()}
    for reader in layers.values():
        maker = graph.producer(reader.input)
        if maker is None or len(graph.consumers(reader.input)) > 1:
            continue
        rectified = maker.op_type == "Relu" and len(graph.consumers(maker.input[0])) == 1
        writer = by_output.get(maker.input[0] if rectified else reader.input)
        if writer and writer.is_conv == reader.is_conv:
            scale = _move(reader, ranges)
            writer.weight = writer.weight / writer.along_outputs(scale)
            writer.bias = writer.bias / scale
        elif not reader.is_conv and _has_gain_and_offset(graph, maker):
            _move_in_norm(graph, maker, reader, ranges)
        elif not reader.is_conv:
            reader.gain = 1 / _move(reader, ranges)


def _has_gain_and_offset(graph: Graph, node: Node) -> bool:
    held = [graph.weights[name].ndim for name in node.input[1:] if name in graph.weights]
    return node.op_type == "LayerNormalization" and held == [1, 1]


def _move_in_norm(graph: Graph, norm: Node, reader: Layer, ranges: dict[str, Range]) -> None:
    gain, offset = (graph.weights[name] for name in norm.input[1:])
    seen = ranges[reader.input]
    shift = (seen.high.mean(axis=0) + seen.low.mean(axis=0)) / 2
    reader.bias = reader.bias + reader.response(reader.weight, shift)
    ranges[reader.input] = seen.shifted(shift)
    scale = _move(reader, ranges)
    norm.input[1:] = [graph.constant(gain / scale), graph.constant((offset - shift) / scale)]


def _move(reader: Layer, ranges: dict[str, Range]) -> np.ndarray:
    """Readies the layer for an input of x / scale, and gives that scale."""
    seen = ranges[reader.input]
    scale = _best_scale(reader, seen)
    reader.weight = reader.weight * reader.along_inputs(scale)
    ranges[reader.input] = seen.shrunk(scale)
    return scale


def _best_scale(reader: Layer, seen: Range) -> np.ndarray:
    """The one that leaves the least rounding noise, of inputs and weights together."""
    groups, width = reader.groups, reader.weight.shape[1]
    sizes = np.abs(reader.weight).reshape(groups, len(reader.weight) // groups, width, -1)
    peaks, energy = sizes.max(axis=3), np.square(sizes).sum(axis=(1, 3)).ravel()
    reach = np.maximum(seen.high.max(axis=0), -seen.low.min(axis=0))

    def noise(scale: np.ndarray) -> float:
        moved = seen.shrunk(scale)
        input_step = (moved.high.max(axis=1) - moved.low.min(axis=1)) / 255
        weight_step = (peaks * scale.reshape(groups, 1, width)).max(axis=2) / 127
        variance = moved.variance().reshape(groups, -1).sum(axis=1) * sizes.shape[3]
        from_inputs = np.square(input_step).mean() * (energy @ np.square(scale))
        return from_inputs + np.square(weight_step).sum(axis=1) @ variance

    pull = _bounded(np.sqrt(energy), FLOORS[0])
    scales = (
        _bounded(reach, floor) ** strength / pull ** (1 - strength)
        for strength, floor in product(STRENGTHS, FLOORS)
    )
    return min((np.ones_like(reach), *scales), key=noise)


def _bounded(sizes: np.ndarray, floor: float) -> np.ndarray:
    return np.maximum(sizes / max(sizes.max(), np.float32(TINY)), np.float32(floor))
