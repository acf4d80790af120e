"""An ONNX graph as a list of nodes and a dictionary of weights, which is easy to rewrite."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import NodeProto as Node
from onnx import helper, numpy_helper

OPSET = 17  # the highest that TensorRT 8.6 reads
IR_VERSION = 8  # that of this opset, which old runtimes on a Jetson also read
RUNTIME_DOMAIN = "com.microsoft"  # ONNX Runtime's own operators

Tensors = dict[str, np.ndarray]


class Graph:
    def __init__(self, serialized: bytes) -> None:
        model = onnx.load_from_string(serialized)
        self.weights = {held.name: numpy_helper.to_array(held) for held in model.graph.initializer}
        self.nodes: list[Node] = list(model.graph.node)
        self.opsets = {opset.domain: opset.version for opset in model.opset_import}
        (self.input,) = (found for found in model.graph.input if found.name not in self.weights)
        (self.output,) = model.graph.output
        self._names = {*self.weights, *(name for node in self.nodes for name in node.output)}

    @property
    def batched(self) -> bool:
        return self.input.type.tensor_type.shape.dim[0].dim_value != 1

    def producer(self, tensor: str) -> Node | None:
        return next((node for node in self.nodes if tensor in node.output), None)

    def consumers(self, tensor: str) -> list[Node]:
        return [node for node in self.nodes if tensor in node.input]

    def sole_consumer(self, tensor: str, *kinds: str) -> Node | None:
        """The only node that reads the tensor, if it is of one of these kinds."""
        found = self.consumers(tensor)
        alone = len(found) == 1 and tensor != self.output.name
        return found[0] if alone and found[0].op_type in kinds else None

    def variables(self, node: Node) -> list[str]:
        return [name for name in node.input if name and name not in self.weights]

    def new_name(self, stem: str) -> str:
        name = next(name for n in count() if (name := f"{stem}.{n}") not in self._names)
        self._names.add(name)
        return name

    def constant(self, value: np.ndarray | np.generic) -> str:
        name = self.new_name(f"w{len(self.weights)}")
        self.weights[name] = np.asarray(value)
        return name

    def append(self, kind: str, inputs: Sequence[str], output: str = "", **attributes: Any) -> str:
        output = output or self.new_name(f"{kind}{len(self.nodes)}")
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def take_nodes(self) -> list[Node]:
        """Empties the graph, for a rewrite that appends each node or its replacement."""
        nodes, self.nodes = self.nodes, []
        return nodes

    def prune(self) -> None:
        self.nodes = needed_for([self.output.name], self.nodes)

    def serialize(self, outputs: Sequence[str] = (), given: Sequence[str] = ()) -> bytes:
        """The whole graph, or the part that computes `outputs` from the float tensors `given`."""
        nodes = [node for node in self.nodes if set(given).isdisjoint(node.output)]
        nodes = needed_for(outputs or [self.output.name], nodes)
        read = dict.fromkeys(name for node in nodes for name in node.input if name in self.weights)
        starts = [
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in given
        ]
        graph = helper.make_graph(
            nodes,
            "herbscreen",
            starts or [self.input],
            [onnx.ValueInfoProto(name=name) for name in outputs] or [self.output],
            [numpy_helper.from_array(self.weights[name], name) for name in read],
        )
        return _serialized(graph, self.opsets)

    def tracer(self, tensors: Iterable[str], start: str = "") -> Callable[[np.ndarray], Tensors]:
        """Gives a function from the graph's input, or the tensor `start`, to these tensors."""
        first = start or self.input.name
        names = [name for name in dict.fromkeys(tensors) if name and name != first]
        if not names:
            return lambda batch: {first: batch}
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 3
        part = self.serialize(names, [start] if start else [])
        session = onnxruntime.InferenceSession(part, options, ["CPUExecutionProvider"])
        return lambda batch: {
            first: batch,
            **dict(zip(names, session.run(names, {first: batch}), strict=True)),
        }

    def shapes(self, tensors: Iterable[str], batch: np.ndarray) -> dict[str, tuple[int, ...]]:
        names = list(tensors)
        values = self.tracer(names)(batch)
        return {name: values[name].shape for name in names}


def batched_model(
    nodes: Sequence[Node], constants: Tensors, row_shape: Sequence[int], width: int
) -> bytes:
    """From float rows named `input` to rows of `width` named `output`."""
    given, result = (
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", *shape])]
        for name, shape in (("input", row_shape), ("output", [width]))
    )
    held = [numpy_helper.from_array(value, name) for name, value in constants.items()]
    return _serialized(helper.make_graph(nodes, "herbscreen", given, result, held), {})


def _serialized(graph: onnx.GraphProto, stated: Mapping[str, int]) -> bytes:
    versions = {"": OPSET, **stated}
    domains = sorted({"", *(node.domain for node in graph.node)})
    opsets = [helper.make_opsetid(domain, versions.get(domain, 1)) for domain in domains]
    return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION).SerializeToString()


def needed_for(tensors: Iterable[str], nodes: Sequence[Node]) -> list[Node]:
    wanted, kept = set(tensors), []
    for node in reversed(nodes):
        if wanted.intersection(filter(None, node.output)):
            wanted.update(node.input)
            kept.append(node)
    return kept[::-1]


def attributes(node: Node) -> dict[str, Any]:
    return {held.name: helper.get_attribute_value(held) for held in node.attribute}
