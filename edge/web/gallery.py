"""Pictures of the references that a result names, from the very model that gave the result."""

from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from drivers.errors import ConfigError
from edge.inference.blobs import unpack
from edge.inference.bundle import Bundle
from edge.result import Result
from edge.station.activation import read_activations
from edge.station.config import StationConfig


class Gallery:
    def __init__(self, config: StationConfig) -> None:
        self._config = config

    def picture(self, result: Result, reference: str) -> bytes | None:
        """None if that model keeps no pictures, or is no longer on the station."""
        model = (result.models or {}).get("herb")
        if model not in self._folders:
            return None
        return _pictures(self._folders[model], model).get(reference)

    @cached_property
    def _folders(self) -> dict[str | None, Path]:
        config = self._config
        found: dict[str | None, Path] = {}
        configured = [entry.herb for entry in (config.models, *config.products.values())]
        for folder in {*configured, *(step.model for step in read_activations(config))}:
            with suppress(ConfigError):
                if folder and (bundle := Bundle(folder)).has_examples:
                    found[bundle.id] = folder
        return found


@lru_cache(maxsize=2)
def _pictures(folder: Path, bundle_id: str) -> dict[str, bytes]:
    examples = Bundle(folder).examples()
    rows = np.flatnonzero(~examples["is_tile"])
    jpegs = unpack(examples["jpegs"], examples["offsets"], rows)
    return dict(zip(examples["names"][rows].tolist(), jpegs, strict=True))
