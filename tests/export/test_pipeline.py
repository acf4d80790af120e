import json
import re
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from io import StringIO
from unittest.mock import Mock

import numpy as np
import pytest
from skl2onnx import to_onnx
from sklearn.tree import DecisionTreeRegressor

from drivers.errors import ConfigError, HerbscreenError
from edge.inference.bundle import Bundle
from edge.inference.design import Trained
from edge.inference.model import load_model
from edge.inference.onnx_runtime import OnnxRunner
from export import calibration, gate, int8_cpu, sample, source, trials
from export.cli import export
from export.gate import GateRefusedError
from export.pipeline import export_bundle
from tests.support import toy_assay
from tests.support.system import edge_cli
from tests.support.toy_networks import graph_of, spectra, spectral, transformer


def precisions(bundle):
    return {target: entry.precision for target, entry in bundle.manifest.graphs.items()}


def on_spectra(graph):
    return Trained(toy_assay.DESIGN, graph, {"pixels": spectra(), "labels": np.zeros(40, int)})


@pytest.fixture
def time_by_size(monkeypatch):
    monkeypatch.setattr(sample, "latencies_ms", lambda graphs, _: [len(g) / 1e6 for g in graphs])


@pytest.fixture
def bad_calibration(monkeypatch):
    """Ranges a thousand times too wide, so that activations round to almost nothing."""
    wide = [lambda *a, f=f, **k: 1000 * f(*a, **k) for f in calibration.STATISTICS[:2]]
    monkeypatch.setattr(calibration, "STATISTICS", (*wide, *calibration.STATISTICS[2:]))


@pytest.mark.usefixtures("time_by_size")
def test_auto_takes_the_fastest_that_passes_and_shows_its_work(toy, tmp_path, capsys):
    bundle = export_bundle(toy, tmp_path / "model")
    assert precisions(bundle) == {"onnxruntime": "int8", "tensorrt": "int8"}
    printed = capsys.readouterr()
    assert not printed.out
    assert re.search(
        r"onnxruntime +int8 +[\d.]+ +[\d.]+ +[\d.]+% +100.0% +0/120 +chosen", printed.err
    )
    cpu, gpu = (bundle.head(target).thresholds["reach"] for target in precisions(bundle))
    assert cpu != gpu
    assert bundle.manifest.graphs["tensorrt"].gate["held_out"]


@pytest.mark.usefixtures("time_by_size")
def test_a_transformer_takes_fp16_on_the_gpu(toy, tmp_path):
    bundle = export_bundle(replace(toy, graph=graph_of(transformer)), tmp_path / "model")
    assert precisions(bundle) == {"onnxruntime": "int8", "tensorrt": "fp16"}


