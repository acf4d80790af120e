"""Each contract against the real driver, the replay and the simulator. GigE's is in gige_cases.py.

With --hardware they also run on the instruments of the station file in HERBSCREEN_CONFIG.
"""

import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from drivers import config, connect
from drivers.sim.bench import Bench
from drivers.sim.config import BenchConfig
from drivers.sim.serial_stage import FakeGrbl
from edge.config.station import StationConfig, load_config
from tests.support.contracts import (
    CameraContract,
    RadiometerContract,
    ScannerContract,
    StageContract,
)
from tests.support.cubes import write_capture
from tests.support.radiometers import FakeCropCircle, FakeTriad, as_in_manual, manual_examples


class OnTheBench:
    simulated = True

    @pytest.fixture
    def unopened(self):
        bench = Bench(BenchConfig(samples=32, bands=16, frame_width=128, frame_height=96))
        return getattr(connect, f"make_{self.kind}")(config.Simulated(), bench)


@pytest.mark.hardware
class Hardware:
    @pytest.fixture
    def unopened(self):
        section = getattr(load_config(Path(os.environ["HERBSCREEN_CONFIG"])), self.kind)
        if section is None:
            pytest.skip(f"the station has no {self.kind}")
        return getattr(connect, f"make_{self.kind}")(section)


class TestSimulatedCamera(OnTheBench, CameraContract):
    kind = "camera"


class TestFolderOfPhotos(CameraContract):
    simulated, live = True, False

    @pytest.fixture
    def unopened(self, tmp_path):
        for colour in ("red", "green"):
            Image.new("RGB", (8, 6), colour).save(tmp_path / f"{colour}.png")
        return connect.make_camera(config.Replay(path=tmp_path))


class TestVideoFile(CameraContract):
    simulated, live = True, False

    @pytest.fixture
    def unopened(self, tmp_path):
        path = tmp_path / "托盘.avi"
        video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 10, (32, 16))
        for bgr in ((0, 0, 250), (250, 0, 0)):
            video.write(np.full((16, 32, 3), bgr, np.uint8))
        video.release()
        return connect.make_camera(config.Replay(path=path))

    def test_frames_come_in_order_as_rgb_and_start_again(self, instrument):
        frames = [instrument.capture() for _ in range(3)]
        assert [frame.rgb[0, 0].argmax() for frame in frames] == [0, 2, 0]
        assert frames[1].source.endswith("托盘.avi#2")


class TestRtspCamera(CameraContract):
    @pytest.fixture
    def unopened(self, rtsp):
        return connect.make_camera(config.RtspCameraConfig(url=rtsp.url, latency_s=0, timeout_s=20))


class TestHardwareCamera(Hardware, CameraContract):
    kind = "camera"


class TestSimulatedScanner(OnTheBench, ScannerContract):
    kind = "scanner"


class TestReplayScanner(ScannerContract):
    simulated = True

    @pytest.fixture
    def unopened(self, tmp_path):
        return connect.make_scanner(config.ReplayScannerConfig(path=write_capture(tmp_path)))


class TestHardwareScanner(Hardware, ScannerContract):
    kind = "scanner"


class TestSimulatedStage(OnTheBench, StageContract):
    kind = "stage"


class TestGrblStage(StageContract):
    @pytest.fixture
    def unopened(self):
        with FakeGrbl({22: 1, 120: 100}) as fake:
            yield connect.make_stage(config.GrblConfig(port=fake.port, timeout_s=20))


class TestHardwareStage(Hardware, StageContract):
    kind = "stage"


class TestSimulatedRadiometer(OnTheBench, RadiometerContract):
    kind = "radiometer"


class TestMsr5(RadiometerContract):
    @pytest.fixture
    def unopened(self, msr5):
        return connect.make_radiometer(config.Msr5Config(port=msr5.port, timeout_s=20))


class TestTriad(RadiometerContract):
    @pytest.fixture
    def unopened(self):
        with FakeTriad() as fake:
            yield connect.make_radiometer(as_in_manual("as7265x", fake.port, timeout_s=20))


class TestCropCircle(RadiometerContract):
    @pytest.fixture
    def unopened(self):
        with FakeCropCircle() as fake:
            yield connect.make_radiometer(as_in_manual("crop-circle", fake.port, timeout_s=20))


class TestHardwareRadiometer(Hardware, RadiometerContract):
    kind = "radiometer"


@pytest.mark.parametrize("example", manual_examples(), ids=lambda example: "+".join(example))
def test_the_manuals_examples_are_valid_settings(example):
    station = StationConfig(station="manual", **example)
    assert all(getattr(station, section) for section in example)
