import json

import numpy as np
import pytest
from PIL import Image

from drivers.errors import ConfigError, UnreadableError
from edge.cli.models.inspect import inspect
from edge.measure.cubes import reduce_cube
from tests.support.cubes import counts, write_capture, write_cube
from tests.support.spectra import by_row, text_of
from tests.support.system import edge_cli, json_lines

SPECIM_REFLECTANCE = {528.92: 0.5944, 663.14: 0.5499, 799.65: 0.4291}


@pytest.fixture
def facts_of(capsys):
    def run(*files):
        inspect(*files, as_json=True)
        return json.loads(capsys.readouterr().out)

    return run


def test_specim_reflectance_with_references_found_unasked(real_data):
    scene = real_data / "envi/specim/capture/scene.hdr"
    (facts,) = json_lines("inspect", scene)
    assert (facts["lines"], facts["samples"], facts["bands"]) == (2, 1024, 448)
    assert facts["references_refused"] is None
    shown = dict(zip(facts["wavelength_nm"], facts["mean_reflectance"], strict=True))
    grid = reduce_cube(scene)
    screened = np.interp(list(SPECIM_REFLECTANCE), grid.wavelength_nm, grid.mean_spectrum())
    for (nm, expected), by_the_station in zip(SPECIM_REFLECTANCE.items(), screened, strict=True):
        assert shown[nm] == pytest.approx(expected, abs=0.001)
        assert by_the_station == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize(
    ("name", "shape", "mean", "first_nm"),
    [
        ("enmap/envi_wl_implicit_um.bsq", (2, 5, 2), 9.5, 400),
        ("gdal/uint16_envi_bigendian.dat", (20, 20, 1), 126.765, None),
        ("gdal/envi_rgbsmall_bip.hdr", (49, 50, 3), 61.0186, None),
        ("gdal/envistat", (2, 2, 6), 48, None),
        ("headwall-nir/whiteReference", (1, 320, 70), 10131.088, 881.674),
        ("plantcv/4-22-22_right_same_B73_top_00.raw", (31, 43, 580), 601.5439, 366.551),
    ],
)
def test_real_cubes(real_data, facts_of, name, shape, mean, first_nm):
    facts = facts_of(real_data / "envi" / name)
    assert (facts["lines"], facts["samples"], facts["bands"]) == shape
    assert facts["mean"] == pytest.approx(mean, abs=1e-3)
    assert (facts["wavelength_nm"] or [None])[0] == first_nm


def test_counts_below_dark_go_negative_and_dead_pixels_are_left_out(tmp_path, facts_of):
    values = np.broadcast_to(np.array([70, 100, 1600, 3100])[:, None], (3, 4, 5))
    header = write_capture(tmp_path, values=values)
    white = np.full((1, 4, 5), 3100)
    white[0, 2, :2] = (100, 101)
    write_cube(tmp_path / "WHITEREF_scene.raw", white)
    assert facts_of(header)["mean_reflectance"] == pytest.approx([-0.01, 0, 0.5, 1])


def test_swapped_references_give_no_figures_and_the_cause(tmp_path, facts_of):
    header = write_capture(tmp_path)
    facts = facts_of(header, tmp_path / "DARKREF_scene.raw", tmp_path / "WHITEREF_scene.hdr")
    assert facts["mean_reflectance"] == [None] * 4
    assert "dark is brighter" in facts["references_refused"]


def test_a_reference_of_another_size_is_refused_with_both_sizes(tmp_path, facts_of):
    header = write_capture(tmp_path)
    write_cube(tmp_path / "WHITEREF_scene.raw", counts(samples=9))
    with pytest.raises(UnreadableError, match="expected 5 samples x 4 bands, found 9 x 4"):
        facts_of(header)
    with pytest.raises(ConfigError, match="both"):
        facts_of(header, header)


def test_values_that_are_not_numbers_stay_out_of_the_mean(tmp_path, facts_of):
    values = np.array([[[0.25, np.nan, 0.75, np.inf]]])
    assert facts_of(write_cube(tmp_path / "a.raw", values, "<f4"))["mean"] == 0.5
    assert facts_of(write_cube(tmp_path / "a.raw", values * np.nan, "<f4"))["mean"] is None


def test_a_photo_and_a_table(tmp_path, facts_of, capsys):
    Image.new("RGB", (6, 4), (10, 20, 30)).save(tmp_path / "a.png")
    photo = facts_of(tmp_path / "a.png")
    assert (photo["width"], photo["height"], photo["mean_rgb"]) == (6, 4, [10, 20, 30])
    (tmp_path / "a.csv").write_text("id\x1b[2J;950;900\na;0,5;0,25\nb;x;0,75\n")
    table = facts_of(tmp_path / "a.csv")
    assert (table["rows"], table["wavelength_nm"], table["mean"]) == (2, [900, 950], 0.5)
    inspect(tmp_path / "a.csv")
    shown = capsys.readouterr().out
    assert "row 2: The cell at 950 nm holds 'x'" in shown
    assert "\x1b" not in shown


def test_a_truncated_cube_exits_with_1_and_no_traceback(tmp_path):
    header = write_cube(tmp_path / "a.raw", counts(), lines=8)
    done = edge_cli("inspect", header, "--json", status=1)
    refusal = json.loads(done.stdout)
    assert (refusal["verdict"], refusal["reasons"]) == ("invalid", ["unreadable"])
    assert "expected 320 bytes" in refusal["summary"]
    assert done.stderr.startswith("Error: ")
    assert "expected 320 bytes" in done.stderr


def test_references_of_another_exposure_give_no_figures(tmp_path, facts_of):
    header = write_capture(tmp_path)
    write_cube(tmp_path / "scene.raw", counts() + 1000, tint=20)
    write_cube(tmp_path / "WHITEREF_scene.raw", counts() * 0 + 3100, tint=10)
    facts = facts_of(header)
    assert facts["mean_reflectance"] == [None] * 4
    assert "exposure" in facts["references_refused"]


def test_a_partly_written_cube_is_described_as_such(tmp_path, facts_of):
    header = write_capture(tmp_path, values=(counts() + 1000) * (np.arange(7) < 3)[:, None, None])
    facts = facts_of(header)
    assert "incomplete" in facts["problems"][0]
    assert facts["mean_reflectance"] == [None] * 4


def test_options_settle_a_table_and_what_was_assumed_is_shown(tmp_path):
    (path := tmp_path / "a.csv").write_text(text_of(by_row(range(2, 38))))
    (facts,) = json_lines("inspect", path, "--axis", "10000-4000", "--layout", "rows")
    assert (facts["rows"], facts["bands"], facts["wavelength_nm"][-1]) == (6, 36, 2500)
    assert "taken as cm-1" in facts["assumed"][-1]
