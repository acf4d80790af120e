"""Slips in building a model. The numbers are the rows of docs/wrong-pass.md."""

import json
import os
from datetime import datetime

import numpy as np
import pytest
from PIL import ExifTags, Image

from drivers.errors import ConfigError
from drivers.files.tables import read_table
from drivers.sim.trays import POWDER
from edge.assays.days import photo_days_advice
from edge.assays.powder.reading.labels import Share, Target
from edge.assays.powder.reading.when import timing_advice
from tests.support.powder import DEMO, blends, write_table
from tests.support.station import POWDER_ONLY, opened_station, station_file

EVEN = [0, 50, 100]
LEVELS = np.repeat([0.0, 5, 10, 20], 2)


@pytest.fixture
def table_of(tmp_path):
    def make(**columns):
        rows = len(next(iter(columns.values())))
        return read_table(write_table(tmp_path / "t.csv", lab=rows * "b", **columns))

    return make


@pytest.fixture(scope="module")
def backwards(tmp_path_factory):
    """A model of a column that nothing in its table gives away."""
    pytest.importorskip("torch")
    from training.powder.cli import train_powder

    made, folder = blends(range(4), (0, 25, 50, 75, 100)), tmp_path_factory.mktemp("backwards")
    columns = {"group_id": made.lots, "Anoectochilus (%)": 100 - made.truth}
    data = write_table(folder / "t.csv", made.spectra, **columns)
    train_powder(data, folder / "model", "Anoectochilus (%)", "pls")
    return folder / "model"


@pytest.mark.parametrize(
    ("columns", "sign"),
    [
        ({"purity": EVEN}, "its name"),
        ({"unadulterated_pct": EVEN}, "its name"),
        ({"真品含量": EVEN}, "its name"),
        ({"coffee": [80, 90, 100]}, "near 100%"),
        ({"coffee": [0, 60, 80, 90, 95, 100]}, "near 100%"),
        ({"level": EVEN, "sample": ["A", "B", "Genuine 1"]}, "highest rows “Genuine 1”"),
        ({"level": EVEN, "样品": ["伪品", "混合", "甲"]}, "lowest rows “伪品”"),
        ({"adulterant": EVEN, "genuine_g": EVEN, "adulterant_g": EVEN[::-1]}, "weighed"),
    ],
)
def test_24_a_column_that_runs_backwards(table_of, columns, sign):
    table, column = table_of(**columns), next(iter(columns))
    with pytest.raises(ConfigError, match=f"{sign}.*--target-is"):
        Target(column).settled(table)
    assert Target(column, Share.GENUINE).settled(table).adulterant_pct(table)[-1] == 0


@pytest.mark.parametrize(
    "columns",
    [
        {"cereal_pct": [0, 2, 5, 20, 100]},
        {"adulterant_pct": [0, 80, 90, 100]},
        {"moisture": [60, 70, 76]},
        {"level": EVEN, "sample": ["genuine", "blend", "counterfeit"]},
        {"level": EVEN, "blend": ["genuine+fake"] * 3},
        {"level": EVEN, "genuine_g": [9, "", 0], "adulterant_g": [0, "", 9]},
    ],
)
def test_24_a_column_that_runs_forwards_needs_no_option(table_of, columns):
    assert Target(next(iter(columns))).settled(table_of(**columns)).share is Share.ADULTERANT


def test_24_a_model_that_took_the_product_for_its_adulterant(backwards, tmp_path):
    products = {POWDER: {"powder": str(backwards), "limit_pct": 30}}
    path = station_file(tmp_path, products=products, **POWDER_ONLY)
    with pytest.raises(ConfigError, match="--target-is genuine"), opened_station(path):
        pass


@pytest.mark.parametrize(
    ("columns", "advice"),
    [
        ({"Scan date": [f"1/{3 + (pct > 5)}/2027 9:{pct:02.0f}" for pct in LEVELS]}, "2 days"),
        ({"日期": ["3日", "4日"] * 4}, None),
        ({"date": ["2027-01-03"] * 8}, None),
        ({"order": range(8)}, "in order"),
        ({"order": [3, 6, 0, 5, 7, 2, 1, 4]}, None),
    ],
)
def test_28_levels_that_go_with_the_day_or_the_order(tmp_path, columns, advice):
    table = read_table(write_table(tmp_path / "t.csv", blends([1], LEVELS).spectra, **columns))
    assert [advice in line for line in timing_advice(table, LEVELS)] == [True] * bool(advice)


def test_28_a_row_without_a_level_needs_no_date(tmp_path):
    path = write_table(tmp_path / "t.csv", blends([1], (0, 5, 5)).spectra, day=["Mon", "Tue", ""])
    assert timing_advice(read_table(path), np.array([0, 5, np.nan]))


def test_28_captures_that_were_collected_level_by_level(table_of, tmp_path):
    table = table_of(capture=[f"{n}.hdr" for n in range(8)], adulterant_pct=LEVELS)
    for minutes, warned in ((range(8), True), ([3, 6, 0, 5, 7, 2, 1, 4], False)):
        for n, minute in enumerate(minutes):
            (tmp_path / f"{n}.hdr").touch()
            os.utime(tmp_path / f"{n}.hdr", (datetime(2027, 1, 3, 12, minute).timestamp(),) * 2)
        assert bool(timing_advice(table, LEVELS)) == warned


def test_28_a_herb_that_was_photographed_on_a_day_of_its_own(tmp_path):
    def photograph(herb, day):
        exif = Image.Exif()
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"2020:01:0{day} 09:00:00"
        (tmp_path / herb).mkdir(exist_ok=True)
        Image.new("RGB", (8, 8)).save(tmp_path / herb / f"{day}.jpg", exif=exif)

    for herb, day in (("goji", 1), ("poria", 1), ("cinnamon", 2)):
        photograph(herb, day)
    (advice,) = photo_days_advice(tmp_path)
    assert "nothing else was: cinnamon." in advice
    photograph("cinnamon", 1)
    assert photo_days_advice(tmp_path) == []


def test_29_one_test_set_for_model_after_model(backwards, tmp_path, monkeypatch):
    from training.evaluate import evaluate
    from training.powder import evaluation

    def tried(model, name, lots):
        made = blends(lots, nm=nm)
        data = write_table(tmp_path / name, made.spectra, nm, adulterant_pct=made.truth)
        evaluate(data, model, tmp_path / "report", target="adulterant_pct")
        return json.loads((tmp_path / "report/report.json").read_text())["models_tried"]

    nm = np.arange(950.0, 1651)
    monkeypatch.setattr(evaluation, "QUICK", ["pls"])
    monkeypatch.setattr("training.report._data_url", lambda plot: "")
    assert [tried(DEMO, "a.csv", [100, 101]) for _ in range(2)] == [1, 1]
    assert tried(backwards, "renamed and grown.csv", [100, 101, 102]) == 2
    assert "has now scored 2 models" in (tmp_path / "report/report.html").read_text()
    assert tried(backwards, "a.csv", [200, 201]) == 1
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "a.csv"))
    assert tried(DEMO, "b.csv", [100]) is None
