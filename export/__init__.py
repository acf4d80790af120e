"""From an FP32 ONNX graph to a checked bundle. Needs onnx, never torch."""
