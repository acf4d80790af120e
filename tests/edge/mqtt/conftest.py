import threading
from contextlib import closing

import pytest

from edge.config.mqtt import MqttConfig
from edge.config.station import StationConfig
from edge.mqtt.link import MqttLink
from edge.station.commands.trays import Screen
from edge.station.door import Door
from edge.station.station import Station
from tests.support.listener import Listener
from tests.support.mosquitto import Mosquitto
from tests.support.records import make_result


class RecordsOnlyStation:
    """The real door and records, and made-up results. Clearing `tray_done` holds up a screening."""

    def __init__(self, folder):
        config = StationConfig(station="s1", data_dir=folder)
        self.parts = Station(config, dict)
        self.door, self.records = Door(self.parts), self.parts.records
        self.outbox, self.health_callbacks = self.records.outbox, self.parts.health_listeners
        self.tray_done = threading.Event()
        self.tray_done.set()
        self.screened = []

    def store(self, **fields):
        return self.records.results.add(make_result(station=self.door.config.station, **fields))

    def screen(self, command):
        self.screened.append(command)
        assert self.tray_done.wait(60)
        return self.store(declared=command.declared, lot=command.lot, sack=command.sack)

    def close(self):
        self.door.stop()
        self.parts.close()


@pytest.fixture
def station(running, tmp_path, monkeypatch):
    made = running.enter_context(closing(RecordsOnlyStation(tmp_path)))
    monkeypatch.setattr(Screen, "run", lambda command, *_: made.screen(command))
    return made


@pytest.fixture
def start_broker(running, tmp_path):
    return lambda **settings: running.enter_context(Mosquitto(tmp_path, **settings))


@pytest.fixture
def broker(start_broker):
    return start_broker(persistence="true")


@pytest.fixture
def listen(running):
    return lambda port, topic="#": running.enter_context(Listener(port, topic))


@pytest.fixture
def start_link(running, station, tmp_path):
    def start(port, **settings):
        mqtt = MqttConfig.model_validate(
            {"host": "127.0.0.1", "port": port, **settings}, context={"folder": tmp_path}
        )
        station.door.config = station.door.config.model_copy(update={"mqtt": mqtt})
        link = MqttLink(station.door, station.parts.notice)
        link.start()
        running.callback(link.stop)
        return link

    return start
