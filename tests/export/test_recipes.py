import time

import numpy as np
import onnx
import pytest
import torch

from edge.inference import SHIPPED
from edge.inference.known import distances
from edge.inference.onnx_runtime import OnnxRunner
from export import int8_cpu, recipes
from export.graph import Graph
from export.sample import spread
from export.simplify import simplify
from export.tensorrt_rules import violations
from tests.support.toy_assay import photos
from tests.support.toy_networks import convnet, graph_of, spectra, spectral, transformer
from training.onnx_graph import to_onnx

PHOTOS = photos(each=6)["pixels"]
NETWORKS = [convnet, transformer, spectral]
LOWERED = [recipes.CPU_INT8, recipes.INT8_WEIGHTS, recipes.FP16_WEIGHTS]
FOR_GPU = [recipes.GPU_INT8, recipes.GPU_FP16]


def inputs_of(network):
    return spectra() if network is spectral else PHOTOS


def made(recipe, network, *settings):
    return recipe.make(graph_of(network, *settings), inputs_of(network)[::2])


def drift(graph, network, *settings):
    expected = OnnxRunner(graph_of(network, *settings)).run(inputs_of(network)[1::2])
    found = OnnxRunner(graph).run(inputs_of(network)[1::2])
    return distances(found, expected).mean() / spread(expected)


def kinds(graph):
    return [node.op_type for node in Graph(graph).nodes]


def output_types(graph, *wanted):
    inferred = onnx.shape_inference.infer_shapes(onnx.load_from_string(graph), strict_mode=True)
    described = (*inferred.graph.value_info, *inferred.graph.output)
    types = {value.name: value.type.tensor_type.elem_type for value in described}
    nodes = (node for node in inferred.graph.node if node.op_type in wanted)
    return [onnx.TensorProto.DataType.Name(types[node.output[0]]) for node in nodes]


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize("recipe", LOWERED + FOR_GPU, ids=lambda recipe: recipe.make.__name__)
def test_each_recipe_stays_close_on_inputs_that_it_was_not_calibrated_on(recipe, network):
    graph = made(recipe, network)
    assert 0 < drift(graph, network) < (0.01 if recipe.precision == "fp16" else 0.1)
    assert onnx.load_from_string(graph).ir_version == 8
    if recipe in FOR_GPU:
        assert violations(graph) == []
        onnx.checker.check_model(graph, full_check=True)
    else:
        assert len(graph) < 0.6 * len(graph_of(network))


@pytest.mark.parametrize("network", [convnet, transformer])
def test_simplifying_keeps_the_outputs_and_is_stable(network):
    torch.manual_seed(0)
    traced = to_onnx(network(), PHOTOS[:1], dynamic_batch=False)
    simple = simplify(traced, PHOTOS[:1])
    assert drift(traced, network) < 1e-4
    assert violations(traced) == ["its uint8 input is used before it is cast"]
    assert violations(simple) == []
    assert kinds(simplify(simple, PHOTOS[:1])) == kinds(simple)


def test_only_the_class_token_goes_through_the_last_layers():
    class FirstToken(torch.nn.Module):
        def forward(self, tokens):
            return tokens[:, 0]

    traced = to_onnx(transformer()[:-1].append(FirstToken()), PHOTOS[:1], dynamic_batch=False)
    simple = simplify(traced, PHOTOS[:1])
    np.testing.assert_allclose(
        OnnxRunner(simple).run(PHOTOS), OnnxRunner(traced).run(PHOTOS), atol=1e-4
    )
    graph = Graph(simple)
    (activation,) = (node.output[0] for node in graph.nodes if node.op_type == "Erf")
    assert graph.shapes([activation], PHOTOS[:1])[activation] == (1, 1, 768)
    assert kinds(simplify(simple, PHOTOS[:1])) == kinds(simple)


