import json
import shutil
from contextlib import closing, suppress

import pytest
import typer

from edge.cli.station.doctor import doctor
from edge.config.station import load_config
from edge.daemon.command_socket import command_socket
from edge.doctor import checks
from edge.doctor.usb import explain_missing_port
from edge.mqtt.broker import embedded_broker
from edge.records.records import Records
from edge.station.commands.instruments import CheckInstruments
from tests.support.records import make_result
from tests.support.station import calibrated_station, station_file
from tests.support.system import edge_cli, free_port
from tests.support.usb import plug

NO_CAMERA = {"models": None, "camera": None}


@pytest.fixture
def examine(capsys, monkeypatch):
    """Gives {part: detail} of the faults, and of the other checks."""
    roomy = shutil.disk_usage("/")._replace(free=10**11)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: roomy)

    def run(path):
        exited = True
        with suppress(typer.Exit):
            doctor(path, as_json=True)
            exited = False
        found = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
        faults = {check["part"]: check["detail"] for check in found if check["state"] == "fault"}
        assert exited == bool(faults)
        return faults, {c["part"]: c["detail"] for c in found if c["state"] != "fault"}

    return run


def test_a_sound_station_has_no_fault(tmp_path, examine):
    with embedded_broker() as port:
        mqtt = {"host": "127.0.0.1", "port": port, "protocol": "3.1.1"}
        with calibrated_station(tmp_path, mqtt=mqtt):
            pass
        faults, fine = examine(tmp_path / "station.yaml")
    assert faults == {}
    assert set(fine) == {
        *("camera", "scanner", "stage", "radiometer"),
        *("camera reference", "scanner reference", "radiometer reference"),
        *("models and back end", "broker", "disk", "clock"),
    }
    assert "on cpu" in fine["models and back end"]
    assert fine["scanner"].endswith("(simulated)")


def test_every_fault_is_told_at_once_with_its_remedy(tmp_path, examine, monkeypatch):
    monkeypatch.setattr(checks, "LOW_DISK_MB", 10**9)
    plug(tmp_path, "1a86:7523")
    monkeypatch.setattr(checks, "explain_missing_port", lambda: explain_missing_port(tmp_path))
    path = station_file(
        tmp_path,
        camera={"type": "usb", "device": "no-camera"},
        stage={"type": "grbl", "port": "no-stage"},
        models={"herb": "no-model"},
        trigger={"watched_folder": {"path": "no-folder"}},
        mqtt={"host": "127.0.0.1", "port": free_port()},
    )
    with closing(Records(load_config(path).records_dir, 1)) as records:
        records.results.add(make_result(time="2999-01-01T00:00:00.000Z"), {})
    faults, fine = examine(path)
    remedies = {
        "camera": "Check its cable",
        "stage": "Check its cable",
        "serial adapters": "has no ch341 driver",
        **{
            f"{kind} reference": "edge-cli calibrate"
            for kind in ("camera", "scanner", "radiometer")
        },
        "models and back end": "no-model",
        "watched folder": "Make it",
        "broker": "Check that the broker runs",
        "disk": "evidence_cap_mb",
        "clock": "timedatectl",
    }
    assert set(faults) == set(remedies)
    assert [part for part, remedy in remedies.items() if remedy not in faults[part]] == []
    assert set(fine) == {"scanner", "radiometer"}


def test_a_reference_taken_with_other_settings_is_void(tmp_path, examine):
    with calibrated_station(tmp_path, bench={"samples": 64, "bands": 64}, **NO_CAMERA):
        pass
    faults, _ = examine(station_file(tmp_path, bench={"samples": 96, "bands": 64}, **NO_CAMERA))
    assert list(faults) == ["scanner reference"]
    assert "samples is 96" in faults["scanner reference"]


def test_a_running_station_is_asked_and_not_disturbed(tmp_path, examine):
    with calibrated_station(tmp_path, **NO_CAMERA) as station, command_socket(station.door):
        assert examine(tmp_path / "station.yaml")[0] == {}
        station.bench.faults.unplugged.add("scanner")
        station.do(CheckInstruments())
        faults, _ = examine(tmp_path / "station.yaml")
    assert "unplugged" in faults["scanner"]


def test_from_the_command_line(tmp_path):
    done = edge_cli("doctor", "--config", station_file(tmp_path, **NO_CAMERA), status=1)
    assert "FAULT    scanner reference     there is none. Run: edge-cli calibrate" in done.stdout
    assert done.stderr == ""


def test_a_report_holds_the_checks_timings_and_versions(tmp_path):
    station, file = station_file(tmp_path, **NO_CAMERA), tmp_path / "报告.json"
    done = edge_cli("doctor", "--config", station, "--report", file, status=1)
    report = json.loads(file.read_text(encoding="utf-8"))
    states = {check["part"]: check["state"] for check in report["checks"]}
    assert [part for part, state in states.items() if state == "fault" and part != "disk"] == [
        "scanner reference",
        "radiometer reference",
    ]
    assert (states["engines"], states["timings"], report["complete"]) == ("ok", "ok", True)
    assert any(row["stage"].startswith("Judge powder") for row in report["timings"])
    assert "onnxruntime" in report["machine"]["python_packages"]
    assert "FAULT    scanner reference" in done.stdout
