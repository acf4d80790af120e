"""Seeded randomness, and noise that is quick to draw."""

import math
import zlib
from functools import lru_cache

import numpy as np

_POOL_SLACK = 1 << 19


def seeded(*keys: object) -> np.random.Generator:
    """The same keys give the same numbers in every process."""
    return np.random.default_rng([zlib.crc32(str(key).encode()) for key in keys])


def normal_noise(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Read-only standard normal float32: a random stretch of one pool, since drawing is slow."""
    size = math.prod(shape)
    start = rng.integers(_POOL_SLACK)
    return _pool(max(size, _POOL_SLACK).bit_length())[start : start + size].reshape(shape)


@lru_cache(maxsize=4)
def _pool(size_bits: int) -> np.ndarray:
    pool = seeded("pool").standard_normal((1 << size_bits) + _POOL_SLACK, dtype=np.float32)
    pool.flags.writeable = False
    return pool
