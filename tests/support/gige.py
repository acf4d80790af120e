"""Aravis's fake GigE camera. It listens for broadcasts, so it runs only where loopback is alone."""

import socket
import subprocess
from contextlib import closing
from pathlib import Path

from drivers.config import GigeScannerConfig
from tests.support.system import program, wait_for

FAKE = "arv-fake-gv-camera-0.8"


def in_namespace(*command):
    script = f'{program("ip")} link set lo up && exec "$@"'
    return [program("unshare"), "--map-root-user", "--net", "sh", "-c", script, "sh", *command]


def gige_config(**changes):
    settings = {
        "address": "127.0.0.1",
        "exposure_us": 1000,
        "line_rate_hz": 50,
        "pixel_format": "Mono16",
        "window": {"width": 64, "height": 16},
        "wavelength_polynomial": (0, 3.5, 900),
        "packet_size": 8000,
        "timeout_s": 10,
        "max_lost_pct": 20,
    }
    return GigeScannerConfig(**{**settings, **changes})


class FakeGigeCamera:
    def __init__(self, *options):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "needs its own namespace"
        self._command = [program(FAKE), "-i", "127.0.0.1", "-s", "GV01", *map(str, options)]
        self.start()

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        wait_for(lambda: "0100007F:0F74" in Path("/proc/net/udp").read_text())

    def close(self):
        self._process.kill()
        self._process.wait()


def fake_camera(*options):
    return closing(FakeGigeCamera(*options))
