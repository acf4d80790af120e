"""The millivolts of a five-band radiometer with up and down sensors."""

import numpy as np

from drivers.instruments import MSR5_BANDS_NM, Reading
from drivers.sim import light
from drivers.sim.instrument import SimulatedInstrument
from drivers.sim.leaves import leaf_reflectance
from drivers.sim.materials import SUBSTRATE_REFLECTANCE
from drivers.sim.trays import TILE_REFLECTANCE, Dark, HerbTray, LeafTray, PowderTray, WhiteTile

_NM = np.array(MSR5_BANDS_NM)
_UP_MV = np.array([5200.0, 3300.0, 2300.0, 1700.0, 3100.0])  # per unit of illumination
_DOWN_MV = np.array([4700.0, 3500.0, 2100.0, 1800.0, 2800.0])
_OFFSET_MV = np.array([12.0, 9.0, 14.0, 11.0, 21.0])
_NOISE_MV = 0.4
_NOISE_SHARE = 0.002
_CARD = np.full(5, 0.7)
_DRIED_GOODS = np.array([0.14, 0.22, 0.3, 0.52, 0.55])


class RadiometerHead(SimulatedInstrument):
    kind = "radiometer"

    def read(self) -> Reading:
        self.check()
        faults = self._rig.faults
        level = light.lamp_level(faults, self._rng) * self._rng.normal(1, faults.flicker)
        lit = light.illumination(_NM, max(level, 0.0), faults)
        if isinstance(self._rig.tray, Dark):
            lit *= faults.light_leak
        down = self._millivolts(_DOWN_MV * lit * self._reflectance())
        return Reading(MSR5_BANDS_NM, down, self._millivolts(_UP_MV * lit))

    def _reflectance(self) -> np.ndarray | float:
        tray = self._rig.tray
        if isinstance(tray, LeafTray):
            return leaf_reflectance(tray) if tray.count else _CARD
        if isinstance(tray, WhiteTile):
            return TILE_REFLECTANCE * (1 - self._rig.faults.dirty_tile / 2)
        return _DRIED_GOODS if isinstance(tray, HerbTray | PowderTray) else SUBSTRATE_REFLECTANCE

    def _millivolts(self, signal: np.ndarray) -> np.ndarray:
        return self._rng.normal(signal + _OFFSET_MV, _NOISE_MV + _NOISE_SHARE * signal)
