"""The halogen lamp, and daylight that should not be there."""

import numpy as np

from drivers.sim.faults import Faults

_LAMP_KELVIN = 2900.0
_DAYLIGHT_KELVIN = 5800.0
_DRIFT = 0.003  # deviation of a healthy lamp from one capture to the next


def lamp_level(faults: Faults, rng: np.random.Generator) -> float:
    return faults.lamp * (1 + _DRIFT * rng.standard_normal())


def illumination(nm: np.ndarray, level: float, faults: Faults) -> np.ndarray:
    """1 at 1100 nm for a new lamp. A filament that dims also reddens."""
    kelvin = _LAMP_KELVIN * max(level, 0.05) ** 0.15
    return level * _black_body(nm, kelvin) + faults.room_light * _black_body(nm, _DAYLIGHT_KELVIN)


def _black_body(nm: np.ndarray, kelvin: float) -> np.ndarray:
    second_radiation_constant = 1.4388e7  # nm K
    exponent = second_radiation_constant / kelvin
    return (1100 / nm) ** 5 * np.expm1(exponent / 1100) / np.expm1(exponent / nm)
