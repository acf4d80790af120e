"""OpenCV leaks with each new thread, so requests must reuse theirs."""

import threading

from edge.station.client import station_at
from edge.station.commands import command_socket
from edge.station.health import Health
from edge.station.workers import WORKERS
from tests.support.station import calibrated_station


def test_commands_reuse_their_threads(tmp_path):
    threads = []
    with calibrated_station(tmp_path) as station, command_socket(station):
        station.broker_connected = lambda: threads.append(threading.current_thread())
        with station_at(station.config) as call:
            for _ in range(2 * WORKERS):
                call("health", Health)
    assert len(threads) == 2 * WORKERS
    assert len(set(threads)) <= WORKERS
