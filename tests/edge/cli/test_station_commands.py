import subprocess
import sys

import pytest

from drivers.files.photos import find_photos
from edge.cli.main import Commands
from edge.config.station import load_config
from edge.daemon.client import Client
from edge.mqtt.subscriber import results_from
from edge.station.commands.trays import Screen
from tests.support.console import command
from tests.support.mosquitto import Mosquitto
from tests.support.station import daemon, station_file
from tests.support.system import edge_cli, json_lines


def test_init_never_overwrites(tmp_path):
    edge_cli("init", tmp_path / "new", "--simulated")
    path = tmp_path / "new" / "station.yaml"
    path.write_text("station: mine")
    assert "exists" in edge_cli("init", tmp_path / "new", status=2).stderr
    assert path.read_text() == "station: mine"


def test_a_bad_station_file_is_exit_status_2(tmp_path):
    done = edge_cli("screen", "--json", "--config", station_file(tmp_path, colour="red"), status=2)
    assert done.stdout == ""
    assert "colour: unknown key" in done.stderr


def test_commands_work_alone_and_through_the_daemon(tmp_path):
    folder = tmp_path / ("a folder too long for a socket's path " * 3)
    with Mosquitto(tmp_path) as broker:
        path = station_file(folder, mqtt={"host": "127.0.0.1", "port": broker.port})
        config = ("--config", path)
        asked = edge_cli("calibrate", "--controls", *config, input="\n" * 4).stdout
        assert asked.index("Dark") < asked.index("White") < asked.index("controls of")
        (alone,) = json_lines("screen", "--declared", "goji", *config)

        with (
            results_from(load_config(path).mqtt, "herbscreen-sim") as received,
            daemon(path) as run,
        ):
            assert "already running" in edge_cli("run", *config, status=2).stderr
            edge_cli("calibrate", "--yes", *config)
            (served,) = json_lines("screen", "--declared", "goji", "--tray", "substituted", *config)
            (health,) = json_lines("status", *config)
            (replayed,) = json_lines("replay", alone["id"], *config)
            published = [received.get(timeout=60).model_dump(mode="json") for _ in range(4)]
    assert (alone["verdict"], served["verdict"], replayed["verdict"]) == ("pass", "fail", "pass")
    assert alone["calibration"] != served["calibration"]
    assert published[2:] == [alone, served]
    assert (health["running"], health["results"]["pass"], run.returncode) == (True, 2, 0)


def test_real_photos_are_identified_by_the_daemon_and_reach_mosquitto(tmp_path, real_data):
    herbs = ["alum", "cinnamon", "goji", "honeysuckle", "mint", "tsaoko"]
    (tmp_path / "photos").mkdir()
    for herb in herbs:
        photo = find_photos(real_data / "herbs" / "train" / herb)[0]
        (tmp_path / "photos" / f"{herb}.jpg").symlink_to(photo)
    with Mosquitto(tmp_path) as broker:
        path = station_file(tmp_path, "replay", mqtt={"host": "127.0.0.1", "port": broker.port})
        config = load_config(path)
        with (
            results_from(config.mqtt, "herbscreen-sim") as received,
            daemon(path),
            Client(config) as client,
        ):
            for herb in herbs:
                client.execute(Screen(declared=herb))
            results = [received.get(timeout=60) for _ in herbs]
    assert [result.candidates[0].herb for result in results] == herbs
    assert not {result.verdict for result in results} & {"fail", "invalid"}
    from_files = json_lines("identify", tmp_path / "photos")
    assert [result.confidence for result in results] == [r["confidence"] for r in from_files]


@pytest.mark.parametrize(
    "name", [n for n, (at, _) in Commands.table.items() if "edge." in (at or "edge.")]
)
def test_every_listed_command_loads(name):
    assert name in command(name, "--help").out


def test_help_imports_nothing_heavy():
    code = "import sys, edge.cli.main; print({'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_talking_to_a_station_imports_no_numpy():
    code = (
        "import sys, edge.cli.records.report, edge.cli.generated as lines; lines.commands_of('cli')"
    )
    code += "; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
