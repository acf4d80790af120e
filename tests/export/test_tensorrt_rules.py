import numpy as np
import onnx
import pytest
from onnxruntime.quantization import quantize_dynamic, quantize_static

from edge.inference.onnx_runtime import OnnxRunner
from export.graph import Graph
from export.int8_tensorrt import int8_for_tensorrt
from export.tensorrt_rules import violations
from tests.support.toy_assay import photos
from tests.support.toy_networks import convnet, graph_of

PHOTOS = photos(each=1)["pixels"]


class Reader:
    def __init__(self):
        self._feeds = ({"input": photo[None]} for photo in PHOTOS)

    def get_next(self):
        return next(self._feeds, None)


@pytest.fixture
def trained(tmp_path):
    path = tmp_path / "trained.onnx"
    path.write_bytes(graph_of(convnet))
    return path


def test_a_default_onnx_runtime_qdq_graph_runs_on_a_cpu_and_is_refused(trained, tmp_path):
    quantize_static(trained, tmp_path / "default.onnx", Reader())
    graph = (tmp_path / "default.onnx").read_bytes()
    assert OnnxRunner(graph).run(PHOTOS).shape == (4, 16)
    assert {"a zero point is not 0", "a bias is quantized to int32"} <= set(violations(graph))


def test_dynamic_quantization_is_refused(trained, tmp_path):
    quantize_dynamic(trained, tmp_path / "dynamic.onnx")
    assert "it uses DynamicQuantizeLinear" in violations((tmp_path / "dynamic.onnx").read_bytes())


@pytest.mark.parametrize(
    ("position", "value", "fault"),
    [
        (1, np.float32(0), "a scale is not above 0"),
        (1, np.ones(32, np.float32), "an activation has a scale for each channel"),
        (2, np.int8(3), "a zero point is not 0"),
        (2, np.uint8(0), "a tensor is quantized to uint8"),
        (1, np.float64(1), "it computes in float64"),
    ],
)
def test_each_rule_of_quantization(position, value, fault):
    graph = Graph(int8_for_tensorrt(graph_of(convnet), PHOTOS))
    first = next(node for node in graph.nodes if node.op_type == "QuantizeLinear")
    graph.weights[first.input[position]] = np.asarray(value)
    assert violations(graph.serialize()) == [fault]


def test_a_newer_opset_and_a_free_side_are_refused():
    model = onnx.load_from_string(graph_of(convnet))
    model.opset_import[0].version = 18
    model.graph.input[0].type.tensor_type.shape.dim[1].dim_param = "height"
    assert violations(model.SerializeToString()) == [
        "its opset is above 17",
        "its input has a free axis besides the batch",
    ]