def test_a_precision_that_is_no_faster_is_not_taken(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(sample, "latencies_ms", lambda graphs, _: [1.0] * len(graphs))
    bundle = export_bundle(toy, tmp_path / "model", targets=["onnxruntime"])
    assert precisions(bundle) == {"onnxruntime": "fp32"}
    assert not (bundle.folder / "onnxruntime.onnx").exists()


@pytest.mark.usefixtures("bad_calibration")
@pytest.mark.parametrize("target", ["onnxruntime", "tensorrt"])
def test_a_deliberately_bad_quantization_is_refused_by_the_gate(bundles, tmp_path, target):
    with pytest.raises(GateRefusedError, match=r"int8 graph for \w+ is refused: \d+ of 120"):
        export(bundles["fp32"], tmp_path / "bad", target, "int8")
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("bad_calibration", "time_by_size")
def test_auto_steps_back_from_a_bad_quantization(toy, tmp_path):
    bundle = export_bundle(toy, tmp_path / "model")
    assert precisions(bundle) == {"onnxruntime": "fp32", "tensorrt": "fp16"}


def test_the_summary_comes_before_the_table(toy, tmp_path):
    with redirect_stdout(StringIO()) as log, redirect_stderr(log):
        bundle = export_bundle(
            toy, tmp_path / "model", precision="fp32", summary=lambda made: [made.id]
        )
    assert re.search(rf"{bundle.id}\nTarget +Precision", log.getvalue())


@pytest.mark.usefixtures("time_by_size")
def test_auto_survives_a_network_that_a_recipe_cannot_handle(toy, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(int8_cpu, "balance", Mock(side_effect=ValueError("an odd layer")))
    bundle = export_bundle(toy, tmp_path / "model", targets=["onnxruntime"])
    assert precisions(bundle) == {"onnxruntime": "fp32"}
    assert "onnxruntime int8 was not made: an odd layer" in capsys.readouterr().err


def test_only_the_check_inputs_go_through_a_costly_gpu_graph(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(trials, "COSTLY_MULTIPLY_ADDS", 1e6)
    monkeypatch.setattr(gate, "CHECK_INPUTS", 20)
    contents = export_bundle(toy, tmp_path / "model", precision="int8").contents()
    own_rows = {
        target: (deployed.outputs != contents.source.outputs).any(axis=1).sum()
        for target, deployed in contents.deployed.items()
    }
    assert own_rows == {"onnxruntime": 120, "tensorrt": 20}


@pytest.fixture
def costly(toy, monkeypatch):
    """Gives the rows for which the bundle has the trained model's own outputs."""
    monkeypatch.setattr(source, "COSTLY_MULTIPLY_ADDS", 1e6)
    monkeypatch.setattr(gate, "CHECK_INPUTS", 20)
    exact = OnnxRunner(toy.graph).run(toy.examples["pixels"])
    return lambda bundle: np.isclose(bundle.contents().source.outputs, exact, atol=1e-5).all(1)


@pytest.mark.usefixtures("time_by_size")
def test_a_costly_network_takes_every_example_once(toy, costly, tmp_path, monkeypatch):
    run = Mock(side_effect=sample.run_examples)
    monkeypatch.setattr(sample, "run_examples", run)
    bundle = export_bundle(toy, tmp_path / "model", targets=["onnxruntime"])
    assert precisions(bundle) == {"onnxruntime": "int8"}
    assert (costly(bundle).sum(), run.call_count) == (20, 2)


@pytest.mark.usefixtures("bad_calibration", "time_by_size")
@pytest.mark.parametrize("drift", [source.MOST_STAND_IN_DRIFT, np.inf], ids=["drift", "gate"])
def test_bad_int8_outputs_never_stand_in(toy, costly, tmp_path, monkeypatch, drift):
    monkeypatch.setattr(source, "MOST_STAND_IN_DRIFT", drift)
    bundle = export_bundle(toy, tmp_path / "model", targets=["onnxruntime"])
    assert precisions(bundle) == {"onnxruntime": "fp32"}
    assert costly(bundle).all()


def test_a_small_model_stays_in_fp32(toy, tmp_path):
    bundle = export_bundle(on_spectra(graph_of(spectral)), tmp_path / "model")
    assert precisions(bundle) == {"onnxruntime": "fp32", "tensorrt": "fp32"}


def test_trees_are_marked_cpu_only_and_have_nothing_to_quantize(toy, tmp_path, capsys):
    tree = DecisionTreeRegressor(random_state=0).fit(spectra(), np.arange(40))
    model = to_onnx(tree, spectra(1), target_opset={"": 17, "ai.onnx.ml": 1})
    model.graph.input[0].name = model.graph.node[0].input[0] = "input"
    model.graph.output[0].name = model.graph.node[-1].output[0] = "output"
    trained = on_spectra(model.SerializeToString())
    bundle = export_bundle(trained, tmp_path / "model", precision="int8")
    assert precisions(bundle) == {"onnxruntime": "fp32"}
    assert "TreeEnsembleRegressor" in bundle.manifest.cpu_only
    assert re.search(r"(?s)must stay in FP32.*CPU only", capsys.readouterr().err)


def test_exporting_one_target_again_keeps_the_other(bundles, tmp_path):
    export(bundles["int8"], tmp_path / "again", "tensorrt", "fp16")
    again = Bundle(tmp_path / "again")
    assert precisions(again) == {"onnxruntime": "int8", "tensorrt": "fp16"}
    assert again.graph("tensorrt") == Bundle(bundles["fp16"]).graph("tensorrt")


def test_a_shipped_bundle_is_small_and_holds_no_sample(toy, tmp_path):
    bundle = export_bundle(toy, tmp_path / "model", shipped=True)
    assert bundle.design.demo_only
    assert sum(bundle.describe()["file_bytes"].values()) < len(toy.graph) / 2
    for known in bundle.known("onnxruntime").inputs:
        assert np.abs(toy.examples["pixels"] - known.astype(float)).mean(axis=(1, 2, 3)).min() > 20
    assert load_model(bundle.folder).provenance.demo_only
    with pytest.raises(ConfigError, match="no training samples"):
        export(bundle.folder, tmp_path / "again")


@pytest.mark.parametrize("precision", ["fp32", "fp16", "int8"])
@pytest.mark.parametrize("target", ["onnxruntime", "tensorrt"])
def test_known_answers_allow_for_rounding_and_no_more(bundles, toy, precision, target):
    known = Bundle(bundles[precision]).known(target)
    assert known.fault(OnnxRunner(toy.graph).run) is None
    assert known.fault(lambda _: known.outputs.mean(axis=0, keepdims=True).repeat(2, axis=0))


def test_a_simplification_that_changes_the_outputs_is_caught(toy, tmp_path, monkeypatch):
    monkeypatch.setattr("export.source.simplify", lambda *_: graph_of(transformer, 3.0))
    with pytest.raises(HerbscreenError, match="does not give the trained model's outputs"):
        export_bundle(replace(toy, graph=graph_of(transformer)), tmp_path / "model")


@pytest.mark.parametrize(
    "options", [{}, {"out": "new", "dla": 0}, {"out": "new", "build_engines": True}]
)
def test_muddled_options_are_refused(bundles, options):
    with pytest.raises(ConfigError, match="--"):
        export(bundles["fp32"], **options)


def test_the_command_never_overwrites(bundles):
    assert (
        "already exists"
        in edge_cli("export", bundles["fp32"], "--out", bundles["int8"], status=2).stderr
    )


def test_building_engines_imports_neither_onnx_nor_torch():
    code = "import export.cli, json, sys; print(json.dumps([*sys.modules]))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    assert {"onnx", "torch", "sklearn"}.isdisjoint(loaded)
