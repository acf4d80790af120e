"""Byte strings, such as JPEGs, kept in plain arrays."""

from collections.abc import Iterable, Sequence

import numpy as np


def pack(blobs: Sequence[bytes]) -> tuple[np.ndarray, np.ndarray]:
    """Gives the joined bytes, and offsets: blob i is `data[offsets[i] : offsets[i + 1]]`."""
    offsets = np.cumsum([0, *map(len, blobs)], dtype=np.int64)
    return np.frombuffer(b"".join(blobs), np.uint8), offsets


def unpack(data: np.ndarray, offsets: np.ndarray, rows: Iterable[int] | None = None) -> list[bytes]:
    chosen = range(len(offsets) - 1) if rows is None else rows
    return [data[offsets[row] : offsets[row + 1]].tobytes() for row in chosen]
