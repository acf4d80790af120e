"""INT8 for ONNX Runtime's CPU kernels: calibrated convolutions, and dynamic matrix products."""

import numpy as np
from onnx import helper

from export.attention import Attention, find_attention
from export.balance import balance
from export.calibration import Range, observe, round_weight
from export.graph import RUNTIME_DOMAIN, Graph, Node, attributes
from export.layers import Layer, Work, inner_layers

LEAST_CONV_SHARE = 0.25  # below it, convolutions gain less than quantizing around them costs
Quantized = tuple[str, str, str]  # a tensor, its scale and its zero point


def int8_for_cpu(serialized: bytes, sample: np.ndarray) -> bytes | None:
    graph = Graph(serialized)
    layers = _worth_quantizing(graph, sample[:1])
    if not layers:
        return None
    ends = {
        name: _after_relu(graph, layer.output) for name, layer in layers.items() if layer.is_conv
    }
    ends |= _residual_sums(graph, layers, ends)
    axes = {layer.input: layer.channel_axis for layer in layers.values()}
    ranges = observe(graph, dict.fromkeys(ends.values(), 1) | axes, sample)
    attention = {} if graph.batched else find_attention(graph, [*layers.values()], sample[:1])
    balance(graph, layers, ranges)
    writer = _Writer(graph, ranges)
    for node in graph.take_nodes():
        name = node.output[0]
        if name in writer.written:
            continue
        if (layer := layers.get(name)) and layer.is_conv:
            writer.convolution(layer, ends[name])
        elif layer and layer.output in attention:
            writer.attention(layer, attention[layer.output])
        elif layer:
            writer.product(layer)
        elif name in ends:
            writer.sum(node, ends[name])
        else:
            writer.other(node)
    return graph.serialize()


def _worth_quantizing(graph: Graph, example: np.ndarray) -> dict[str, Layer]:
    layers = inner_layers(graph)
    work = Work.of(graph, layers.values(), example)
    with_convs = work.in_convolutions >= LEAST_CONV_SHARE * work.total
    return {name: layer for name, layer in layers.items() if with_convs or not layer.is_conv}


def _after_relu(graph: Graph, tensor: str) -> str:
    """An unsigned grid that starts at zero rectifies for free."""
    relu = graph.sole_consumer(tensor, "Relu")
    return relu.output[0] if relu else tensor


def _residual_sums(graph: Graph, layers: dict[str, Layer], ends: dict[str, str]) -> dict[str, str]:
    """Sums of tensors that are in INT8 already."""
    quantized = {*ends.values(), *(layers[name].input for name in ends)}
    sums = {}
    for node in graph.nodes:
        if node.op_type == "Add" and quantized.issuperset(node.input):
            sums[node.output[0]] = _after_relu(graph, node.output[0])
            quantized.add(sums[node.output[0]])
    return sums


class _Writer:
    """Each INT8 result is also dequantized under its old name; what nothing reads is dropped."""

    def __init__(self, graph: Graph, ranges: dict[str, Range]) -> None:
        self.graph = graph
        self.ranges = ranges
        self.written: set[str] = set()
        self._quantized: dict[str, Quantized] = {}

    def convolution(self, layer: Layer, end: str) -> None:
        constant = self.graph.constant
        source = self._quantize(layer.input)
        steps, scales, bias = round_weight(layer, self.ranges[layer.input], headroom=True)
        bias_steps = np.rint(bias / scales / self.graph.weights[source[1]]).astype(np.int32)
        weight = constant(steps), constant(scales), constant(np.int8(0))
        grid = self._grid(end)
        inputs = [*source, *weight, *grid, constant(bias_steps)]
        result = self.graph.append("QLinearConv", inputs, **attributes(layer.node))
        self._finish((result, *grid), end, layer.output)

    def sum(self, node: Node, end: str) -> None:
        grid = self._grid(end)
        inputs = [*self._quantize(node.input[0]), *self._quantize(node.input[1]), *grid]
        result = self.graph.append("QLinearAdd", inputs, domain=RUNTIME_DOMAIN)
        self._finish((result, *grid), end, node.output[0])

    def product(self, layer: Layer) -> None:
        weight, scales, bias = self._matrix(layer)
        source = layer.balanced_input(self.graph)
        self.ranges[source] = self.ranges[layer.input]
        if self.graph.batched:  # a scale taken from the batch would let one row sway another
            source, scale, zero = self._quantize(source)
            kind, inputs = "MatMulIntegerToFloat", [source, weight, scale, scales, zero, "", bias]
        else:
            kind, inputs = "DynamicQuantizeMatMul", [source, weight, scales, "", bias]
        self.written.add(self.graph.append(kind, inputs, layer.output, domain=RUNTIME_DOMAIN))

    def attention(self, layer: Layer, found: Attention) -> None:
        graph = self.graph
        weight, scales, bias = self._matrix(layer)
        source, scale, zero = outputs = [graph.new_name(layer.input) for _ in range(3)]
        balanced = layer.balanced_input(graph)
        graph.nodes.append(helper.make_node("DynamicQuantizeLinear", [balanced], outputs))
        inputs = [source, weight, bias, scale, scales, "", zero]
        graph.append(
            "QAttention", inputs, found.output, domain=RUNTIME_DOMAIN, num_heads=found.heads
        )
        self.written.add(found.output)

    def other(self, node: Node) -> None:
        pools = node.op_type == "MaxPool" and len(node.output) == 1
        if pools and node.input[0] in self._quantized:
            source, scale, zero = self._quantized[node.input[0]]
            result = self.graph.append("MaxPool", [source], **attributes(node))
            self._finish((result, scale, zero), node.output[0])
        else:
            self.graph.nodes.append(node)

    def _matrix(self, layer: Layer) -> list[str]:
        steps, scales, bias = round_weight(layer, self.ranges[layer.input], headroom=True)
        return [self.graph.constant(value) for value in (steps.T, scales, bias)]

    def _grid(self, tensor: str) -> tuple[str, str]:
        scale, zero = self.ranges[tensor].unsigned_grid()
        return self.graph.constant(scale), self.graph.constant(zero)

    def _quantize(self, tensor: str) -> Quantized:
        if tensor not in self._quantized:
            grid = self._grid(tensor)
            self._quantized[tensor] = (self.graph.append("QuantizeLinear", [tensor, *grid]), *grid)
        return self._quantized[tensor]

    def _finish(self, result: Quantized, name: str, *skipped: str) -> None:
        self._quantized[name] = result
        self.written.update([self.graph.append("DequantizeLinear", result, name), *skipped])
