from dataclasses import replace

import numpy as np
import pytest

from drivers.errors import ConfigError
from drivers.files.envi import IncompleteFileError
from drivers.files.envi_writer import CubeWriter
from drivers.instruments import ScanSettings
from drivers.sim.trays import TILE_REFLECTANCE, Dark, EmptyTray, HerbTray, PowderTray, WhiteTile
from edge.measure.cubes import reduce_cube, write_references
from edge.measure.reduce import reduce_scan
from edge.measure.references import LineStats, make_scan_reference
from edge.measure.scan_gates import NO_STRIP, gate_scan
from edge.measure.strip import find_strip
from tests.support.bench import raw_scan, scan_reference, small_bench
from tests.support.cubes import write_cube
from tests.support.gates import refused

FLOATS = ScanSettings(4, 3, (1000.0, 1100.0, 1200.0), float("inf"))


def save(path, cube, settings, extra=""):
    with CubeWriter(path, settings) as writer:
        writer.write(cube)
    path.write_text(path.read_text() + extra)
    return path


@pytest.fixture
def capture(tmp_path):
    bench = small_bench()
    trays = {"scan": PowderTray(), "WHITEREF_scan": WhiteTile(), "DARKREF_scan": Dark()}
    cubes = [raw_scan(bench, tray, 75) for tray in trays.values()]
    settings = bench.scanner().settings()
    paths = [save(tmp_path / f"{n}.hdr", c, settings) for n, c in zip(trays, cubes, strict=True)]
    return paths, cubes, settings


def test_a_file_gives_the_same_grid_as_the_live_scan(capture):
    paths, (scan, white, dark), settings = capture
    reference = make_scan_reference(LineStats.of([dark]), LineStats.of([white]), settings, 1.0)
    live = vars(reduce_scan([scan], reference, len(scan)))
    np.testing.assert_equal(vars(reduce_cube(*paths)), live)
    np.testing.assert_equal(vars(reduce_cube(paths[0])), live)


def test_raw_counts_without_references_are_refused(capture):
    scan, white, _ = capture[0]
    with pytest.raises(ConfigError, match="both"):
        reduce_cube(scan, white)
    white.unlink()
    with refused("no_references", "--white"):
        reduce_cube(scan)


def test_swapped_files_are_refused(capture):
    scan, white, dark = capture[0]
    with refused("reference_swapped"):
        reduce_cube(scan, dark, white)


def test_a_reference_of_another_exposure_or_width_is_refused(capture):
    paths, cubes, settings = capture
    save(paths[1], cubes[1], replace(settings, exposure_us=2000.0))
    with refused("settings_changed", "4000.*2000"):
        reduce_cube(*paths)
    save(paths[1], cubes[1][..., :32], replace(settings, samples=32))
    with refused("settings_changed", "64.*32"):
        reduce_cube(*paths)


def test_what_a_header_leaves_out_is_not_a_difference(capture):
    paths, cubes, settings = capture
    save(paths[2], cubes[2], replace(settings, exposure_us=None, wavelength_nm=None))
    assert reduce_cube(*paths).valid.all()


def test_twelve_bit_saturation_is_seen_without_a_stated_ceiling(capture):
    paths, cubes, settings = capture
    cubes[0][3, :, 5] = 4095
    for path, cube in zip(paths, cubes, strict=True):
        save(path, cube, replace(settings, full_scale=float("inf")))
    assert reduce_cube(*paths).saturated.sum() == 1


@pytest.mark.parametrize(
    ("stored", "no_data", "extra"),
    [
        (np.float32(0.5), np.nan, ""),
        (np.float64(0.5), -9999, ""),
        (np.int16(5000), -1, "reflectance scale factor = 10000\ndata ignore value = -1\n"),
        (np.uint16(5000), 0, "reflectance scale factor = 10000\ndata ignore value = 0\n"),
    ],
)
def test_a_reflectance_cube_needs_no_references(tmp_path, stored, no_data, extra):
    cube = np.full((64, 3, 4), stored)
    cube[0, :, 0] = no_data
    grid = reduce_cube(save(tmp_path / "cube.hdr", cube, FLOATS, extra))
    np.testing.assert_allclose(grid.spectra, 0.5, atol=1e-6)
    assert (grid.valid.sum(), grid.saturated.sum()) == (255, 0)


