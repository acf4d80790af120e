import subprocess
import sys

import numpy as np
import pytest

from drivers.errors import ConfigError
from drivers.sim.trays import TILE_REFLECTANCE, Dark, PowderTray, WhiteTile
from edge.assays.powder.reading.files import judge_file
from edge.cli.models.transfer import transfer
from export.pipeline import export_again
from tests.support.bench import grid_of, scan_reference, small_bench
from tests.support.powder import NM, assay_of, blends, write_scan, write_table
from training.evaluate import evaluate
from training.powder.cli import train_powder

OTHER_NM = np.linspace(955, 1645, 50).round(2)
STANDARDS = np.arange(1, 40, 4)  # every level, and every lot


def on_other(lots, nm=OTHER_NM, **changes):
    """Its wavelengths are 3 nm off, its gain slopes, and it sees stray light."""
    made = blends(lots, nm=nm + 3, **changes)
    return made.spectra * (0.9 + (nm - 950) / 7000) + 0.02, made.truth, made.lots


def write_standards(folder, rows=STANDARDS, change=lambda r: r, **columns):
    spectra, truth, lots = (each[rows] for each in on_other(range(8)))
    columns = {"group_id": lots, "ludisia_pct": truth} | columns
    columns = {name: cells for name, cells in columns.items() if cells is not None}
    return write_table(folder / "standards.csv", change(spectra), OTHER_NM, **columns)


def findings(model, spectra):
    assay = assay_of(model)
    return [assay.judge_spectrum(OTHER_NM, each, None) for each in spectra]


def require_right(found, truth, most_error):
    figures = [each.figures for each in found]
    assert np.sqrt(np.mean(([f.estimate_pct for f in figures] - truth) ** 2)) < most_error
    bounded = [
        (f, pct) for f, pct in zip(figures, truth, strict=True) if f.adulterant_pct is not None
    ]
    covered = sum(f.adulterant_pct_low <= pct <= f.adulterant_pct_high for f, pct in bounded)
    assert covered >= 0.85 * len(truth)


@pytest.fixture(scope="module")
def moved(pls, tmp_path_factory):
    folder = tmp_path_factory.mktemp("moved")
    transfer(write_standards(folder, instrument=["Dock 2"] * 10), pls, folder / "model")
    return folder / "model"


def test_the_first_model_holds_what_the_moved_one_reads(pls, moved):
    spectra, truth, _ = on_other(range(100, 108))
    old = assay_of(pls)
    assert {old.judge_spectrum(NM, each, 9).verdict for each in on_other([100], NM)[0]} == {
        "review"
    }
    require_right(findings(moved, spectra), truth, 1)


@pytest.mark.parametrize("changes", [{"adulterant": "talc"}, {"adulterant": "sugar"}], ids=str)
def test_the_moved_guard_still_holds_strangers(moved, changes):
    spectra, _, _ = on_other(range(100, 104), levels=(15,), **changes)
    assert {each.verdict for each in findings(moved, spectra)} == {"review"}


def test_the_moved_model_names_its_instrument_and_refuses_rows_of_another(moved, pls, tmp_path):
    assay = assay_of(moved)
    assert (assay.instrument, assay_of(pls).instrument) == ("Dock 2", None)
    spectra = on_other([100], levels=(0, 0, 0))[0]
    table = write_table(tmp_path / "t.csv", spectra, OTHER_NM, instrument=["dock 2", "", "dock 1"])
    reasons = [each.finding.reasons[0].code for each in judge_file(assay, str(table), 9)]
    assert reasons == ["under_limit", "under_limit", "other_instrument"]


def test_it_moves_again_into_another_quantity_and_survives_export(moved, tmp_path):
    transfer(write_standards(tmp_path, change=lambda r: -np.log10(r)), moved, tmp_path / "again")
    bundle = export_again(tmp_path / "again", tmp_path / "exported", ["onnxruntime"], "auto")
    assay = assay_of(bundle.folder)
    assert (assay.quantity, assay.instrument) == ("absorbance", None)
    spectra, truth, _ = on_other(range(100, 104))
    expected = [each.figures.estimate_pct for each in findings(moved, spectra)]
    assert assay.estimate(-np.log10(spectra)) == pytest.approx(expected, abs=0.01)
    table = write_table(tmp_path / "t.csv", spectra, OTHER_NM, ludisia_pct=truth)
    evaluate(table, bundle.folder, tmp_path / "report")
    assert (tmp_path / "report" / "report.html").exists()


