import pytest

from drivers.errors import ConfigError
from edge.cli.station.init import write_station_file
from edge.config.station import load_config
from tests.support.station import opened_station, station_file


def load(folder, text, encoding="utf-8"):
    path = folder / "station.yaml"
    path.write_bytes(text.encode(encoding))
    return load_config(path)


@pytest.mark.parametrize(
    ("template", "simulated"), [("simulated", True), ("replay", True), ("jetson", False)]
)
def test_the_commented_files_are_valid(tmp_path, template, simulated):
    config = load_config(write_station_file(tmp_path, template))
    assert config.simulated is simulated
    assert config.records_dir == tmp_path / "data" / ("simulated" if simulated else "records")
    assert not config.mqtt.commands
    assert config.web.on_loopback


def test_mistakes_are_reported_together_by_line(tmp_path):
    text = (
        "station: dock/1\n"
        "camera:\n"
        "  type: usb\n"
        "products:\n"
        "  ginseng:\n"
        "    powder: models/ginseng\n"
        "    limit_pct: 500\n"
        "    threshold: 0.1\n"
        "backend: cpu\n"
        "backend: cuda\n"
    )
    with pytest.raises(ConfigError) as caught:
        load(tmp_path, text)
    lines = [line.partition("station.yaml:")[2] for line in str(caught.value).splitlines()[1:]]
    assert lines[0].startswith("1: station: ")
    assert lines[1:] == [
        "2: camera: `device` is missing",
        "7: products.ginseng.limit_pct: Input should be less than 100 (found 500)",
        "8: products.ginseng.threshold: unknown key",
        "10: backend: given twice",
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    text = "station: 仓库-1\r\nproducts:\r\n  010: {herb: 模型}\r\n  no: {herb: 模型}\r\nmqtt:\r\n"
    config = load(tmp_path, text, encoding)
    assert (config.station, list(config.products)) == ("仓库-1", ["010", "no"])
    assert config.products["no"].herb == tmp_path / "模型"


@pytest.mark.parametrize("typed", ["5", "'5'", "5%", "5.0 %"])
def test_a_limit_reads_as_people_type_it(tmp_path, typed):
    text = f"station: a\nproducts:\n  x:\n    powder: m\n    limit_pct: {typed}"
    assert load(tmp_path, text).products["x"].limit_pct == 5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "key: value"),
        ("station: a\n\tbackend: cpu", "line 2"),
        ("station: a\ntrigger: {on_tray: true}", ":2: trigger.on_tray: needs a camera"),
        ("station: a\nproducts: {x: {powder: m, limit_pct: yes}}", "limit_pct"),
        ("station: a\nproducts: {x: {powder: m, limit_pct: 010}}", "010"),
        ("station: a\nproducts: {x: {limit_pct: 5}}", "name a model"),
        ("#" * 1_000_001, "larger than"),
    ],
    ids=lambda value: value[:40],
)
def test_an_unusable_file_names_the_cause(tmp_path, text, cause):
    with pytest.raises(ConfigError, match=cause):
        load(tmp_path, text)


def test_every_unusable_model_is_named_at_the_start(tmp_path):
    products = {
        "tight": {"powder": "shipped:demo-powder", "limit_pct": 0.01},
        "absent": {"herb": "nowhere"},
        "ginseng": {"herb": "shipped:demo-herb"},
        "swapped": {"powder": "shipped:demo-herb", "limit_pct": 5},
    }
    with (
        pytest.raises(ConfigError) as caught,
        opened_station(station_file(tmp_path, products=products)),
    ):
        pass
    assert [name for name in products if f"products.{name}: " in str(caught.value)] == [*products]
    assert "but not ginseng" in str(caught.value)


def test_a_model_needs_its_instrument(tmp_path):
    with (
        pytest.raises(ConfigError, match="needs a scanner"),
        opened_station(station_file(tmp_path, scanner=None, stage=None)),
    ):
        pass
