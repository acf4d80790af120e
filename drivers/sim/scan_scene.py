"""A tray as the scanner sees it: a few spectra, and how much of each every pixel holds."""

import numpy as np

from drivers.sim import layout, materials
from drivers.sim.chance import seeded
from drivers.sim.config import BenchConfig
from drivers.sim.faults import Faults
from drivers.sim.trays import (
    TILE_REFLECTANCE,
    Dark,
    HerbTray,
    LeafTray,
    PowderTray,
    Tray,
    WhiteTile,
)

# Deviations from pixel to pixel. Together they exceed those of real line scans of ground coffee.
_GRAIN_SHADING = 0.21  # relative
_GRAIN_SHEEN = 0.02  # reflectance
_GRAIN_MIXING = 0.1  # of a share of one half: a pixel holds about 25 particles
_GLARE_REFLECTANCE = 8.0

Layer = tuple[np.ndarray, np.ndarray]  # a spectrum, and its amount as lines x samples


def scan_scene(
    tray: Tray, faults: Faults, config: BenchConfig, nm: np.ndarray, lines: int
) -> tuple[np.ndarray, np.ndarray]:
    """Bands x layers and lines x layers x samples, whose product is the reflectance."""
    across, along = layout.centres(config.samples), layout.centres(lines)[:, None]
    flat = np.ones_like(nm)
    layers = _goods(tray, faults, nm, across, along)
    if faults.bag:
        film = materials.film_transmittance(nm)
        layers = [(spectrum * film, amount) for spectrum, amount in layers]
    if faults.hand:
        layers = _cover(layers, materials.reflectance(nm, "skin"), layout.hand_area(across, along))
    if faults.glare:
        glare = layout.glare_area(faults.glare, across, along)
        layers = _cover(layers, _GLARE_REFLECTANCE * flat, glare)
    if config.scan_strip:
        strip = np.arange(config.samples) < config.scan_strip[1]
        layers = _cover(layers, TILE_REFLECTANCE * flat, strip)
    amounts = np.empty((lines, len(layers), config.samples), np.float32)
    for index, (_, amount) in enumerate(layers):
        amounts[:, index] = amount
    if faults.stalled_stage:
        amounts[lines // 3 :] = amounts[lines // 3]
    return np.array([spectrum for spectrum, _ in layers], np.float32).T, amounts


def _goods(
    tray: Tray, faults: Faults, nm: np.ndarray, across: np.ndarray, along: np.ndarray
) -> list[Layer]:
    flat, everywhere = np.ones_like(nm), np.ones_like(across)
    if isinstance(tray, PowderTray):
        return _powder(tray, nm, across, along)
    if isinstance(tray, WhiteTile):
        return [(TILE_REFLECTANCE * flat, 1 - faults.dirty_tile * layout.smudge(across))]
    if isinstance(tray, Dark):
        return [(flat, everywhere)]  # seen only when the cap leaks
    if isinstance(tray, HerbTray | LeafTray):
        material = "dried herb" if isinstance(tray, HerbTray) else "fresh leaf"
        shading = seeded("pieces", tray.seed).uniform(0.5, 1.2, (len(along), len(across)))
        return [(materials.reflectance(nm, material), shading)]
    return [(materials.SUBSTRATE_REFLECTANCE * flat, everywhere)]


def _powder(tray: PowderTray, nm: np.ndarray, across: np.ndarray, along: np.ndarray) -> list[Layer]:
    heap, pocket = layout.powder_areas(tray, across, along)
    blend, pocket_blend, genuine, adulterant = materials.powder_reflectance(
        nm, tray, [tray.adulterant_pct, tray.pocket_pct, 0, 100]
    )
    # Uniform, of deviation 1: a grain is neither darker than black nor a mirror.
    shading, sheen, mixing = (
        seeded("grain", tray.lot, tray.seed).random((3, *heap.shape), np.float32) - 0.5
    ) * np.float32(np.sqrt(12))
    shading = (1 + _GRAIN_SHADING * shading) * heap
    share = np.where(pocket, tray.pocket_pct, tray.adulterant_pct) / 100
    unevenness = 2 * _GRAIN_MIXING * np.sqrt(np.abs(share * (1 - share)))
    return [
        (blend, shading * ~pocket),
        (pocket_blend, shading * pocket),
        (adulterant - genuine, shading * unevenness * mixing),
        (np.ones_like(nm), np.where(heap, _GRAIN_SHEEN * sheen, materials.SUBSTRATE_REFLECTANCE)),
    ]


def _cover(layers: list[Layer], spectrum: np.ndarray, area: np.ndarray) -> list[Layer]:
    return [(below, amount * ~area) for below, amount in layers] + [(spectrum, area)]