def test_it_needs_none_of_the_training_libraries(pls, tmp_path):
    script = (
        "import sys, pathlib; sys.modules.update(torch=None, sklearn=None, onnx=None); "
        "from edge.cli.models.transfer import transfer; transfer(*map(pathlib.Path, sys.argv[1:]))"
    )
    paths = write_standards(tmp_path), pls, tmp_path / "model"
    subprocess.run([sys.executable, "-c", script, *paths], check=True, capture_output=True)
    assert assay_of(paths[-1]).wavelength_nm.tolist() == OTHER_NM.tolist()


@pytest.mark.parametrize(
    ("standards", "message"),
    [
        ({"rows": STANDARDS[:4]}, "needs 5 different standards"),
        ({"rows": STANDARDS[:2].repeat(5)}, "has 2"),
        ({"group_id": ["x"] * 10}, "row 1: no training sample is named `x`"),
        ({"group_id": None}, "row 1 could be any of 8.*group_id"),
        ({"ludisia_pct": None}, "row 1 could be any of 5.*true value"),
        ({"ludisia_pct": [7] * 10}, "row 1: its true value is 7"),
        ({"instrument": "ab" * 5}, "one instrument"),
        ({"change": lambda r: r[[2, 1, 0, *range(3, 10)]]}, "rows 1, 3 read"),
    ],
)
def test_standards_that_cannot_be_trusted_are_refused(pls, tmp_path, standards, message):
    with pytest.raises(ConfigError, match=message):
        transfer(write_standards(tmp_path, **standards), pls, tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_a_guard_alone_moves_too(tmp_path):
    made = blends(range(30), (0,))
    train_powder(write_table(tmp_path / "t.csv", made.spectra, lot=made.lots), tmp_path / "guard")
    spectra, _, lots = on_other(range(10), levels=(0,))
    standards = write_table(tmp_path / "s.csv", spectra, OTHER_NM, lot=lots)
    transfer(standards, tmp_path / "guard", tmp_path / "moved")
    spectra, truth, _ = on_other(range(100, 120), levels=(0, 20))
    passed = np.array([each.verdict == "pass" for each in findings(tmp_path / "moved", spectra)])
    assert passed[truth == 0].mean() >= 0.8
    assert not passed[truth > 0].any()


def test_a_point_spectrometers_model_moves_to_a_scanner(pls, tmp_path):
    bench, faults = small_bench(seed=5), {"wavelength_shift_nm": 4, "lamp": 0.8}
    made = blends(range(8))
    trays = [PowderTray(made.truth[row], row % 5, int(made.lots[row])) for row in STANDARDS]
    scans = [
        write_scan(tmp_path / f"{number}.raw", bench, tray, **faults).name
        for number, tray in enumerate([WhiteTile(), Dark(), *trays])
    ]
    table = write_table(
        tmp_path / "scans.csv",
        capture=scans[2:],
        white=scans[:1] * 10,
        dark=scans[1:2] * 10,
        group_id=made.lots[STANDARDS],
        ludisia_pct=made.truth[STANDARDS],
    )
    transfer(table, pls, tmp_path / "model", tile_reflectance=TILE_REFLECTANCE)
    assay, reference = assay_of(tmp_path / "model"), scan_reference(bench, **faults)
    truth = np.array([0, 0, 8, 30] * 3)
    new = [PowderTray(pct, 0, 100 + lot) for lot, pct in enumerate(truth.tolist())]
    found = [assay.judge_grid(grid_of(bench, reference, tray, **faults), 15) for tray in new]
    require_right(found, truth, 1.5)
    assert [each.verdict for each in found] == ["pass", "pass", "pass", "fail"] * 3


def test_corn_from_m5_to_mp5(real_data, tmp_path):
    folder = real_data / "spectra/corn"
    train_powder(folder / "m5-train.csv", tmp_path / "m5", "protein_pct", "pls")
    transfer(folder / "mp5-standards.csv", tmp_path / "m5", tmp_path / "mp5")
    test = folder / "mp5-test.csv"
    before, after = (
        [each.finding for each in judge_file(assay_of(tmp_path / name), str(test), 12)]
        for name in ("m5", "mp5")
    )
    assert all(each.verdict == "review" and "instrument" in each.detail for each in before)
    require_right(after, np.loadtxt(test, delimiter=",", skiprows=1, usecols=1), 0.16)
