"""Pictures of the examples that a result names, from the very model that gave the result."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from drivers.errors import ConfigError
from edge.assays.protocol import assay_named
from edge.inference.bundle import Bundle


def example_picture(bundles: Mapping[str, Path], name: str) -> bytes | None:
    """None if that model keeps no pictures, or is no longer on the station."""
    for bundle_id, folder in bundles.items():
        with suppress(ConfigError):
            if picture := _pictures(folder, bundle_id).get(name):
                return picture
    return None


@lru_cache(maxsize=4)
def _pictures(folder: Path, bundle_id: str) -> Mapping[str, bytes]:
    bundle = Bundle(folder)
    return assay_named(bundle.design.assay).pictures(bundle) if bundle.id == bundle_id else {}
