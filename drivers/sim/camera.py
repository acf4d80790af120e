"""A colour camera with locked exposure, a warm tint, vignetting and noise."""

import time
from functools import cached_property

import cv2
import numpy as np

from drivers.errors import FrozenCameraError
from drivers.instruments import Frame
from drivers.sim import layout, light
from drivers.sim.chance import normal_noise, seeded
from drivers.sim.instrument import Rig, SimulatedInstrument
from drivers.sim.pictures import TILE_RGB, draw
from drivers.sim.texture import mottle, shade
from drivers.sim.trays import Dark, Tray, WhiteTile

_GAMMA = 2.2
_EXPOSURE_US = 8000.0
_FRAME_RATE_HZ = 30.0
_LAMP_RGB = np.array([0.9, 0.84, 0.74])  # linear, under the camera's fixed white balance
_DAYLIGHT_RGB = np.array([0.55, 0.85, 1.4])
_NOISE_LEVELS = 1.5
_NOISE_SLACK = 1 << 16
_SKIN_RGB = (214, 160, 132)


class SimulatedCamera(SimulatedInstrument):
    kind = "camera"
    live = True

    def __init__(self, rig: Rig) -> None:
        super().__init__(rig)
        self._size = (rig.config.frame_height, rig.config.frame_width)
        self._across = layout.centres(self._size[1])
        self._along = layout.centres(self._size[0])[:, None]
        self._drawn: tuple[Tray, np.ndarray] | None = None

    def capture(self) -> Frame:
        self.check()
        faults = self._rig.faults
        if faults.frozen_camera:
            raise FrozenCameraError("the simulated camera repeats one frame")
        self._wait_until(time.monotonic() + 1 / _FRAME_RATE_HZ)
        view = self._view()
        sharpness_px = max(faults.blur * self._size[1], 0.55)
        rgb = cv2.transform(cv2.GaussianBlur(view, (0, 0), sharpness_px), np.diag(self._gains()))
        rgb = cv2.multiply(rgb, self._vignetting, scale=1 / 255)
        if faults.glare:
            rgb[layout.glare_area(faults.glare, self._across, self._along)] = 255
        start = self._rng.integers(_NOISE_SLACK)
        noise = self._noise[start : start + rgb.size].reshape(rgb.shape)
        rgb = cv2.add(rgb, noise, dtype=cv2.CV_8U)
        if faults.swapped_colours:
            rgb = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
        return Frame(rgb, {"exposure_us": _EXPOSURE_US * faults.exposure})

    def _view(self) -> np.ndarray:
        tray, faults = self._rig.tray, self._rig.faults
        if self._drawn is None or self._drawn[0] != tray:
            self._drawn = (tray, draw(tray, *self._size))
        view = self._drawn[1].copy()
        if faults.dirty_tile and isinstance(tray, WhiteTile):
            clean = (1 - faults.dirty_tile * layout.smudge(self._across)) ** (1 / _GAMMA)
            view = shade(view, np.tile(clean, (self._size[0], 1)))
        if faults.bag:
            creases = np.exp(-12 * mottle(seeded("bag"), *self._size, self._size[1] / 5) ** 2)
            haze = (0.3 + 0.45 * creases)[..., None]
            view = (view * (1 - haze) + 225 * haze).astype(np.uint8)
        if faults.hand:
            view[layout.hand_area(self._across, self._along)] = _SKIN_RGB
        if self._rig.config.frame_strip:
            view[:, : self._rig.config.frame_strip[1]] = TILE_RGB
        return view

    def _gains(self) -> np.ndarray:
        faults = self._rig.faults
        lit = light.lamp_level(faults, self._rng) * _LAMP_RGB + faults.room_light * _DAYLIGHT_RGB
        if isinstance(self._rig.tray, Dark):
            lit *= faults.light_leak
        cast = 1 + faults.colour_cast * np.array([-1, 0, 1])
        return (lit * faults.exposure) ** (1 / _GAMMA) * cast

    @cached_property
    def _vignetting(self) -> np.ndarray:
        falloff = layout.vignetting(np.hypot(self._across - 0.5, self._along - 0.5) * 0.8)
        return cv2.cvtColor((255 * falloff ** (1 / _GAMMA)).astype(np.uint8), cv2.COLOR_GRAY2RGB)

    @cached_property
    def _noise(self) -> np.ndarray:
        values = self._size[0] * self._size[1] * 3 + _NOISE_SLACK
        return (_NOISE_LEVELS * normal_noise(self._rng, (values,))).round().astype(np.int8)
