"""Leaf species: outline, veins, colour and five-band reflectance. The figures are invented."""

from dataclasses import dataclass, replace

import numpy as np

from drivers.sim.chance import seeded
from drivers.sim.trays import LeafTray


@dataclass(frozen=True)
class Species:
    rgb: tuple[int, int, int]
    vein_rgb: tuple[int, int, int]
    width: float  # relative to the length
    widest_at: float  # from the base
    teeth: int
    tooth_depth: float
    veins: int  # pairs
    wrinkles: float  # relative contrast of the blade's surface
    wrinkle_size: float  # relative to the length
    reflectance: tuple[float, float, float, float, float]


_LEMON_BALM = Species(
    (92, 142, 62), (62, 104, 44), 0.76, 0.33, 13, 0.10, 5, 0.11, 0.030,
    (0.062, 0.135, 0.064, 0.52, 0.27),
)  # fmt: skip
SPECIES = {
    "lemon-balm": _LEMON_BALM,
    "catnip": replace(_LEMON_BALM, reflectance=(0.062, 0.135, 0.064, 0.43, 0.35)),
    "bael": Species(
        (74, 122, 44), (132, 168, 84), 0.50, 0.40, 18, 0.015, 8, 0.025, 0.060,
        (0.046, 0.105, 0.048, 0.54, 0.34),
    ),
    "peppermint": Species(
        (48, 104, 56), (34, 70, 42), 0.50, 0.34, 16, 0.13, 7, 0.09, 0.018,
        (0.042, 0.082, 0.040, 0.47, 0.25),
    ),
    "stevia": Species(
        (108, 152, 70), (150, 184, 112), 0.34, 0.60, 10, 0.07, 3, 0.04, 0.012,
        (0.074, 0.160, 0.080, 0.46, 0.29),
    ),
    "tulsi": Species(
        (76, 108, 60), (104, 72, 88), 0.60, 0.48, 8, 0.06, 4, 0.055, 0.010,
        (0.058, 0.092, 0.062, 0.41, 0.24),
    ),
    "mango": Species(
        (44, 84, 38), (160, 176, 84), 0.24, 0.45, 3, 0.02, 14, 0.02, 0.050,
        (0.034, 0.062, 0.034, 0.58, 0.39),
    ),
    "perilla": Species(
        (92, 52, 78), (62, 32, 56), 0.84, 0.38, 20, 0.12, 6, 0.10, 0.024,
        (0.046, 0.042, 0.060, 0.49, 0.30),
    ),
}  # fmt: skip


def paleness(tray: LeafTray) -> float:
    """About 1. Less chlorophyll shows to the camera and in the visible bands alike."""
    lot = seeded("leaf lot", tray.species, tray.lot).normal(0, 0.04)
    return float(np.exp(lot + seeded("leaf", tray.species, tray.lot, tray.seed).normal(0, 0.07)))


def leaf_reflectance(tray: LeafTray) -> np.ndarray:
    species = tray.reads_as or tray.species
    rng = seeded("leaf bands", species, tray.lot, tray.seed)
    bands = np.array(SPECIES[species].reflectance) * rng.normal(1, 0.025, 5)
    bands[:3] *= paleness(tray)
    return bands * rng.normal(1, 0.025)  # a leaf never lies quite flat
