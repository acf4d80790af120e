"""Arrays as bytes, never pickled."""

import io
from collections.abc import Callable, Mapping

import numpy as np


def to_npz(arrays: Mapping[str, np.ndarray], compressed: bool = False) -> bytes:
    if pickled := [name for name, array in arrays.items() if np.asarray(array).dtype.hasobject]:
        raise TypeError(f"Only plain arrays are stored, and these hold objects: {pickled}")
    buffer = io.BytesIO()
    save: Callable[..., None] = np.savez_compressed if compressed else np.savez
    save(buffer, **arrays)
    return buffer.getvalue()


def from_npz(data: bytes) -> dict[str, np.ndarray]:
    with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        return dict(arrays)
