"""Accuracy and speed scripts. Run one with `python -m benchmarks.NAME`."""
