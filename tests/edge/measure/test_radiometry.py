from dataclasses import replace

import numpy as np
import pytest

from drivers.sim.leaves import leaf_reflectance
from drivers.sim.trays import Dark, EmptyTray, LeafTray, WhiteTile
from edge.measure.radiometry import make_radiometer_reference
from tests.support.bench import radiometer_reference, readings_of, small_bench
from tests.support.gates import refused, stored_and_loaded

LEAF = LeafTray("tulsi")


def down_only(bench, tray, **faults):
    return [replace(reading, up=None) for reading in readings_of(bench, tray, **faults)]


@pytest.mark.parametrize("light", [{}, {"lamp": 0.7}, {"room_light": 0.2}, {"flicker": 0.1}])
def test_the_up_sensor_makes_reflectance_independent_of_the_light(light):
    bench = small_bench()
    reference = stored_and_loaded(radiometer_reference(bench))
    found = reference.reflectance(readings_of(bench, LEAF, **light)[0])
    np.testing.assert_allclose(found, leaf_reflectance(LEAF), rtol=0.04)


def test_too_little_light_is_refused():
    bench = small_bench()
    reference = radiometer_reference(bench)
    with refused("too_little_light"):
        reference.reflectance(readings_of(bench, LEAF, lamp=0.2)[0])


def test_an_instrument_without_an_up_sensor():
    bench = small_bench()
    reference = make_radiometer_reference(
        down_only(bench, Dark()), down_only(bench, WhiteTile()), 0.99
    )
    found = reference.reflectance(down_only(bench, LEAF)[0])
    np.testing.assert_allclose(found, leaf_reflectance(LEAF), rtol=0.04)
    with refused("too_little_light"):
        reference.reflectance(down_only(bench, LEAF, lamp=0.0)[0])
    with refused("settings_changed", "up sensor"):
        reference.reflectance(readings_of(bench, LEAF)[0])
    with refused("reference_noisy"):
        make_radiometer_reference(
            down_only(bench, Dark()), down_only(bench, WhiteTile(), flicker=0.1), 0.99
        )


@pytest.mark.parametrize(
    ("code", "how"),
    [
        ("reference_swapped", {"dark": WhiteTile(), "white": Dark()}),
        ("reference_dim", {"lamp": 0.0}),
        ("reference_dim", {"dark": WhiteTile()}),
    ],
)
def test_an_unfit_reference_is_refused_with_its_cause(code, how):
    with refused(code):
        radiometer_reference(small_bench(), **how)


@pytest.mark.parametrize(
    ("code", "how"),
    [
        ("off_baseline", {"dirty_tile": 0.3}),
        ("off_baseline", {"white": LEAF}),
        ("off_baseline", {"white": EmptyTray()}),
        ("dark_lit", {"light_leak": 0.05}),
    ],
)
def test_a_white_unlike_the_baseline_is_refused(code, how):
    bench = small_bench()
    baseline = radiometer_reference(bench)
    radiometer_reference(bench).compare(baseline)
    with refused(code):
        radiometer_reference(bench, **how).compare(baseline)
