"""The model bundle and its back ends."""

from pathlib import Path

SHIPPED = Path(__file__).parents[1] / "bundles"
