"""Data sets, networks, fitting and evaluation."""

import edge  # noqa: F401 - first, since it turns off ONNX Runtime's telemetry
