"""ONNX Runtime's telemetry keeps a device id and its unsent events in the user's cache."""

import os
import subprocess
import sys
from importlib.util import find_spec

import pytest

# Nothing else, so that no variable of this process can turn it off.
KEPT = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH")


@pytest.mark.parametrize("module", ["edge.inference.model", "export.graph", "training.onnx_graph"])
def test_onnx_runtime_starts_without_its_telemetry(module, tmp_path):
    if not module.startswith("edge") and not find_spec("torch"):
        pytest.skip("needs the train extra")
    environment = {name: os.environ[name] for name in KEPT if name in os.environ}
    command = [sys.executable, "-c", f"import {module}, onnxruntime"]
    subprocess.run(command, env={**environment, "HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.rglob("*onnxruntime*"))