def test_counts_scaled_to_one_still_use_the_references_beside_them(capture):
    paths, cubes, settings = capture
    expected = reduce_cube(paths[0]).mean_spectrum()
    for path, cube in zip(paths, cubes, strict=True):
        save(path, (cube / 4095).astype(np.float32), replace(settings, full_scale=1.0))
    np.testing.assert_allclose(reduce_cube(paths[0]).mean_spectrum(), expected, atol=1e-4)


def test_reflectance_is_never_corrected_twice(capture):
    paths, cubes, settings = capture
    save(paths[0], np.full(cubes[0].shape, np.float32(0.5)), settings)
    np.testing.assert_allclose(reduce_cube(paths[0]).spectra, 0.5, atol=1e-6)
    with refused("settings_changed", "reflectance already"):
        reduce_cube(*paths)


def test_a_real_specim_capture_has_its_published_reflectance(real_data):
    grid = reduce_cube(real_data / "envi/specim/capture/scene.hdr")
    found = np.interp([528.92, 663.14, 799.65], grid.wavelength_nm, grid.mean_spectrum())
    np.testing.assert_allclose(found, [0.5944, 0.5499, 0.4291], atol=0.001)


def test_real_headwall_references_are_accepted_without_their_unlit_bands(real_data):
    white, dark = (real_data / f"envi/headwall-nir/{name}Reference" for name in ("white", "dark"))
    grid = reduce_cube(white, white, dark)
    assert 900 < grid.wavelength_nm[0] < 950
    assert grid.valid.sum() == 320
    np.testing.assert_allclose(grid.spectra, 1, atol=1e-4)


class TestCubeGates:
    @pytest.fixture(params=[64, 90])
    def bench(self, request):
        return small_bench(white_strip=True, samples=request.param)

    @pytest.fixture
    def scanned(self, tmp_path, bench):
        reference = scan_reference(bench)
        write_references(tmp_path / "scan.hdr", reference)

        def scanned(*stated, **faults):
            scan = raw_scan(bench, PowderTray(), **faults)
            with CubeWriter(tmp_path / "scan.hdr", reference.settings, *stated) as writer:
                writer.write(scan)
            return writer.header_path, reduce_scan([scan], reference, len(scan))

        return scanned

    def test_a_header_with_strip_and_tile_gives_the_live_grid(self, bench, scanned):
        stated = bench.config.scan_strip, TILE_REFLECTANCE
        path, live = scanned(*stated)
        grid = reduce_cube(path, tile_reflectance=0.5, strip=(50, 60))
        np.testing.assert_allclose(grid.spectra, gate_scan(live, *stated).spectra, atol=1e-4)

    def test_a_stalled_stage_is_refused(self, scanned):
        with refused("stage_stalled"):
            reduce_cube(scanned(stalled_stage=True)[0])

    @pytest.mark.parametrize(
        "fault",
        [{"lamp": 0.93}, {"lamp": 0.5}, {"lamp": 1.08}, {"lamp": 1.8}, {"room_light": 0.03}],
    )
    def test_changed_light_is_refused_with_the_strip_stated_given_or_found(
        self, bench, scanned, fault
    ):
        with refused("strip_drift"):
            reduce_cube(scanned(bench.config.scan_strip, **fault)[0])
        path, _ = scanned(**fault)
        with refused("strip_drift"):
            reduce_cube(path, strip=bench.config.scan_strip)
        with refused("strip_drift", "--strip none"):
            reduce_cube(path)
        assert reduce_cube(path, strip=NO_STRIP).valid.any()

    def test_a_strip_that_was_only_found_is_not_cut_away(self, scanned):
        assert reduce_cube(scanned()[0]).column_edges[0] == 0

    @pytest.mark.parametrize("faults", [{}, {"hand": True}, {"glare": 0.2}, {"lamp": 2.0}])
    def test_no_strip_is_found_where_there_is_none(self, faults):
        bench = small_bench()
        reference = scan_reference(bench)
        for tray in (PowderTray(), PowderTray(fill=1), EmptyTray(), WhiteTile(), HerbTray("goji")):
            assert find_strip(reduce_scan([raw_scan(bench, tray, **faults)], reference, 64)) is None


@pytest.mark.parametrize("which", [0, 1, 2], ids=["scan", "white", "dark"])
@pytest.mark.parametrize("hole", [np.s_[25:], np.s_[40:41], np.s_[7, 20:30]], ids=str)
def test_partly_written_counts_are_refused(capture, which, hole):
    paths, cubes, settings = capture
    cubes[which][hole] = 0
    save(paths[which], cubes[which], settings)
    with pytest.raises(IncompleteFileError, match=f"{paths[which].stem}.raw is incomplete"):
        reduce_cube(paths[0])


