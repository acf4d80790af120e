"""From an FP32 ONNX graph to a checked bundle. Needs onnx, never torch."""

import edge  # noqa: F401 - first, since it turns off ONNX Runtime's telemetry
