"""Where things lie in the view, shared by the camera and the scanner.

`across` and `along` run from 0 to 1 and broadcast against each other.
"""

import numpy as np

from drivers.sim.chance import seeded
from drivers.sim.trays import PowderTray

_HEAP_RADIUS = 0.38
_HEAP_AREA = 3.708  # of |x|^4 + |y|^4 < 1


def centres(count: int) -> np.ndarray:
    return (np.arange(count, dtype=np.float32) + 0.5) / count


def powder_areas(
    tray: PowderTray, across: np.ndarray, along: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A rounded square of powder, and the round pocket somewhere inside it."""
    rng = seeded("heap", tray.lot, tray.seed)
    radius = _HEAP_RADIUS * np.sqrt(max(tray.fill, 1e-6)) * rng.uniform(0.95, 1.03)
    x = (across - rng.uniform(0.5, 0.54)) / radius
    y = (along - rng.uniform(0.47, 0.53)) / radius
    heap = x**4 + y**4 < 1
    pocket_radius = np.sqrt(tray.pocket_share * _HEAP_AREA / np.pi)
    pocket_x, pocket_y = rng.uniform(-0.84, 0.84, 2) * max(1 - pocket_radius, 0)
    return heap, heap & ((x - pocket_x) ** 2 + (y - pocket_y) ** 2 < pocket_radius**2)


def hand_area(across: np.ndarray, along: np.ndarray) -> np.ndarray:
    palm = ((across - 0.55) / 0.24) ** 2 + ((along - 0.82) / 0.3) ** 2 < 1
    finger = (across - 0.33) % 0.115 / 0.05 - 1
    tip = 0.24 + 3 * (across - 0.54) ** 2 + 0.03 * finger**2
    return palm | ((abs(across - 0.55) < 0.22) & (finger < 1) & (along > tip) & (along < 0.8))


def glare_area(share: float, across: np.ndarray, along: np.ndarray) -> np.ndarray:
    return (across - 0.55) ** 2 + (along - 0.45) ** 2 < share / np.pi


def smudge(across: np.ndarray) -> np.ndarray:
    """0 to 1: a streak on the white tile, along the direction of travel."""
    return np.exp(-0.5 * ((across - 0.6) / 0.06) ** 2)


def vignetting(offset: np.ndarray) -> np.ndarray:
    """The cosine-fourth law, for an offset from the axis as a share of the view."""
    return 1 / (1 + 0.45 * offset**2) ** 2
