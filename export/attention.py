"""Finds self-attention, however it was written, so that one fused operator can replace it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from export.graph import Graph, Node
from export.layers import Layer
from export.simplify import LAYOUT

INSIDE = {*LAYOUT, "Mul", "Div", "MatMul", "Softmax"}


@dataclass(frozen=True)
class Attention:
    heads: int
    output: str


def find_attention(graph: Graph, layers: list[Layer], example: np.ndarray) -> dict[str, Attention]:
    """By the output of the layer that gives queries, keys and values together."""
    spans = {layer.output: span for layer in layers if (span := _span(graph, layer, layers))}
    shapes = graph.shapes([*spans, *(scores for scores, _ in spans.values())], example)
    found = {}
    for packed, (scores, output) in spans.items():
        if len(shapes[packed]) == 3 and len(shapes[scores]) == 4:
            attention = Attention(shapes[scores][1], output)
            if _computes_attention(graph, packed, shapes[packed], attention):
                found[packed] = attention
    return found


def _span(graph: Graph, layer: Layer, layers: list[Layer]) -> tuple[str, str] | None:
    """The scores and the result, if just one softmax lies between this layer and the next."""
    if layer.is_conv or len(layer.weight) % 3:
        return None
    reached = {layer.output}
    inside: list[Node] = []
    exits: list[Node] = []
    for node in graph.nodes:
        if reached.isdisjoint(node.input):
            continue
        closed = node.op_type in INSIDE and reached.issuperset(graph.variables(node))
        if closed and not any(node is other.node for other in layers):
            reached.update(node.output)
            inside.append(node)
        else:
            exits.append(node)
    scores = [node.output[0] for node in inside if node.op_type == "Softmax"]
    results = {name for node in exits for name in node.input if name in reached}
    return (scores[0], results.pop()) if len(scores) == len(results) == 1 else None


def _computes_attention(
    graph: Graph, packed: str, shape: tuple[int, ...], found: Attention
) -> bool:
    batch, tokens, width = shape
    if width % (3 * found.heads):
        return False
    trial = np.random.default_rng(0).standard_normal(shape, np.float32)
    queries, keys, values = trial.reshape(batch, tokens, 3, found.heads, -1).transpose(
        2, 0, 3, 1, 4
    )
    scores = softmax(queries @ keys.swapaxes(2, 3) / np.sqrt(keys.shape[3]), axis=3)
    expected = (scores @ values).swapaxes(1, 2).reshape(batch, tokens, -1)
    actual = graph.tracer([found.output], start=packed)(trial)[found.output]
    return actual.shape == expected.shape and np.allclose(actual, expected, atol=1e-4)
