"""From `collect` through `train` to verdicts, with no file edited in between."""

import shlex
from functools import partial

import pytest

from drivers.sim.trays import LEAVES, POWDER
from edge.inference.bundle import Bundle
from tests.support.console import SMALL_BENCH, command
from tests.support.station import POWDER_ONLY, station_file

pytestmark = pytest.mark.extra

ADULTERANT_G = (0, 0.4, 1, 2, 4, 10)  # in 20 g


def calibrated(folder, **sections):
    path = station_file(folder, **SMALL_BENCH, products={}, **sections)

    def run(*arguments):
        return command(*arguments, "--config", path)

    run("calibrate", "--yes")
    return run


def train_as_told(said, model, *options):
    program, *arguments, placeholder = shlex.split(said.err.partition("enough: ")[2])
    assert (program, placeholder) == ("edge-cli", "MODEL")
    command(*arguments, model, *options)
    assert Bundle(model).design.demo_only  # it was trained on the simulator


def verdict(run, declared, tray):
    (result,) = run("screen", "--declared", declared, "--tray", tray, "--json").json
    return result["verdict"]


def test_blends_become_a_powder_method(tmp_path):
    run, model = calibrated(tmp_path / "my station", **POWDER_ONLY), tmp_path / "model"
    screen = partial(verdict, run, POWDER)
    assert screen("genuine") == "not_screened"
    for lot in range(12):
        for grams in ADULTERANT_G:
            masses = ("--genuine-g", 20 - grams, "--adulterant-g", grams)
            said = run("collect", "powder", POWDER, "--lot", f"26/{lot}", *masses)
    train_as_told(said, model, "--arch", "pls")
    run("activate", model, "--product", POWDER, "--limit", 10)
    assert [screen("genuine") for _ in range(5)] == ["pass"] * 5
    assert [screen("substituted") for _ in range(3)] == ["fail"] * 3
    assert {screen(tray) for tray in ("borderline", "mixed", "unknown")} <= {"review", "fail"}


def test_readings_become_a_leaf_method(tmp_path):
    fitted = {"models": {}, "camera": None, "scanner": None, "stage": None}
    run, model = calibrated(tmp_path, **fitted), tmp_path / "model"
    for species in LEAVES:
        for lot in range(4):
            said = run("collect", "leaf", species, "--lot", lot, "--count", 3, "--yes")
    train_as_told(said, model)
    run("activate", model)
    assert [verdict(run, species, "genuine") for species in LEAVES].count("pass") >= 4
    assert "pass" not in [verdict(run, species, "substituted") for species in LEAVES]