@pytest.mark.parametrize("interleave", ["bil", "bip", "bsq"])
@pytest.mark.parametrize("written", [0, 256, 512, 700])
def test_partly_written_reflectance_is_refused(tmp_path, interleave, written):
    values = np.where(np.arange(768) < written, np.float32(0.5), np.float32(0))
    path = save(tmp_path / "cube.hdr", values.reshape(64, 3, 4), FLOATS, "data ignore value = 0")
    path.write_text(path.read_text().replace("= bil", f"= {interleave}"))
    with pytest.raises(IncompleteFileError):
        reduce_cube(path)


def listed(key, values):
    return f"{key} = {{{', '.join(map(str, values))}}}\n"


def test_gains_and_offsets_give_reflectance(tmp_path):
    stored = np.broadcast_to(np.int16([4000, 2500, 600])[:, None], (8, 3, 4))
    extra = listed("data gain values", [1e-4, 2e-4, 1e-3]) + listed(
        "data offset values", [0.1, 0, -0.1]
    )
    grid = reduce_cube(save(tmp_path / "cube.hdr", stored, FLOATS, extra))
    np.testing.assert_allclose(grid.spectra, 0.5, atol=1e-6)


@pytest.mark.parametrize("junk", [0, np.nan, 9999])
def test_bad_bands_of_reflectance_are_left_out(tmp_path, junk):
    stored = np.broadcast_to(np.float32([0.4, junk, 0.6])[:, None], (8, 3, 4))
    grid = reduce_cube(save(tmp_path / "cube.hdr", stored, FLOATS, listed("bbl", [1, 0, 1])))
    assert (grid.wavelength_nm.tolist(), grid.valid.all()) == ([1000, 1200], True)
    assert grid.mean_spectrum() == pytest.approx([0.4, 0.6])


def test_bad_bands_of_counts_are_left_out(capture):
    paths, cubes, settings = capture
    whole, good = reduce_cube(paths[0]), np.arange(64) // 2 != 10
    cubes[0][:, ~good] = 4095
    grid = reduce_cube(save(paths[0], cubes[0], settings, listed("bbl", good * 1)))
    assert np.array_equal(grid.wavelength_nm, whole.wavelength_nm[good])
    assert grid.mean_spectrum() == pytest.approx(whole.mean_spectrum()[good], abs=1e-3)


def test_a_white_at_another_exposure_counts_with_its_own_dark(capture):
    paths, _, settings = capture
    bench, expected = small_bench(), reduce_cube(paths[0]).mean_spectrum()
    shorter = replace(settings, exposure_us=2000.0)
    save(paths[1], raw_scan(bench, WhiteTile(), exposure=0.5), shorter)
    own_dark = paths[0].with_name("WHITEDARKREF_scan.hdr")
    save(own_dark, raw_scan(bench, Dark(), exposure=0.5), shorter)
    assert reduce_cube(paths[0]).mean_spectrum() == pytest.approx(expected, abs=2e-3)
    save(own_dark, raw_scan(bench, Dark()), settings)
    with refused("settings_changed"):
        reduce_cube(paths[0])


@pytest.mark.parametrize(
    ("stored", "lines"), [("<u2", 1), (">u2", 75), ("<u2", 1300), ("<f4", 600)]
)
def test_a_cube_stored_band_by_band_gives_the_same_grid(capture, stored, lines):
    (scan, white, dark), _, _ = capture
    values = raw_scan(small_bench(), PowderTray(), lines).astype(stored)
    values[::7, 30, 11] = values[0, :, 40] = 4095
    if stored == "<f4":
        values[5:9, 8, 20:30] = np.nan
    grids = []
    for interleave in ("bil", "bsq"):
        write_cube(scan.with_suffix(".raw"), values, stored, interleave, offset=6, wavelength=None)
        grids.append(reduce_cube(scan, white, dark))
    by_line, by_band = grids
    assert by_band.saturated.sum() > lines // 7
    assert np.array_equal(by_band.saturated[-20:], by_line.saturated[-20:])
    assert np.array_equal(by_band.valid, by_line.valid)
    np.testing.assert_allclose(by_band.spectra, by_line.spectra, atol=1e-5)
