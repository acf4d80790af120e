"""What every instrument of a kind must do, be it real, replayed or simulated.

A subclass supplies the fixture `unopened`.
"""

from contextlib import closing

import numpy as np
import pytest


class InstrumentContract:
    simulated = False

    @pytest.fixture
    def instrument(self, unopened):
        with closing(unopened):
            unopened.open()
            yield unopened

    def test_says_whether_it_is_simulated(self, unopened):
        assert unopened.simulated is self.simulated

    def test_closes_any_number_of_times_and_reopens(self, unopened):
        with closing(unopened):
            for _ in range(2):
                unopened.close()
                unopened.close()
                unopened.open()
                unopened.check()
                self.measure(unopened)


class CameraContract(InstrumentContract):
    live = True

    def measure(self, camera):
        rgb = camera.capture().rgb
        assert (rgb.ndim, rgb.shape[2], rgb.dtype) == (3, 3, np.uint8)

    def test_a_frame_is_not_overwritten_by_the_next(self, instrument):
        first = instrument.capture()
        kept = first.rgb.copy()
        second = instrument.capture()
        assert np.array_equal(first.rgb, kept)
        assert not np.array_equal(second.rgb, kept)
        assert first.settings == second.settings
        assert instrument.live is self.live


class ScannerContract(InstrumentContract):
    least_share_of_lines = 1.0

    def measure(self, scanner):
        settings, lines = scanner.settings(), 0
        for block in scanner.scan(10):
            assert block.shape[1:] == (settings.bands, settings.samples)
            assert block.dtype.isnative
            assert block.max() <= settings.full_scale
            lines += len(block)
        assert 10 * self.least_share_of_lines <= lines <= 10

    def test_has_steady_settings_and_a_rising_wavelength_for_each_band(self, instrument):
        settings = instrument.settings()
        assert len(settings.wavelength_nm) == settings.bands
        assert (np.diff(settings.wavelength_nm) > 0).all()
        assert instrument.line_rate_hz > 0
        self.measure(instrument)
        assert instrument.settings() == settings

    def test_scans_again_after_a_scan_was_abandoned(self, instrument):
        with closing(instrument.scan(1000)) as blocks:
            next(blocks)
        self.measure(instrument)

    def test_the_shutter_opens_if_it_closes(self, instrument):
        assert instrument.set_shutter(True) is instrument.set_shutter(False)


class StageContract(InstrumentContract):
    def measure(self, stage):
        with stage.sweep(10, 5):
            stage.check()

    def test_sweeps_again_after_an_abort_which_hides_no_error(self, instrument):
        with pytest.raises(KeyError), instrument.sweep(10, 5):
            raise KeyError
        self.measure(instrument)


class RadiometerContract(InstrumentContract):
    def measure(self, radiometer):
        reading = radiometer.read()
        assert (np.diff(reading.wavelength_nm) > 0).all()
        for signal in (reading.down, reading.up):
            if signal is not None:
                assert signal.shape == (len(reading.wavelength_nm),)
                assert np.isfinite(signal).all()
