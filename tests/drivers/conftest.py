import numpy as np
import pytest

from drivers.instruments import MSR5_BANDS_NM, Reading
from drivers.sim.serial_radiometer import FakeRadiometer
from tests.support.rtsp import RtspCamera


@pytest.fixture
def msr5():
    """Its down sensors count its readings."""

    def signal():
        fake.readings += 1
        return Reading(MSR5_BANDS_NM, fake.readings + np.arange(5) / 8, np.full(5, fake.up_mv))

    with FakeRadiometer(signal) as fake:
        fake.readings, fake.up_mv = 0, 1200.5
        yield fake


@pytest.fixture
def rtsp():
    camera = RtspCamera()
    yield camera
    camera.close()
