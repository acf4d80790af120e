from contextlib import contextmanager
from queue import Queue

import pytest

from drivers.errors import ConfigError
from drivers.sim.trays import POWDER, EmptyTray, HerbTray, PowderTray
from edge.cli.run import serving
from edge.station import watched_folder
from edge.station.declaration import Declaration, WaitingDeclaration
from tests.support.station import calibrated_station
from tests.support.system import wait_for


@contextmanager
def running(station):
    results = Queue()
    station.subscribe(results.put)
    with serving(station):
        yield lambda: results.get(timeout=60)


def await_looks(station, monkeypatch, count=2):
    looks, look = [], type(station).look
    monkeypatch.setattr(station, "look", lambda: looks.append(look(station)) or looks[-1])
    wait_for(lambda: len(looks) >= count)


def test_a_declaration_serves_one_tray_that_triggers_itself(tmp_path, monkeypatch):
    with (
        calibrated_station(tmp_path, trigger={"on_tray": True}) as station,
        running(station) as next_result,
    ):
        station.declare(Declaration(declared="goji", sack="1"))
        results = []
        for seed in (1, 2):
            station.bench.place(EmptyTray())
            await_looks(station, monkeypatch)
            station.bench.place(HerbTray("goji", seed))
            results.append(next_result())
    assert [(result.verdict, result.sack, result.herb) for result in results] == [
        ("pass", "1", "goji"),
        ("not_screened", None, "goji"),
    ]


def test_a_dropped_capture_is_screened_under_the_declaration_made_before_it(tmp_path, monkeypatch):
    monkeypatch.setattr(watched_folder, "QUIET_S", 0.1)
    incoming = tmp_path / "incoming"
    incoming.mkdir()
    sections = {
        "trigger": {"watched_folder": {"path": "incoming"}},
        "bench": {"samples": 128, "bands": 128},
    }
    with calibrated_station(tmp_path, **sections) as station, running(station) as next_result:
        station.declare(Declaration(declared=POWDER))
        station.capture("powder", PowderTray(40, seed=1), incoming / "first.raw")
        first = next_result()
        station.capture("powder", PowderTray(0, seed=2), incoming / "second.raw")
        second = next_result()
    assert (first.verdict, first.source) == ("fail", str(incoming / "first.hdr"))
    assert (second.verdict, second.source) == ("not_screened", str(incoming / "second.hdr"))


def test_a_declaration_serves_neither_an_earlier_tray_nor_a_much_later_one(monkeypatch):
    waiting, goji = WaitingDeclaration(), Declaration(declared="goji")
    waiting.put(goji)
    assert waiting.take(arrived=0) == Declaration()
    assert waiting.peek() == goji
    monkeypatch.setattr(WaitingDeclaration, "KEEPS_S", 0)
    assert waiting.take() == Declaration()


def test_declaring_is_refused_where_no_tray_can_trigger_itself(tmp_path):
    with calibrated_station(tmp_path) as station, pytest.raises(ConfigError, match="trigger"):
        station.declare(Declaration(declared="goji"))
