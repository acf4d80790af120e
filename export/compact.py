"""Weights stored in fewer bits and widened again at load: a smaller file at the speed of FP32."""

import numpy as np
from onnx import TensorProto

from export.calibration import observe, round_weight
from export.fp16 import LARGEST_SAFE
from export.graph import Graph
from export.layers import Layer, find_layers, front_end, without_biases

LEAST_INT8_WEIGHTS = 20_000  # smaller layers save little, and suffer most


def fp16_weights(serialized: bytes, sample: np.ndarray) -> bytes | None:
    return _compact(Graph(serialized), sample, least_int8=np.inf)


def int8_weights(serialized: bytes, sample: np.ndarray) -> bytes | None:
    return _compact(Graph(serialized), sample, LEAST_INT8_WEIGHTS)


def _compact(graph: Graph, sample: np.ndarray, least_int8: float) -> bytes | None:
    front = front_end(graph)
    layers = {
        name: layer
        for name, layer in find_layers(graph).items()
        if name not in front and np.abs(layer.weight).max() <= LARGEST_SAFE
    }
    large = {name: layer for name, layer in layers.items() if layer.weight.size >= least_int8}
    if not (layers if np.isinf(least_int8) else large):
        return None
    ranges = observe(graph, {layer.input: layer.channel_axis for layer in large.values()}, sample)
    for node in without_biases(graph.take_nodes(), layers):
        layer = layers.get(node.output[0])
        if layer is None:
            graph.nodes.append(node)
        elif node.output[0] in large:
            steps, scales, bias = round_weight(layer, ranges[layer.input])
            factors = graph.constant(layer.stored(layer.along_outputs(scales)))
            weight = graph.append("Mul", [_widened(graph, layer, steps), factors])
            layer.write(graph, layer.input, weight, bias)
        else:
            weight = _widened(graph, layer, layer.weight.astype(np.float16))
            layer.write(graph, layer.input, weight, layer.bias)
    return graph.serialize()


def _widened(graph: Graph, layer: Layer, weight: np.ndarray) -> str:
    return graph.append("Cast", [graph.constant(layer.stored(weight))], to=TensorProto.FLOAT)
