"""Goods that a naive station would pass. The numbers are the rows of docs/wrong-pass.md."""

import pytest

from drivers.sim import trays
from drivers.sim.trays import LeafTray
from tests.support.scenarios import (
    BAEL,
    GENUINE,
    GOJI,
    LOT,
    PORIA,
    assert_change_holds,
    assert_held,
    assert_passes,
    screen,
)


@pytest.mark.parametrize(("tray", "herb"), [(GOJI, "red-dates"), (PORIA, "coix-seed")])
def test_01_an_unknown_herb_under_the_name_of_its_nearest(station, tray, herb):
    assert assert_change_holds(station, tray, "unknown_material", herb=herb).herb is None


def test_01_an_unknown_leaf(station):
    assert_change_holds(station, BAEL, "unknown_material", species="mango")


@pytest.mark.parametrize(
    ("declared", "code"),
    [("poria", "other_herb"), (None, "not_declared"), ("saffron", "no_method")],
)
def test_02_a_confident_answer_that_is_not_the_declared_one(station, declared, code):
    assert assert_held(screen(station, GOJI, declared), code).herb == "goji"
    assert_passes(station, GOJI)


@pytest.mark.parametrize("pair", [trays.INFRARED_PAIR, trays.INFRARED_PAIR[::-1]])
def test_03_a_substitute_that_looks_right(station, pair):
    assert_change_holds(station, LeafTray(pair[0], lot=LOT), "other_herb", species=pair[1])


@pytest.mark.parametrize(("tray", "foreign"), [(GOJI, "poria"), (PORIA, "hyacinth-bean")])
def test_05_a_tenth_of_another_herb(station, tray, foreign):
    assert_change_holds(station, tray, "mixed_material", foreign=foreign, foreign_share=0.1)


@pytest.mark.parametrize("adulterant", trays.UNKNOWN_ADULTERANTS)
def test_06_an_adulterant_that_the_model_never_saw(station, adulterant):
    changes = {"adulterant": adulterant, "adulterant_pct": 10}
    assert assert_change_holds(station, GENUINE, "outside_guard", **changes).adulterant_pct is None


def test_07_a_pocket_that_vanishes_in_the_mean(station):
    result = assert_change_holds(station, GENUINE, "pocket", pocket_share=0.02, pocket_pct=50)
    assert result.adulterant_pct_high < result.limit_pct


@pytest.mark.parametrize("change", [{"moisture": trays.WET_MOISTURE_PCT}, {"coarseness": 3}])
def test_09_wet_or_coarse_powder(station, change):
    assert_change_holds(station, GENUINE, "outside_guard", **change)
