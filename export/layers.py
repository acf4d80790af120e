"""The learned layers of a graph, and which nodes are too sensitive to leave FP32."""

from collections.abc import Collection
from dataclasses import dataclass
from math import prod

import numpy as np
from onnx import TensorProto

from export.graph import Graph, Node, attributes, needed_for
from export.simplify import LAYOUT, vector_of

ACTIVATIONS = {
    *("Relu", "LeakyRelu", "PRelu", "Elu", "Selu", "Clip", "Erf", "Tanh"),
    *("Sigmoid", "HardSigmoid", "HardSwish", "Softplus", "Softmax"),
}
ARITHMETIC = {"Add", "Sub", "Mul", "Div"}


@dataclass
class Layer:
    """A convolution or a matrix product with its bias. Changes reach the graph once written."""

    node: Node
    weight: np.ndarray  # outputs x inputs of one group x kernel
    bias: np.ndarray
    output: str  # after the bias
    gain: np.ndarray | None = None  # for each input channel, applied first

    @property
    def input(self) -> str:
        return self.node.input[0]

    @property
    def is_conv(self) -> bool:
        return self.node.op_type == "Conv"

    @property
    def channel_axis(self) -> int:
        return 1 if self.is_conv else -1

    @property
    def groups(self) -> int:
        return attributes(self.node).get("group", 1)

    @property
    def is_depthwise(self) -> bool:
        return 1 < self.groups == len(self.weight) and self.weight.shape[1] == 1

    def along_inputs(self, values: np.ndarray) -> np.ndarray:
        """One value for each input channel, shaped to multiply the weight."""
        rows = values.reshape(self.groups, -1).repeat(len(self.weight) // self.groups, axis=0)
        return rows.reshape(rows.shape + (1,) * (self.weight.ndim - 2))

    def along_outputs(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(-1, *(1,) * (self.weight.ndim - 1))

    def response(self, weight: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """What such a weight makes of an input that is constant in each channel."""
        return (weight * self.along_inputs(levels)).reshape(len(weight), -1).sum(axis=1)

    def stored(self, weight: np.ndarray) -> np.ndarray:
        """In the layout that `write` needs."""
        return weight.T if self.node.op_type == "MatMul" else weight

    def balanced_input(self, graph: Graph) -> str:
        if self.gain is None:
            return self.input
        return graph.append("Mul", [self.input, graph.constant(self.gain)])

    def write(self, graph: Graph, source: str, weight: str, bias: np.ndarray) -> None:
        kind, added = self.node.op_type, graph.constant(bias)
        if kind == "MatMul":
            graph.append("Add", [graph.append(kind, [source, weight]), added], self.output)
        else:
            given = attributes(self.node) if self.is_conv else {"transB": 1}
            graph.append(kind, [source, weight, added], self.output, **given)


def without_biases(nodes: list[Node], layers: dict[str, Layer]) -> list[Node]:
    """Leaves out the Add nodes that belong to these layers."""
    added = {layer.output for layer in layers.values()} - layers.keys()
    return [node for node in nodes if node.output[0] not in added]


def find_layers(graph: Graph) -> dict[str, Layer]:
    """By the output of the layer's first node."""
    found = (_layer(graph, node) for node in graph.nodes)
    return {layer.node.output[0]: layer for layer in found if layer}


def _layer(graph: Graph, node: Node) -> Layer | None:
    if node.op_type not in ("Conv", "Gemm", "MatMul") or graph.variables(node) != node.input[:1]:
        return None
    weight, *biases = (graph.weights[name] for name in node.input[1:] if name)
    given = attributes(node)
    if node.op_type != "Conv":
        scaled = given.get("alpha", 1) != 1 or given.get("beta", 1) != 1
        if weight.ndim != 2 or scaled or given.get("transA"):
            return None
        weight = weight if given.get("transB") else weight.T
    bias = biases[0] if biases else np.zeros(len(weight), np.float32)
    if weight.dtype != np.float32 or bias.shape != weight.shape[:1]:
        return None
    add = graph.sole_consumer(node.output[0], "Add") if node.op_type == "MatMul" else None
    if add and (added := vector_of(graph, add, len(weight))) is not None:
        return Layer(node, weight, added, add.output[0])
    return Layer(node, weight, bias, node.output[0])


@dataclass(frozen=True)
class Work:
    """Multiply-adds for one input."""

    total: int
    in_convolutions: int

    @classmethod
    def of(cls, graph: Graph, layers: Collection[Layer], example: np.ndarray) -> "Work":
        shapes = graph.shapes((layer.output for layer in layers), example)
        counts = [(prod(shapes[each.output]) * each.weight[0].size, each) for each in layers]
        return cls(sum(n for n, _ in counts), sum(n for n, layer in counts if layer.is_conv))

    @classmethod
    def of_graph(cls, serialized: bytes, example: np.ndarray) -> "Work":
        graph = Graph(serialized)
        return cls.of(graph, find_layers(graph).values(), example)


def front_end(graph: Graph) -> set[str]:
    """Tensors that the first layer and everything before it compute.

    Here lie the input's scaling and a spectrum's derivatives: small differences of large values.
    Fixed filters look like any other layer, so the front end lasts until something nonlinear has
    followed a layer. Only in a photo network, which has no such filters, it is the first layer.
    """
    layers = find_layers(graph)
    photo = graph.input.type.tensor_type.elem_type == TensorProto.UINT8
    filtered: set[str] = set()
    beyond: set[str] = set()
    for node in graph.nodes:
        ends = node.op_type in ACTIVATIONS or (photo and node.output[0] in layers)
        if beyond.intersection(node.input) or (ends and filtered.intersection(node.input)):
            beyond.update(node.output)
        elif node.output[0] in layers or filtered.intersection(node.input):
            filtered.update(node.output)
    return {name for node in graph.nodes for name in node.output} - beyond


def normalisations(graph: Graph) -> set[str]:
    """Tensors of LayerNorm, GRN and their like, whose sums of squares overflow FP16."""
    found: set[str] = set()
    statistics: set[str] = set()
    for node in graph.nodes:
        kind = node.op_type
        if kind.endswith("Normalization") and kind != "BatchNormalization":
            found.update(node.output)
        elif (
            kind.startswith("Reduce")
            or kind in ("Pow", "Sqrt", "Reciprocal", "Exp", "Log")
            or (kind == "Mul" and node.input[0] == node.input[1])
            or (kind in {*ARITHMETIC, *LAYOUT, "Clip", "Expand"} and statistics & set(node.input))
        ):
            statistics.update(node.output)
    return found | statistics


def inner_layers(graph: Graph) -> dict[str, Layer]:
    """The layers that may take INT8: neither the front end, nor a last layer that gives one row."""
    layers = find_layers(graph)
    front = front_end(graph)
    feeding = {
        node.output[0]
        for node in needed_for((found.input for found in layers.values()), graph.nodes)
    }
    return {
        name: layer
        for name, layer in layers.items()
        if name not in front and (name in feeding or layer.node.op_type != "Gemm")
    }
