"""Accuracy and speed scripts. Run one with `python -m benchmarks.NAME`."""

import edge  # noqa: F401 - first, since it turns off ONNX Runtime's telemetry
