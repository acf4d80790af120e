import sys
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import onnxruntime
import pytest

from drivers.errors import ConfigError
from edge.inference import SHIPPED
from edge.inference.bundle import Bundle
from edge.inference.model import load_model
from edge.inference.onnx_runtime import OnnxRunner
from edge.inference.writer import write_bundle


@pytest.mark.parametrize("length", [0, 1, 700])
def test_a_batch_of_any_length(folder, length):
    batch = np.random.default_rng(0).normal(size=(length, 2))
    np.testing.assert_allclose(load_model(folder).run(batch), -batch, rtol=1e-6)


def test_rows_of_another_shape_are_refused(folder):
    with pytest.raises(ValueError, match="shape"):
        load_model(folder).run(np.zeros((1, 3)))


@pytest.mark.parametrize("error", [0.1, np.nan])
def test_wrong_known_answers_keep_a_model_from_loading(contents, tmp_path, error):
    deployed = contents.deployed["onnxruntime"]
    known = replace(deployed.known, outputs=deployed.known.outputs + error)
    wrong = replace(contents, deployed={"onnxruntime": replace(deployed, known=known)})
    with pytest.raises(ConfigError, match="wrong answers to its known inputs"):
        load_model(write_bundle(wrong, tmp_path / "model").folder)


def test_a_back_end_that_is_absent_is_an_error(folder, monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(ConfigError, match="needs onnxruntime-gpu"):
        load_model(folder, "cuda")
    with pytest.raises(ConfigError, match="one of cpu, cuda, tensorrt"):
        load_model(folder, "gpu")


def test_cuda_that_falls_back_to_the_cpu_is_an_error(folder, monkeypatch):
    fallen = Mock(get_providers=lambda: ["CPUExecutionProvider"])
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    monkeypatch.setattr(onnxruntime, "InferenceSession", lambda *_, **__: fallen)
    with pytest.raises(ConfigError, match="did not start"):
        load_model(folder, "cuda")


@pytest.mark.parametrize(
    "name", sorted(path.parent.name for path in SHIPPED.glob("*/manifest.json"))
)
def test_each_shipped_bundle_gives_its_known_answers(name):
    assert load_model(SHIPPED / name).provenance.demo_only


def test_a_session_does_not_keep_the_graph_it_was_given():
    graph = Bundle(SHIPPED / "demo-herb").graph("onnxruntime")
    held = sys.getrefcount(graph)
    runner = OnnxRunner(graph)
    assert sys.getrefcount(graph) == held
    assert len(runner.run(np.zeros((2, 96, 96, 3), np.uint8))) == 2
