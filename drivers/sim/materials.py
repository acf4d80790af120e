"""Near-infrared reflectance from absorption bands, by the Kubelka-Munk model.

Band positions are the usual overtones of O-H, C-H and N-H. Strengths and recipes are invented:
they give plausible spectra, not those of the real plants.
"""

import numpy as np

from drivers.sim.chance import seeded
from drivers.sim.trays import POWDER, PowderTray

SUBSTRATE_REFLECTANCE = 0.04

# Centre and deviation in nm, and absorption per mm of the pure constituent.
_BANDS = {
    "water": ((970, 28, 0.3), (1190, 38, 0.6), (1445, 40, 7.0), (1790, 110, 2.5)),
    "cellulose": ((1215, 32, 0.22), (1365, 22, 0.3), (1490, 48, 1.2), (1585, 50, 0.9)),
    "starch": ((990, 35, 0.1), (1200, 30, 0.28), (1440, 32, 1.0), (1540, 62, 1.1)),
    "protein": ((1020, 30, 0.12), (1185, 24, 0.35), (1505, 30, 1.6), (1695, 28, 1.3)),
    "lipid": ((930, 15, 0.2), (1210, 19, 1.5), (1395, 20, 1.0), (1725, 26, 4.0)),
    "phenolics": ((820, 130, 1.6), (1140, 20, 0.5), (1420, 22, 1.4), (1670, 20, 1.9)),
    "glycoside": ((1165, 20, 0.5), (1385, 16, 0.6), (1465, 24, 0.9), (1625, 26, 0.9)),
    "sucrose": ((985, 14, 0.25), (1205, 30, 0.3), (1436, 8, 2.2), (1550, 65, 1.2)),
    "talc": ((950, 8, 0.1), (1392, 7, 2.4)),
}
# Mass shares of the dry material.
_RECIPES: dict[str, dict[str, float]] = {
    POWDER: {
        "cellulose": 0.28,
        "starch": 0.20,
        "protein": 0.12,
        "lipid": 0.04,
        "phenolics": 0.10,
        "glycoside": 0.26,
    },
    "ludisia": {
        "cellulose": 0.46,
        "starch": 0.22,
        "protein": 0.07,
        "lipid": 0.065,
        "phenolics": 0.175,
        "glycoside": 0.01,
    },
    "starch": {"starch": 1.0},
    "talc": {"talc": 1.0},
    "sawdust": {"cellulose": 0.8, "phenolics": 0.2},
    "sugar": {"sucrose": 1.0},
    "dried herb": {"cellulose": 0.5, "starch": 0.3, "protein": 0.1, "phenolics": 0.1, "water": 0.1},
    "fresh leaf": {"cellulose": 0.25, "water": 0.75},
    "skin": {"protein": 1.0, "lipid": 0.6, "phenolics": 0.5, "water": 4.0},
}
_SCATTER_PER_MM = 7.0
_BACKGROUND_PER_MM = 0.12
# Deviations between lots, and between trays of one lot.
_LOT_RECIPE, _TRAY_RECIPE = 0.01, 0.003  # relative, of each constituent
_LOT_MOISTURE_PCT, _TRAY_MOISTURE_PCT = 0.5, 0.2
_LOT_SCATTER, _TRAY_SCATTER = 0.06, 0.04
_LOT_SCATTER_SLOPE = 0.05


def powder_reflectance(nm: np.ndarray, tray: PowderTray, percents: list[float]) -> np.ndarray:
    """One spectrum for each adulterant level, all of this tray's two materials and packing."""
    lot, portion = seeded("powder lot", tray.lot), seeded("portion", tray.lot, tray.seed)
    pure = _constituents(nm)
    genuine, adulterant = (
        (_recipe(name) * lot.normal(1, _LOT_RECIPE, len(pure)))
        * portion.normal(1, _TRAY_RECIPE, len(pure))
        @ pure
        for name in (POWDER, tray.adulterant)
    )
    moisture_pct = lot.normal(tray.moisture, _LOT_MOISTURE_PCT)
    water = max(portion.normal(moisture_pct, _TRAY_MOISTURE_PCT), 0.0) / 100
    share = np.array(percents)[:, None] / 100
    absorption = (1 - water) * (genuine + share * (adulterant - genuine)) + water * pure[0]
    packing = np.exp(lot.normal(0, _LOT_SCATTER) + portion.normal(0, _TRAY_SCATTER))
    slope = lot.normal(0.5, _LOT_SCATTER_SLOPE)
    scatter = _SCATTER_PER_MM * packing / tray.coarseness * (1300 / nm) ** slope
    return _layer_reflectance(absorption, scatter, tray.depth_mm)


def reflectance(nm: np.ndarray, material: str) -> np.ndarray:
    """Of a thick piece of anything that is not the powder under test."""
    return _layer_reflectance(_recipe(material) @ _constituents(nm), _SCATTER_PER_MM, 8.0)


def film_transmittance(nm: np.ndarray) -> np.ndarray:
    """Polyethylene, crossed twice. It is a long hydrocarbon chain, as lipids are."""
    return 0.88 * np.exp(-0.12 * _absorption(nm, "lipid"))


def _absorption(nm: np.ndarray, constituent: str) -> np.ndarray:
    centre, deviation, strength = np.array(_BANDS[constituent]).T
    return np.exp(-0.5 * ((nm[:, None] - centre) / deviation) ** 2) @ strength


def _constituents(nm: np.ndarray) -> np.ndarray:
    return np.array([_absorption(nm, name) for name in _BANDS])


def _recipe(material: str) -> np.ndarray:
    return np.array([_RECIPES[material].get(name, 0.0) for name in _BANDS])


def _layer_reflectance(
    absorption: np.ndarray, scatter: np.ndarray | float, depth_mm: float
) -> np.ndarray:
    a = 1 + (absorption + _BACKGROUND_PER_MM) / scatter
    b = np.sqrt(a * a - 1)
    b_coth = b / np.tanh(b * scatter * depth_mm)
    return (1 - SUBSTRATE_REFLECTANCE * (a - b_coth)) / (a - SUBSTRATE_REFLECTANCE + b_coth)
