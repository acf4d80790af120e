"""The station through each interface, on the simulated bench with mosquitto.

    python -m benchmarks.speed_station [HERB_MODEL PHOTO]

With a herb bundle and a photo that it passes, that photo is timed on the camera as well.
"""

import json
import os
import sys
import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from unittest.mock import patch

import cv2
import httpx
import numpy as np

from benchmarks.timing import cpu_seconds, race
from drivers.files.photos import read_photo
from drivers.sim import camera
from drivers.sim.pictures import draw
from drivers.sim.scanner import SimulatedScanner
from drivers.sim.trays import POWDER, HerbTray
from edge.config.station import load_config
from edge.daemon.process import serving
from edge.mqtt.subscriber import results_from
from edge.station.commands.trays import Screen
from tests.support.listener import Listener
from tests.support.mosquitto import Mosquitto
from tests.support.station import calibrated_station, daemon, station_file
from tests.support.system import edge_cli, free_port, json_lines

TRAYS = 200
IDLE_S = 10
PREFIX = "herbscreen-sim"


@contextmanager
def capture_clock() -> Iterator[list[float]]:
    """Notes when each frame and each block of lines leaves its instrument."""
    moments: list[float] = []
    capture, scan = camera.SimulatedCamera.capture, SimulatedScanner.scan

    def timed_capture(self):
        frame = capture(self)
        moments.append(time.perf_counter())
        return frame

    def timed_scan(self, lines):
        for block in scan(self, lines):
            moments.append(time.perf_counter())
            yield block

    with (
        patch.object(camera.SimulatedCamera, "capture", timed_capture),
        patch.object(SimulatedScanner, "scan", timed_scan),
    ):
        yield moments


def to_subscriber(title: str, declared: str, broker: Mosquitto, **sections: object) -> None:
    mqtt = {"host": "127.0.0.1", "port": broker.port}
    latencies, reasons = [], Counter()
    with (
        tempfile.TemporaryDirectory() as folder,
        capture_clock() as captured,
        calibrated_station(Path(folder), mqtt=mqtt, **sections) as station,
        results_from(station.config.mqtt, PREFIX) as received,
        serving(station.fitted),
    ):
        for _ in range(TRAYS):
            station.screen(Screen(declared=declared))
            reasons.update(received.get(timeout=30).reasons)
            latencies.append((time.perf_counter() - captured[-1]) * 1000)
    p50, p99 = np.percentile(latencies, [50, 99])
    print(f"  {title:<44} p50 {p50:6.1f} ms  p99 {p99:6.1f} ms  {dict(reasons)}")


def frames(width: int, height: int) -> dict[str, object]:
    return {"frame_width": width, "frame_height": height, "samples": 128, "bands": 128}


def latencies(broker: Mosquitto) -> None:
    print("From the frame or the last scan line to the subscriber")
    to_subscriber("demo-herb, 1920 x 1080", "goji", broker, bench=frames(1920, 1080))
    to_subscriber("demo-leaf, 1280 x 960 and a reading", "tulsi", broker, bench=frames(1280, 960))
    to_subscriber("demo-powder, 640 x 512 lines", POWDER, broker, bench={}, scan={"lines": 64})


def own_model_latencies(broker: Mosquitto, model: Path, photo: Path) -> None:
    herb, rgb = json_lines("identify", photo, "--model", model)[0]["herb"], read_photo(photo)

    def draw_photo(tray, height, width):
        if not isinstance(tray, HerbTray):
            return draw(tray, height, width)
        # The gate would take a smooth enlargement for blur.
        return cv2.resize(rgb, (width, height), interpolation=cv2.INTER_NEAREST)

    with patch.object(camera, "draw", draw_photo):
        for size in ((320, 240), (1280, 960), (1920, 1080)):
            title = f"{model.name}, {size[0]} x {size[1]}"
            to_subscriber(title, herb, broker, bench=frames(*size), models={"herb": str(model)})


def interfaces(folder: Path, broker: Mosquitto) -> None:
    mqtt, port = {"host": "127.0.0.1", "port": broker.port, "commands": True}, free_port()
    path = station_file(folder, mqtt=mqtt, web={"port": port})
    edge_cli("calibrate", "--yes", "--config", path)
    screen = partial(edge_cli, "screen", "--declared", "goji", "--config", path)
    race("With no daemon", {"--help": partial(edge_cli, "--help"), "screen": screen})
    config = load_config(path)
    with (
        daemon(path) as process,
        results_from(config.mqtt, PREFIX) as received,
        Listener(broker.port, f"{PREFIX}/+/status") as commander,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as http,
    ):

        def by_mqtt() -> None:
            sack = uuid.uuid4().hex
            command = {"id": sack, "command": "screen", "declared": "goji", "sack": sack}
            commander.client.publish(f"{PREFIX}/{config.station}/command", json.dumps(command))
            while received.get(timeout=30).sack != sack:
                pass

        def by_http() -> None:
            http.post("/api/screen", json={"declared": "goji"}).raise_for_status()

        ways = {"HTTP": by_http, "MQTT": by_mqtt, "edge-cli screen": screen}
        race("One 640 x 480 herb tray through the daemon, its rendering included", ways, rounds=15)
        for product in (POWDER, "tulsi"):
            http.post("/api/screen", json={"declared": product}).raise_for_status()
        idle("Idle after all three assays", process.pid)
    with daemon(station_file(folder, trigger={"on_tray": True})) as process:
        idle("Idle, watching the camera for a tray", process.pid)


def idle_with(model: Path, folder: Path, broker: Mosquitto) -> None:
    mqtt, models = {"host": "127.0.0.1", "port": broker.port}, {"herb": str(model)}
    path = station_file(folder, mqtt=mqtt, bench=frames(1920, 1080), models=models)
    edge_cli("calibrate", "--yes", "--config", path)
    with daemon(path) as process:
        for product in ("goji", POWDER) * 3:
            edge_cli("screen", "--declared", product, "--config", path)
        idle(f"Idle with {model.name}, after 1920 x 1080 frames and scans", process.pid)


def idle(title: str, pid: int) -> None:
    time.sleep(1)
    before = cpu_seconds(pid)
    time.sleep(IDLE_S)
    share = (cpu_seconds(pid) - before) / IDLE_S
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    print(f"\n{title}: {share:.1%} of a core, {pages * os.sysconf('SC_PAGE_SIZE') / 1e6:.0f} MB")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Mosquitto(Path(folder)) as broker:
        latencies(broker)
        if sys.argv[1:]:
            model, photo = (Path(given).absolute() for given in sys.argv[1:])
            own_model_latencies(broker, model, photo)
            with tempfile.TemporaryDirectory() as other:
                idle_with(model, Path(other), broker)
        interfaces(Path(folder), broker)


if __name__ == "__main__":
    main()