def test_simplifying_keeps_a_free_batch_free():
    class Regroup(torch.nn.Module):
        def forward(self, rows):
            return rows.reshape(rows.shape[0], 4, rows.shape[1] // 4).sum(dim=1)

    graph = simplify(to_onnx(Regroup(), spectra(1), dynamic_batch=True), spectra(1))
    assert OnnxRunner(graph).run(spectra(7)).shape == (7, 16)


def test_attention_is_fused_only_where_it_computes_the_same():
    assert "QAttention" in kinds(made(recipes.CPU_INT8, transformer))
    unusual = made(recipes.CPU_INT8, transformer, 3.0)
    assert "QAttention" not in kinds(unusual)
    assert drift(unusual, transformer, 3.0) < 0.1


def test_balancing_channels_reduces_the_error(monkeypatch):
    balanced = drift(made(recipes.CPU_INT8, transformer), transformer)
    monkeypatch.setattr(int8_cpu, "balance", lambda *_: None)
    assert balanced < drift(made(recipes.CPU_INT8, transformer), transformer)


def test_idle_threads_do_not_spin():
    runner = OnnxRunner(graph_of(transformer), threads=2)
    spent = []
    for _ in range(3):
        runner.run(PHOTOS[:1])
        start = time.process_time()
        time.sleep(0.1)
        spent.append(time.process_time() - start)
    assert min(spent) < 0.002


def test_in_int8_no_row_sways_another():
    runner = OnnxRunner(made(recipes.CPU_INT8, spectral))
    alone = runner.run(spectra(1))
    among = runner.run(np.concatenate([spectra(1), 50 * spectra(5)]))
    np.testing.assert_allclose(among[:1], alone, rtol=1e-5)


def test_normalisations_and_derivatives_stay_in_fp32():
    vit, cnn, powder = (made(recipes.GPU_FP16, each) for each in (transformer, convnet, spectral))
    assert set(output_types(vit, "LayerNormalization")) == {"FLOAT"}
    assert set(output_types(vit, "MatMul")) == {"FLOAT16"}
    assert set(output_types(cnn, "ReduceL2", "ReduceMean", "Div", "Mul")) == {"FLOAT"}
    assert output_types(powder, "Conv") == ["FLOAT", "FLOAT", "FLOAT16"]
    assert kinds(made(recipes.GPU_INT8, spectral))[1:5] == [
        "Conv",
        "Conv",
        "Relu",
        "QuantizeLinear",
    ]


def test_a_tensor_near_the_fp16_limit_stays_in_fp32():
    loud = recipes.GPU_FP16.make(graph_of(spectral), 1e6 * spectra())
    assert loud is None or "FLOAT16" not in output_types(loud, "Conv")


def largest_sum_in_16_bits(serialized):
    """Without VNNI, x86 adds the products of neighbouring channels, in which 255 is possible."""
    graph, largest = Graph(serialized), 0
    for node in graph.nodes:
        if node.op_type == "QLinearConv":
            weight = graph.weights[node.input[3]]
            rows = np.moveaxis(weight, 1, -1).reshape(len(weight), -1)
            if weight.shape[1] == 1:  # depthwise kernels sum in 32 bits
                continue
        elif node.op_type in ("DynamicQuantizeMatMul", "MatMulIntegerToFloat", "QAttention"):
            rows = graph.weights[node.input[1]].T
        else:
            continue
        pairs = np.add.reduceat(rows.astype(int), np.arange(0, rows.shape[1], 2), axis=1)
        largest = max(largest, 255 * np.abs(pairs).max())
    return largest


@pytest.mark.parametrize("network", NETWORKS)
def test_int8_cannot_saturate_on_a_cpu_without_vnni(network):
    assert 30_000 < largest_sum_in_16_bits(made(recipes.CPU_INT8, network)) < 2**15


def test_nor_can_a_shipped_graph():
    graphs = {path: largest_sum_in_16_bits(path.read_bytes()) for path in SHIPPED.glob("*/*.onnx")}
    assert max(graphs.values()) < 2**15, graphs
