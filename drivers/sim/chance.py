"""Seeded randomness, and noise that is quick to draw."""

import math
import zlib
from functools import cache

import numpy as np

_POOL_SLACK = 1 << 19
_KEPT_BITS = 22  # more is drawn just once, for a large camera


def seeded(*keys: object) -> np.random.Generator:
    """The same keys give the same numbers in every process."""
    return np.random.default_rng([zlib.crc32(str(key).encode()) for key in keys])


def normal_noise(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Read-only standard normal float32: a random stretch of one pool, since drawing is slow."""
    size = math.prod(shape)
    start = rng.integers(_POOL_SLACK)
    size_bits = max(size, _POOL_SLACK).bit_length()
    pool = (_kept_pool if size_bits <= _KEPT_BITS else _pool)(size_bits)
    return pool[start : start + size].reshape(shape)


def _pool(size_bits: int) -> np.ndarray:
    pool = seeded("pool").standard_normal((1 << size_bits) + _POOL_SLACK, dtype=np.float32)
    pool.flags.writeable = False
    return pool


_kept_pool = cache(_pool)
