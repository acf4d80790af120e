import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.errors import ConfigError, IncompleteScanError
from drivers.instruments import ScanSettings
from drivers.sim.trays import TILE_REFLECTANCE, EmptyTray, HerbTray, PowderTray, WhiteTile
from edge.measure import reduce_kernels
from edge.measure.reduce import patch_edges, reduce_scan, warm_up
from edge.measure.references import ScanReference
from edge.measure.strip import check_strip
from edge.measure.travel import check_travel
from tests.support.bench import grid_of, scan_reference, small_bench
from tests.support.gates import refused, stored_and_loaded


def plain_reference(bands, samples, full_scale=4095, bad=()):
    """Reflectance is (count - 100) / 1000."""
    mask = np.zeros((bands, samples), bool)
    for where in bad:
        mask[where] = True
    settings = ScanSettings(samples, bands, tuple(range(bands)), full_scale)
    return ScanReference(settings, 1.0, np.full(mask.shape, 100.0), np.full(mask.shape, 1e3), mask)


@given(
    lines=st.integers(1, 700),
    samples=st.integers(1, 70),
    block=st.integers(1, 50),
    full_scale=st.sampled_from([4095, 65535]),
    seed=st.integers(0, 99),
)
def test_the_grid_equals_a_plain_calculation(lines, samples, block, full_scale, seed):
    rng = np.random.default_rng(seed)
    cube = rng.integers(0, full_scale, (lines, 3, samples)).astype(np.uint16)
    cube[rng.random(cube.shape) < 0.02] = full_scale
    dark, signal = rng.uniform(50, 150, (3, samples)), rng.uniform(1, 2, (3, samples)) * full_scale
    plain = plain_reference(3, samples, full_scale)
    reference = ScanReference(plain.settings, 0.9, dark, signal, plain.bad)

    grid = reduce_scan(np.split(cube, range(block, lines, block)), reference, lines)

    def patch_sums(values):
        by_row = np.add.reduceat(values.astype(float), patch_edges(lines)[:-1], axis=0)
        return np.add.reduceat(by_row, patch_edges(samples)[:-1], axis=1)

    good = (cube < full_scale).all(axis=1)
    pixels = (0.9 * (cube - dark) / signal).transpose(0, 2, 1) * good[..., None]
    expected = patch_sums(pixels) / patch_sums(good).clip(1)[..., None]
    np.testing.assert_allclose(grid.spectra, expected, atol=1e-5)
    assert np.array_equal(grid.valid, patch_sums(good))
    assert np.array_equal(grid.saturated, patch_sums(~good))
    assert np.array_equal(grid.pixels, grid.valid + grid.saturated)


def test_a_count_below_dark_is_slightly_negative():
    grid = reduce_scan([np.full((2, 3, 2), 90, np.uint16)], plain_reference(3, 2), 2)
    np.testing.assert_allclose(grid.spectra, -0.01, atol=1e-6)


def test_a_bad_element_is_bridged_from_its_own_pixel():
    cube = np.tile(np.arange(100, 4100, 100, dtype=np.uint16)[:, None], (4, 1, 3))
    cube[:, 5:7, 1], cube[:, 0, 2] = 4095, 0
    grid = reduce_scan([cube], plain_reference(40, 3, bad=[np.s_[5:7, 1], (0, 2)]), 4)
    assert grid.valid.all()
    np.testing.assert_allclose(grid.spectra[:, 1], grid.spectra[:, 0], atol=1e-6)
    np.testing.assert_allclose(grid.spectra[:, 2, 0], 0.1, atol=1e-6)


def test_a_dead_column_counts_as_masked_and_not_as_saturated():
    cube = np.full((4, 40, 3), 600, np.uint16)
    cube[..., 1] = 4095
    grid = reduce_scan([cube], plain_reference(40, 3, bad=[np.s_[:, 1]]), 4)
    assert grid.valid.sum(axis=0).tolist() == [4, 0, 4]
    assert not grid.saturated.any()
    assert not grid.spectra[:, 1].any()


