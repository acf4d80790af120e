"""A tray as a perfect camera would see it under perfect light."""

import numpy as np

from drivers.sim import layout
from drivers.sim.chance import seeded
from drivers.sim.herb_picture import draw_herbs
from drivers.sim.leaf_picture import draw_leaves
from drivers.sim.texture import mottle, plain, shade
from drivers.sim.trays import HerbTray, LeafTray, PowderTray, Tray, WhiteTile

TILE_RGB = (236, 236, 236)
_SUBSTRATE_RGB = (52, 52, 54)
_POWDER_RGB = (142, 122, 82)


def draw(tray: Tray, height: int, width: int) -> np.ndarray:
    if isinstance(tray, LeafTray):
        return draw_leaves(tray, height, width)
    if isinstance(tray, WhiteTile):
        return plain(TILE_RGB, height, width)
    substrate = plain(_SUBSTRATE_RGB, height, width)
    if isinstance(tray, HerbTray):
        return draw_herbs(tray, substrate)
    if isinstance(tray, PowderTray):
        return _draw_powder(tray, substrate)
    return substrate


def _draw_powder(tray: PowderTray, substrate: np.ndarray) -> np.ndarray:
    """The adulterant does not show to the eye."""
    size = substrate.shape[0], substrate.shape[1]
    rng = seeded("powder picture", tray.lot, tray.seed)
    ragged = mottle(rng, *size, size[1] / 60) * 0.004
    across, along = layout.centres(size[1]) + ragged, layout.centres(size[0])[:, None] + ragged
    heap, _ = layout.powder_areas(tray, across, along)
    grain = 1 + 0.08 * mottle(rng, *size, 1.5) + 0.035 * mottle(rng, *size, size[1] / 14)
    return np.where(heap[..., None], shade(plain(_POWDER_RGB, *size), grain), substrate)
