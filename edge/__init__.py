"""The station. Imports neither torch nor scikit-learn."""

import os

# Unless this is set before its import, ONNX Runtime reports on each model to its maker.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