@pytest.mark.parametrize("junk", [math.nan, math.inf, -math.inf, 3e38])
def test_a_value_that_is_no_number_spoils_only_its_pixel(junk):
    cube = np.full((64, 3, 2), 600, np.float32)
    cube[0, 1, 0] = junk
    grid = reduce_scan([cube], plain_reference(3, 2, math.inf), 64)
    np.testing.assert_allclose(grid.spectra, 0.5, atol=1e-6)
    assert grid.valid.sum() == 127


def test_lost_lines_count_as_missing_pixels_up_to_a_limit():
    cube, reference = np.full((64, 3, 2), 600, np.uint16), plain_reference(3, 2)
    grid = reduce_scan([cube[:61]], reference, 64)
    assert (grid.valid.sum(), grid.pixels.sum()) == (122, 128)
    np.testing.assert_allclose(grid.mean_spectrum(), 0.5, atol=1e-6)
    for blocks in ([cube[:40]], []):
        with pytest.raises(IncompleteScanError, match="of 64 lines"):
            reduce_scan(blocks, reference, 64)


def test_a_scan_of_another_size_is_refused():
    with refused("settings_changed", "samples is 5, the reference has 2"):
        reduce_scan([np.zeros((1, 3, 5), np.uint16)], plain_reference(3, 2), 1)


def test_memory_does_not_grow_with_the_lines():
    block, reference = np.full((10, 64, 64), 600, np.uint16), plain_reference(64, 64)

    def peak(blocks):
        tracemalloc.start()
        reduce_scan((block.copy() for _ in range(blocks)), reference, 10 * blocks)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    warm_up(4095)
    assert peak(500) < 1.2 * peak(50)


def test_nothing_is_left_to_compile_after_warming_up():
    bench = small_bench()
    reference = scan_reference(bench)
    warm_up(reference.settings.full_scale)
    kernels = reduce_kernels.add_lines, reduce_kernels.correct_sums
    compiled = [list(kernel.signatures) for kernel in kernels]
    reduce_scan(bench.scanner().scan(200), reference, 200)
    assert [kernel.signatures for kernel in kernels] == compiled


def test_a_grid_survives_storage():
    bench = small_bench()
    grid = grid_of(bench, scan_reference(bench), PowderTray())
    np.testing.assert_equal(vars(stored_and_loaded(grid)), vars(grid))


class TestStrip:
    @pytest.fixture
    def check(self):
        bench = small_bench(white_strip=True)
        reference = scan_reference(bench)

        def check(columns=bench.config.scan_strip, tray=None, **faults):
            grid = grid_of(bench, reference, tray or PowderTray(), **faults)
            return check_strip(grid, columns, TILE_REFLECTANCE)

        return check

    def test_steady_light_passes_and_the_strip_is_removed(self, check):
        for _ in range(100):
            grid = check()
        assert grid.column_edges[[0, -1]].tolist() == [4, 64]
        assert grid.spectra[:, 0].max() < 0.1

    def test_it_may_lie_on_either_side(self, check):
        assert check((57, 63), WhiteTile()).column_edges[[0, -1]].tolist() == [0, 56]

    @pytest.mark.parametrize(
        "fault",
        [
            {"lamp": 0.93},
            {"lamp": 0.0},
            {"lamp": 3.0},
            {"room_light": 0.03},
            {"wavelength_shift_nm": 3},
            {"reversed_bands": True},
        ],
    )
    def test_changed_light_is_refused(self, check, fault):
        with refused("strip_drift"):
            check(**fault)

    @pytest.mark.parametrize("columns", [(1, 2), (0, 64), (70, 90)])
    def test_columns_that_cannot_be_a_strip_are_a_configuration_error(self, check, columns):
        with pytest.raises(ConfigError):
            check(columns)


@pytest.mark.parametrize("samples", [64, 320])
def test_a_stalled_stage_is_noticed_and_a_moving_one_is_not(samples):
    bench = small_bench(samples=samples)
    reference = scan_reference(bench)
    for tray in (WhiteTile(), EmptyTray(), HerbTray("goji")):
        check_travel(grid_of(bench, reference, tray))
    for seed in range(10):
        check_travel(grid_of(bench, reference, PowderTray(seed=seed)))
        with refused("stage_stalled", "3.% of the way"):
            check_travel(grid_of(bench, reference, PowderTray(seed=seed), stalled_stage=True))
