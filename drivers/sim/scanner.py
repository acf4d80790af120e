"""A 12-bit InGaAs push-broom camera for 900-1700 nm."""

import time
from collections.abc import Generator

import numpy as np

from drivers.errors import IncompleteScanError
from drivers.instruments import ScanSettings
from drivers.sim import layout, light
from drivers.sim.chance import normal_noise, seeded
from drivers.sim.instrument import Rig, SimulatedInstrument
from drivers.sim.scan_scene import scan_scene
from drivers.sim.trays import Dark

FULL_SCALE = 4095
_EXPOSURE_US = 4000.0
_WHITE_COUNTS = 2700.0  # above dark, in the best band
_OFFSET_COUNTS = 180.0
_DARK_CURRENT_COUNTS = 60.0
_READ_NOISE_COUNTS = 5.0
_ELECTRONS_PER_COUNT = 25.0
_DEAD_SHARE = _HOT_SHARE = 0.001
_MAX_LOST_SHARE = 0.01
_BLOCK_VALUES = 1 << 18


class SimulatedScanner(SimulatedInstrument):
    kind = "scanner"

    def __init__(self, rig: Rig) -> None:
        super().__init__(rig)
        config = rig.config
        self._nm = np.linspace(900, 1700, config.bands).round(2)
        self._shutter_closed = False
        sensor = seeded("sensor", config.seed)
        shape = (config.bands, config.samples)
        flaw = sensor.random(shape)
        response = sensor.normal(1, 0.02, shape) * (flaw > _DEAD_SHARE)
        response *= layout.vignetting(layout.centres(config.samples) - 0.5)
        self._response = response.astype(np.float32)
        current = sensor.normal(_DARK_CURRENT_COUNTS, 8, shape)
        self._dark_current = np.where(flaw > 1 - _HOT_SHARE, FULL_SCALE, current).astype(np.float32)

    @property
    def line_rate_hz(self) -> float:
        return self._rig.config.line_rate_hz

    def settings(self) -> ScanSettings:
        self.check()
        config = self._rig.config
        return ScanSettings(
            samples=config.samples,
            bands=config.bands,
            wavelength_nm=tuple(self._nm.tolist()),
            full_scale=FULL_SCALE,
            exposure_us=_EXPOSURE_US * self._rig.faults.exposure,
            gain=1.0,
        )

    def set_shutter(self, closed: bool) -> bool:
        self.check()
        self._shutter_closed = closed
        return True

    def scan(self, lines: int) -> Generator[np.ndarray, None, None]:
        self.check()
        faults = self._rig.faults
        spectra, amounts = self._scene(lines)
        arrives = self._rng.random(lines) >= faults.lost_lines
        step = max(1, _BLOCK_VALUES // self._response.size)
        if self._rig.config.paced:
            step = min(step, max(1, int(self.line_rate_hz / 20)))
        start = time.monotonic()
        for first in range(0, lines, step):
            self.check()
            last = min(first + step, lines)
            lost = last - np.count_nonzero(arrives[:last])
            if lost > _MAX_LOST_SHARE * lines:
                raise IncompleteScanError(f"the simulated scanner lost {lost} of {last} lines")
            if arrives[first:last].any():
                block = self._expose(spectra @ amounts[first:last][arrives[first:last]])
                self._wait_until(start + last / self.line_rate_hz)
                yield block[:, ::-1] if faults.reversed_bands else block

    def _scene(self, lines: int) -> tuple[np.ndarray, np.ndarray]:
        """As `scan_scene`, but lit: the product is in counts."""
        tray, faults, config = self._rig.tray, self._rig.faults, self._rig.config
        nm = self._nm + faults.wavelength_shift_nm
        spectra, amounts = scan_scene(tray, faults, config, nm, lines)
        lit = light.illumination(nm, light.lamp_level(faults, self._rng), faults) * _throughput(nm)
        if self._shutter_closed or isinstance(tray, Dark):
            lit *= faults.light_leak
        if faults.flicker:
            amounts *= self._rng.normal(1, faults.flicker, (lines, 1, 1)).clip(0)
        amounts[..., abs(layout.centres(config.samples) - 0.55) < faults.dead_columns / 2] = 0
        return (spectra * lit[:, None] * _WHITE_COUNTS).astype(np.float32), amounts

    def _expose(self, signal: np.ndarray) -> np.ndarray:
        signal *= self._response
        signal += self._dark_current
        signal *= self._rig.faults.exposure
        noise = signal + _READ_NOISE_COUNTS**2 * _ELECTRONS_PER_COUNT
        np.sqrt(np.abs(noise, out=noise), out=noise)
        noise *= normal_noise(self._rng, signal.shape)
        noise *= _ELECTRONS_PER_COUNT**-0.5
        signal += noise
        signal += _OFFSET_COUNTS
        return signal.clip(0, FULL_SCALE, out=signal).astype(np.uint16)


def _throughput(nm: np.ndarray) -> np.ndarray:
    """The detector's cut-on and cut-off, and water vapour in the light's path."""
    detector = nm / 1100 / (1 + np.exp((915 - nm) / 22)) / (1 + np.exp((nm - 1695) / 14))
    return detector * (1 - 0.15 * np.exp(-0.5 * ((nm - 1380) / 18) ** 2))
