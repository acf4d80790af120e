from dataclasses import replace

import numpy as np
import pytest

from drivers.errors import IncompleteScanError
from drivers.sim.trays import Dark, EmptyTray, PowderTray, WhiteTile
from edge.measure.references import LineStats
from tests.support.bench import grid_of, scan_reference, small_bench
from tests.support.gates import refused, stored_and_loaded


def test_line_stats_equal_numpys_whatever_the_blocks():
    lines = np.random.default_rng(0).normal(60_000, 20, (301, 3, 5)).astype(np.uint16)
    stats = LineStats.of(np.array_split(lines, [1, 7, 200]))
    np.testing.assert_allclose(stats.mean, lines.mean(axis=0), rtol=1e-6)
    np.testing.assert_allclose(stats.noise, lines.std(axis=0, ddof=1), rtol=1e-4)
    assert np.array_equal(stats.peak, lines.max(axis=0))


def test_a_reference_without_lines_is_refused():
    with pytest.raises(IncompleteScanError):
        LineStats.of([])


def test_a_fresh_white_reads_as_the_tile_in_every_patch_and_band():
    bench = small_bench()
    reference = stored_and_loaded(scan_reference(bench))
    reference.check_settings(bench.scanner().settings())
    assert reference.bad.any()
    np.testing.assert_allclose(grid_of(bench, reference, WhiteTile()).spectra, 0.99, atol=0.04)


@pytest.mark.parametrize(
    ("code", "how"),
    [
        ("reference_saturated", {"exposure": 1.6}),
        ("reference_dim", {"exposure": 0.1}),
        ("reference_dim", {"lamp": 0.0}),
        ("reference_dim", {"white": EmptyTray()}),
        ("reference_dim", {"dark": WhiteTile()}),
        ("reference_noisy", {"flicker": 0.08}),
        ("reference_noisy", {"white": PowderTray()}),
        ("reference_swapped", {"dark": WhiteTile(), "white": Dark()}),
        ("reference_uneven", {"dead_columns": 0.3}),
        ("dark_lit", {"light_leak": 0.1}),
    ],
)
def test_an_unfit_reference_is_refused_with_its_cause(code, how):
    with refused(code):
        scan_reference(small_bench(), **how)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"exposure_us": 5000.0}, "exposure_us is 5000.0, the reference has 4000.0"),
        ({"samples": 400}, "samples is 400, the reference has 64"),
        ({"gain": None}, "gain"),
        ({"wavelength_nm": tuple(np.linspace(900, 1703, 64))}, "wavelength_nm is 1703"),
        ({"wavelength_nm": None}, "wavelength_nm"),
    ],
)
def test_other_settings_void_a_reference(change, words):
    reference = scan_reference(small_bench())
    with refused("settings_changed", words):
        reference.check_settings(replace(reference.settings, **change))


def test_the_baseline_allows_a_twentieth_of_lamp_drift_but_not_a_fifth():
    bench = small_bench()
    baseline = scan_reference(bench)
    for lamp in (1.0, 0.95, 1.05) * 5:
        scan_reference(bench, lamp=lamp).compare(baseline)
    with refused("off_baseline", "level changed by -"):
        scan_reference(bench, lamp=0.8).compare(baseline)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"dirty_tile": 0.1}, "stripe"),
        ({"dead_columns": 0.1}, "stripe"),
        ({"wavelength_shift_nm": 8}, "spectrum"),
        ({"exposure": 1.05}, "exposure_us.*new baseline"),
    ],
)
def test_a_white_unlike_the_baseline_is_refused(fault, words):
    bench = small_bench()
    baseline, today = scan_reference(bench), scan_reference(bench, **fault)
    with refused("off_baseline", words):
        today.compare(baseline)


def test_a_dark_above_the_baseline_is_refused():
    baseline = scan_reference(small_bench())
    with refused("dark_lit"):
        replace(baseline, dark=baseline.dark + 100).compare(baseline)
