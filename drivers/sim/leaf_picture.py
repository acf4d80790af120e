"""Draws leaves on a pale card."""

import cv2
import numpy as np

from drivers.sim.chance import seeded
from drivers.sim.leaves import SPECIES, Species, paleness
from drivers.sim.texture import lay_over, mottle, plain, shade
from drivers.sim.trays import LeafTray

_CARD_RGB = (206, 205, 200)
_SUBPIXEL_BITS = 4


def draw_leaves(tray: LeafTray, height: int, width: int) -> np.ndarray:
    rng = seeded("leaf picture", tray.species, tray.lot, tray.seed)
    picture = plain(_CARD_RGB, height, width)
    for index in range(tray.count):
        length = min(height, width / tray.count) * rng.uniform(0.62, 0.76)
        centre = complex(width * (0.06 + 0.94 * (index + 0.5) / tray.count), height / 2)
        centre += length * complex(*rng.uniform(-0.04, 0.04, 2))
        turn = np.exp(2j * np.pi * rng.random())
        if tray.cut:
            centre, turn = complex(centre.real, height - 0.2 * length), -1j * turn**0.1
        leaf = _draw_leaf(tray, rng, (height, width), centre, length * turn)
        picture = lay_over(picture, leaf, length / 80, 0.3)
    return picture


def _draw_leaf(
    tray: LeafTray, rng: np.random.Generator, size: tuple[int, int], centre: complex, axis: complex
) -> np.ndarray:
    """Points are complex: 0 to 1 from base to tip, and imaginary across the blade."""
    species, length = SPECIES[tray.species], abs(axis)
    bend, breadth = rng.normal(0, 0.1), rng.normal(1, 0.05)

    def pixels(points: np.ndarray) -> np.ndarray:
        x = points.real - 0.45
        placed = centre + axis * (x + 1j * (points.imag * breadth + bend * x * x))
        return (np.stack([placed.real, placed.imag], -1) * 2**_SUBPIXEL_BITS).astype(np.int32)

    def stroke(lines: np.ndarray, share: float) -> None:
        thickness = max(1, round(share * length))
        cv2.polylines(leaf, pixels(lines), False, vein, thickness, cv2.LINE_8, _SUBPIXEL_BITS)

    tint = paleness(tray) ** (1 / 2.2) * rng.normal(1, 0.02, 3)
    blade, vein = (tint * species.rgb).tolist(), (tint * species.vein_rgb).tolist()
    leaf = np.zeros((*size, 3), np.uint8)
    cv2.fillPoly(leaf, [pixels(_outline(species, rng))], blade, cv2.LINE_8, _SUBPIXEL_BITS)
    stroke(_side_veins(species, rng), 0.004)
    stroke(np.linspace(-0.1, 0.5, 8)[None] + 0j, 0.012)
    stroke(np.linspace(0.5, 0.96, 6)[None] + 0j, 0.006)
    surface = species.wrinkles * mottle(rng, *size, species.wrinkle_size * length)
    return shade(leaf, 1 + surface + 0.05 * mottle(rng, *size, length / 3))


def _half_width(species: Species, along: np.ndarray) -> np.ndarray:
    skewed = along ** (np.log(0.5) / np.log(species.widest_at))
    return species.width / 2 * np.abs(np.sin(np.pi * skewed)) ** 0.9


def _outline(species: Species, rng: np.random.Generator) -> np.ndarray:
    along = np.linspace(0, 1, 160)
    saw = (along * species.teeth + rng.random((2, 1))) % 1
    left, right = _half_width(species, along) * (1 - species.tooth_depth * (1 - saw))
    return np.concatenate([along + 1j * left, (along - 1j * right)[::-1]])


def _side_veins(species: Species, rng: np.random.Generator) -> np.ndarray:
    roots = np.repeat(np.linspace(0.06, 0.74, species.veins), 2)
    roots += rng.normal(0, 0.012, len(roots))
    out = np.linspace(0, 1, 7)
    along = (roots[:, None] + 0.1 * (out + out**2)).clip(0, 1)
    side = np.resize([1j, -1j], len(roots))[:, None]
    return along + side * 0.82 * out * _half_width(species, along)
