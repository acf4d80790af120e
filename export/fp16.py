"""FP16 tensors for TensorRT, which from version 11 takes its precision from the graph alone."""

from itertools import chain

import numpy as np
from onnx import TensorProto

from export.graph import Graph, Node, needed_for
from export.layers import ACTIVATIONS, ARITHMETIC, front_end, inner_layers, normalisations
from export.simplify import LAYOUT

HALVABLE = {
    *ACTIVATIONS - {"Softplus"},
    *ARITHMETIC,
    *LAYOUT,
    *("Conv", "Gemm", "MatMul", "Concat", "Pad", "MaxPool", "AveragePool", "GlobalAveragePool"),
}
# A CPU emulates FP16 in FP32 and so hides an overflow: tensors must stay well below 65504.
LARGEST_SAFE = 8000
RANGE_SAMPLES = 4


def fp16_for_tensorrt(serialized: bytes, sample: np.ndarray) -> bytes | None:
    graph = Graph(serialized)
    results = [layer.output for layer in inner_layers(graph).values()]
    sensitive = front_end(graph) | normalisations(graph) | {graph.output.name}
    nodes = [
        node
        for node in needed_for(results, graph.nodes)
        if node.op_type in HALVABLE and sensitive.isdisjoint(node.output)
    ]
    peaks = _float_peaks(graph, nodes, sample[:: max(1, len(sample) // RANGE_SAMPLES)])
    halved = {node.output[0] for node in nodes if _fits(node, peaks)}
    if not halved:
        return None
    _rewrite(graph, halved, floats=set(peaks))
    return graph.serialize()


def _float_peaks(graph: Graph, nodes: list[Node], sample: np.ndarray) -> dict[str, float]:
    """The largest magnitude of each float32 tensor that these nodes touch."""
    touched = {name for node in nodes for name in (*node.input, *node.output)}
    trace = graph.tracer(sorted(touched - set(graph.weights)))
    weights = {name: graph.weights[name] for name in touched.intersection(graph.weights)}
    peaks: dict[str, float] = {}
    for values in chain([weights], (trace(row[None]) for row in sample)):
        for name, value in values.items():
            if value.dtype == np.float32 and value.size:
                peaks[name] = max(value.max(), -value.min(), peaks.get(name, 0))
    return peaks


def _fits(node: Node, peaks: dict[str, float]) -> bool:
    sizes = (peaks[name] for name in (*node.input, *node.output) if name in peaks)
    return peaks.keys() >= set(node.output) and all(size <= LARGEST_SAFE for size in sizes)


def _rewrite(graph: Graph, halved: set[str], floats: set[str]) -> None:
    """Each FP16 result is also cast back under its old name; what nothing reads is dropped."""
    halves: dict[str, str] = {}

    def half(name: str) -> str:
        if name not in halves:
            halves[name] = (
                graph.constant(graph.weights[name].astype(np.float16))
                if name in graph.weights
                else graph.append("Cast", [name], to=TensorProto.FLOAT16)
            )
        return halves[name]

    for node in graph.take_nodes():
        if node.output[0] not in halved:
            graph.nodes.append(node)
            continue
        results = {name: graph.new_name(name) for name in node.output}
        node.input[:] = [half(name) if name in floats else name for name in node.input]
        node.output[:] = results.values()
        graph.nodes.append(node)
        halves |= results
        for name, result in results.items():
            graph.append("Cast", [result], name, to=TensorProto.FLOAT)
