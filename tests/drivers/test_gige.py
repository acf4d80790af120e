import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from drivers.errors import IncompleteScanError, UnreadableError
from drivers.gige.calibration import read_smile, row_wavelengths
from drivers.gige.pixels import unpack
from drivers.gige.scanner import check_line_rate
from drivers.gige.tally import LineTally
from tests.support.cubes import counts, write_cube
from tests.support.gige import FAKE, gige_config, in_namespace
from tests.support.system import missing, program

NM = 900 + 4.0 * np.arange(40)


@pytest.mark.extra
def test_against_the_fake_camera_in_a_loopback_only_namespace():
    if not find_spec("gi"):
        missing("the `gige` extra is not installed")
    program(FAKE)
    if subprocess.run(in_namespace("true"), capture_output=True, check=False).returncode:
        missing("this user may not make a network namespace")
    cases = Path(__file__).with_name("gige_cases.py")
    command = in_namespace(sys.executable, "-m", "pytest", "-q", cases)
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("pixel_format", "data", "values"),
    [
        ("Mono8", "01ff", [1, 255]),
        ("Mono12", "ff0f0201", [4095, 258]),
        ("Mono16", "ffff0100", [65535, 1]),
        ("Mono12Packed", "ab3c12", [0xABC, 0x123]),
    ],
)
def test_pixel_formats(pixel_format, data, values):
    line = np.empty((1, 2), np.uint16)
    unpack(bytes.fromhex(data) + b"trailer", pixel_format, line)
    assert line[0].tolist() == values


@given(
    first=st.sampled_from([1, 65_500, 65_535]),
    long_ids=st.booleans(),
    fates=st.lists(st.sampled_from(["whole", "incomplete", "missing", "twice"]), max_size=80),
)
def test_every_line_is_counted_once_across_the_wrap(first, long_ids, fates):
    fates = ["whole", *fates, "whole"]
    tally, kept = LineTally(len(fates), max_lost_pct=100), 0
    for place, fate in enumerate(fates):
        assert not tally.done
        frame_id = first + place if long_ids else (first + place - 1) % 65_535 + 1
        for _ in range({"missing": 0, "twice": 2}.get(fate, 1)):
            kept += tally.add(0, False) if fate == "incomplete" else tally.add(frame_id, True)
    assert tally.done
    assert kept == fates.count("whole") + fates.count("twice") == len(fates) - tally.lost
    assert tally.incomplete == fates.count("incomplete")


def test_one_line_past_the_limit_voids_the_scan():
    tally = LineTally(100, max_lost_pct=2)
    assert tally.add(1, True)
    assert tally.add(4, True)
    with pytest.raises(IncompleteScanError, match="lost 3 of 100"):
        tally.add(5, False)


def test_a_camera_slower_than_it_says_voids_the_scan():
    check_line_rate(np.full(50, 10.3e6), 100)
    with pytest.raises(IncompleteScanError, match="ran at 80 lines/s, not 100"):
        check_line_rate(np.full(50, 12.5e6), 100)


def test_smile_correction_lines_up_a_peak_and_keeps_saturation(tmp_path):
    def signal(nm):
        return 200 + 3000 * np.exp(-(((nm - 980) / 25) ** 2))

    table = "sample;900 nm;1056 nm\n0;3,0;3,0\n4;0;0\n8;-2,5;-2,5\n"
    (tmp_path / "smile.csv").write_text(table)
    smile = read_smile(tmp_path / "smile.csv", NM, samples=9)
    shift = np.interp(range(9), [0, 4, 8], [3, 0, -2.5])
    line = signal(NM[:, None] + shift).round().astype(np.uint16)
    out = np.empty_like(line)
    smile.correct(line, 4095, out)
    assert np.abs(line - signal(NM)[:, None]).max() > 300
    assert np.abs(out - signal(NM)[:, None]).max() < 20
    line[5, 0] = 4095
    smile.correct(line, 4095, out)
    assert np.argwhere(out == 4095).tolist() == [[5, 0], [6, 0]]


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ("sample,900\n0,1\n9,1\n", "within 0 to 8"),
        ("sample,900\n0,x\n", "row 1"),
        ("sample,900,904\n0,0,-9\n", "out of order"),
        ("sample,shift\n0,1\n", "headed by wavelengths"),
    ],
)
def test_a_bad_smile_table_is_refused(tmp_path, table, complaint):
    (tmp_path / "smile.csv").write_text(table)
    with pytest.raises(UnreadableError, match=complaint):
        read_smile(tmp_path / "smile.csv", NM, samples=9)


def test_wavelengths_come_from_a_list_or_a_header_and_must_fit(tmp_path):
    (tmp_path / "bands.wls").write_text("900 8\r\n910 8\r\n\r\n920 8\r\n930 8\r\n")
    for path in (tmp_path / "bands.wls", write_cube(tmp_path / "old.raw", counts())):
        config = gige_config(wavelength_polynomial=None, wavelengths=path)
        assert row_wavelengths(config, 4, binning=1).tolist() == [900, 910, 920, 930]
        with pytest.raises(UnreadableError, match="4 wavelengths, but the camera sends 224"):
            row_wavelengths(config, 224, binning=1)


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"wavelength_polynomial": None}, "give either"),
        ({"profile": "specim_fx"}, "factory calibration"),
        ({"profile": "resonon", "window": None}, "needs the `window`"),
        ({"exposure_us": 30_000}, "longer than one line"),
    ],
)
def test_settings_that_cannot_work_are_refused(changes, complaint):
    with pytest.raises(ValidationError, match=complaint):
        gige_config(**changes)
