"""Rewrites that change no result, and leave the trained graph in the form that the rest expects."""

import numpy as np

from export.graph import Graph, Node

LAYOUT = {"Transpose", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Slice", "Split", "Gather"}


def simplify(serialized: bytes, example: np.ndarray) -> bytes:
    """`example` is a batch of one input."""
    graph = Graph(serialized)
    if any(held.type == held.GRAPH for node in graph.nodes for held in node.attribute):
        return serialized  # a loop's body reads tensors that no node lists
    _fold_constants(graph, example)
    _cast_first(graph)
    for node in graph.nodes[:]:
        _fold_scale(graph, node)
    return graph.serialize()


def _fold_constants(graph: Graph, example: np.ndarray) -> None:
    """Makes a weight of whatever does not depend on the input's values or the batch's length."""
    fixed = {"", *graph.weights}
    for node in graph.nodes:
        if node.op_type == "Shape" or fixed.issuperset(node.input):
            fixed.update(node.output)
    fixed.discard(graph.output.name)
    computed = [node for node in graph.nodes if node.output[0] in fixed]
    trace = graph.tracer(name for node in computed for name in node.output)
    one = trace(example)
    three = trace(example.repeat(3, axis=0)) if graph.batched else one
    for node in computed:
        if all(np.array_equal(one[name], three[name]) for name in node.output):
            graph.weights.update({name: one[name] for name in node.output})
    graph.nodes = [node for node in graph.nodes if node.output[0] not in graph.weights]
    graph.prune()


def _cast_first(graph: Graph) -> None:
    """TensorRT can do nothing with uint8 but cast it, so the cast moves ahead of any reshaping."""
    chain: list[Node] = []
    tensor = graph.input.name
    while node := graph.sole_consumer(tensor, *LAYOUT - {"Split"}):
        chain.append(node)
        tensor = node.output[0]
    cast = graph.sole_consumer(tensor, "Cast")
    if chain and cast:
        chain[-1].output[0] = cast.output[0]
        cast.input[0] = graph.input.name
        cast.output[0] = chain[0].input[0] = graph.new_name("pixels")
        graph.nodes = [cast, *(node for node in graph.nodes if node is not cast)]


def _fold_scale(graph: Graph, product: Node) -> None:
    """(x W + b) * s, as in a transformer's layer scale, becomes x (W s) + b s."""
    if product.op_type != "MatMul" or product.input[1] not in graph.weights:
        return
    weight = graph.weights[product.input[1]]
    add = graph.sole_consumer(product.output[0], "Add")
    times = add and graph.sole_consumer(add.output[0], "Mul")
    if not add or not times or weight.ndim != 2:
        return
    bias, scale = (vector_of(graph, node, weight.shape[1]) for node in (add, times))
    if bias is None or scale is None:
        return
    product.input[1] = graph.constant(weight * scale)
    add.input[:] = [product.output[0], graph.constant(bias * scale)]
    add.output[0] = times.output[0]
    graph.nodes = [node for node in graph.nodes if node is not times]


def vector_of(graph: Graph, node: Node, length: int) -> np.ndarray | None:
    """The weight that an Add or Mul applies along the last axis."""
    held = (graph.weights[name] for name in node.input if name in graph.weights)
    return next((weight for weight in held if weight.shape == (length,)), None)
