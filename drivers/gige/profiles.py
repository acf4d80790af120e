"""What differs between makes of push-broom camera."""

import time

from drivers.config import GigeScannerConfig
from drivers.gige.device import GigeDevice

SHUTTER_TRAVEL_S = 0.3


class Genicam:
    """Standard feature names. Also Resonon, whose window differs per unit and is set by us."""

    def __init__(self, device: GigeDevice) -> None:
        self._device = device

    def configure(self, config: GigeScannerConfig) -> None:
        device = self._device
        device.set("PixelFormat", config.pixel_format)
        self._set_geometry(config)
        device.set_if_offered("AcquisitionMode", "Continuous")
        for automatic in ("ExposureAuto", "GainAuto"):
            device.set_if_offered(automatic, "Off")
        device.set_if_offered("ExposureMode", "Timed")
        # Each limits the other, so exposure is first made short enough for any rate.
        with device.trying(f"refused {config.exposure_us:g} µs at {config.line_rate_hz:g} lines/s"):
            device.camera.set_exposure_time(device.camera.get_exposure_time_bounds()[0])
            self._set_line_rate(config.line_rate_hz)
            device.camera.set_exposure_time(config.exposure_us)

    def set_shutter(self, closed: bool) -> bool:
        return False

    def _set_geometry(self, config: GigeScannerConfig) -> None:
        """The window is in unbinned pixels, so binning is off while it is set."""
        device = self._device
        if window := config.window:
            for feature in ("BinningHorizontal", "BinningVertical"):
                device.set_if_offered(feature, 1)
            with device.trying(f"refused the window {window}"):
                device.camera.set_region(
                    window.offset_x, window.offset_y, window.width, window.height
                )
        if config.spectral_binning:
            device.set("BinningVertical", config.spectral_binning)

    def _set_line_rate(self, line_rate_hz: float) -> None:
        self._device.camera.set_frame_rate(line_rate_hz)  # also turns triggers off


class SpecimFx(Genicam):
    def configure(self, config: GigeScannerConfig) -> None:
        self._device.set_if_offered("EnStatusLine", False)  # counters in place of the last band
        super().configure(config)

    def set_shutter(self, closed: bool) -> bool:
        """The write is the action, and one that repeats the last value may be ignored."""
        feature = "MotorShutter_PulseFwd" if closed else "MotorShutter_PulseRev"
        if not self._device.has(feature):
            return False
        for pulse in (1, 200):
            self._device.set(feature, pulse)
        time.sleep(SHUTTER_TRAVEL_S)
        return True

    def _set_line_rate(self, line_rate_hz: float) -> None:
        for trigger in ("TriggerMode", "FrameStart_TriggerMode"):
            self._device.set_if_offered(trigger, "Off")
        self._device.set("EnAcquisitionFrameRate", True)
        self._device.set("AcquisitionFrameRate", line_rate_hz)


PROFILES = {"genicam": Genicam, "resonon": Genicam, "specim_fx": SpecimFx}
