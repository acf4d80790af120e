import json

import numpy as np
import pytest
from PIL import Image

from drivers.errors import ConfigError
from drivers.sim.trays import PowderTray
from edge.cli.models.quantify import quantify
from tests.support.bench import small_bench
from tests.support.powder import DEMO, spectrum_of, write_references, write_scan, write_table
from tests.support.system import json_lines

NM = np.arange(940, 1661, 5.0)
SPECTRA = np.array([spectrum_of(PowderTray(pct, lot=7), NM) for pct in (0, 5, 30)])


@pytest.fixture
def results(capsys):
    def run(*files, status=0, **options):
        try:
            quantify(list(map(str, files)), DEMO, as_json=True, **options)
            ended = 0
        except SystemExit as stop:
            ended = stop.code
        assert ended == status
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


@pytest.fixture
def table(tmp_path):
    return write_table(tmp_path / "blends.csv", SPECTRA, NM)


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    folder, bench = tmp_path_factory.mktemp("capture"), small_bench()
    write_references(folder, bench)
    return write_scan(folder / "tray.raw", bench, PowderTray(20, lot=7))


def test_each_row_gives_one_result_and_the_shipped_model_passes_nothing(table):
    found = json_lines("quantify", table, "--model", DEMO, "--limit", 5)
    assert [each["source"] for each in found] == [f"{table}#{row}" for row in (1, 2, 3)]
    assert [each["verdict"] for each in found] == ["not_screened", "review", "fail"]
    assert [each["adulterant_pct"] for each in found] == pytest.approx([0, 5, 30], abs=1.5)


def test_without_a_limit_the_figures_are_still_given(results, table):
    last = results(table)[-1]
    assert (last["verdict"], last["limit_pct"]) == ("not_screened", None)
    assert last["adulterant_pct_low"] < 30 < last["adulterant_pct_high"]


def test_a_row_does_not_depend_on_the_others(results, table, tmp_path):
    (alone,) = results(write_table(tmp_path / "one.csv", SPECTRA[1:2], NM))
    assert alone["estimate_pct"] == results(table)[1]["estimate_pct"]


def test_what_cannot_be_read_is_invalid_and_the_rest_is_done(results, table, tmp_path):
    spectra = SPECTRA.astype(object)
    spectra[1, 10] = "n/a"
    files = (
        write_table(tmp_path / "bad.csv", spectra, NM),
        tmp_path / "missing.csv",
        tmp_path / "missing.hdr",
        write_table(tmp_path / "names.csv", name=["a"], lot=["b"]),
        table,
    )
    found = results(*files, limit=5, status=1)
    unreadable = [row for row, each in enumerate(found) if each["reasons"] == ["unreadable"]]
    assert (unreadable, len(found)) == ([1, 3, 4, 5], 9)
    assert "990 nm" in found[1]["summary"]


def test_too_short_a_spectrum_is_invalid(results, tmp_path):
    found = results(write_table(tmp_path / "short.csv", SPECTRA[:1, :80], NM[:80]), limit=5)
    assert [each["reasons"] for each in found] == [["wavelengths_not_covered"]]


def test_a_capture_gives_its_estimate_and_its_map(results, capture, tmp_path):
    white, dark = capture.with_name("white.hdr"), capture.with_name("dark.hdr")
    picture = tmp_path / "map.png"
    (result,) = results(capture, white=white, dark=dark, limit=5, map_path=picture)
    assert (result["source"], result["verdict"]) == (str(capture), "fail")
    assert result["adulterant_pct"] == pytest.approx(20, abs=3)
    with Image.open(picture) as opened:
        assert opened.size == (256, 256)


def test_raw_counts_without_references_are_refused(results, capture):
    (result,) = results(capture, limit=5, status=1)
    assert (result["verdict"], result["estimate_pct"]) == ("invalid", None)
    assert "--white" in result["summary"]


def test_a_list_of_captures_goes_on_past_incomplete_rows(results, capture):
    listed = write_table(
        capture.with_name("captures.csv"),
        capture=["", "tray.hdr", "tray.hdr"],
        white=["white.hdr"] * 3,
        dark=["dark.hdr", "", "dark.hdr"],
    )
    found = results(listed, limit=5, status=1)
    assert [each["verdict"] for each in found] == ["invalid", "invalid", "fail"]
    assert "`capture`" in found[0]["summary"]
    assert "dark" in found[1]["summary"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"limit": 0.1}, "cannot resolve"),
        ({"white": "white.hdr"}, "go together"),
        ({"map_path": "map.png"}, "one ENVI capture"),
    ],
)
def test_bad_usage(table, options, message):
    with pytest.raises(ConfigError, match=message):
        quantify([str(table)], DEMO, **options)
