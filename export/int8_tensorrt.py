"""INT8 as TensorRT reads it: symmetric Q/DQ pairs before each layer, with float biases."""

import numpy as np

from export.balance import balance
from export.calibration import observe, round_weight
from export.graph import Graph
from export.layers import inner_layers, without_biases


def int8_for_tensorrt(serialized: bytes, sample: np.ndarray) -> bytes | None:
    graph = Graph(serialized)
    layers = inner_layers(graph)
    if not layers:
        return None
    ranges = observe(graph, {layer.input: layer.channel_axis for layer in layers.values()}, sample)
    balance(graph, layers, ranges)
    rounded: dict[str, str] = {}
    for node in without_biases(graph.take_nodes(), layers):
        layer = layers.get(node.output[0])
        if layer is None:
            if node.op_type == "Add":  # a rounded shortcut lets the sum fuse with its convolution
                node.input[:] = [rounded.get(name, name) for name in node.input]
            graph.nodes.append(node)
            continue
        seen = ranges[layer.input]
        source = rounded.get(layer.input) or _pair(
            graph, layer.balanced_input(graph), seen.symmetric_scale()
        )
        if layer.is_conv:
            rounded[layer.input] = source
        _, scales, bias = round_weight(layer, seen)
        held = graph.constant(layer.stored(layer.weight))
        weight = _pair(graph, held, scales, axis=int(layer.node.op_type == "MatMul"))
        layer.write(graph, source, weight, bias)
    return graph.serialize()


def _pair(graph: Graph, tensor: str, scale: np.ndarray | np.float32, **axis: int) -> str:
    grid = [graph.constant(scale), graph.constant(np.zeros_like(scale, np.int8))]
    steps = graph.append("QuantizeLinear", [tensor, *grid], "", **axis)
    return graph.append("DequantizeLinear", [steps, *grid], "", **axis)
