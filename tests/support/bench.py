"""A small simulated bench, and its references."""

import numpy as np

from drivers.sim.bench import Bench
from drivers.sim.config import BenchConfig
from drivers.sim.faults import Faults
from drivers.sim.trays import TILE_REFLECTANCE, Dark, WhiteTile
from edge.measure.balance import make_camera_reference
from edge.measure.radiometry import make_radiometer_reference
from edge.measure.reduce import reduce_scan
from edge.measure.references import LineStats, make_scan_reference

SMALL = {"samples": 64, "bands": 64, "frame_width": 320, "frame_height": 240}


def small_bench(**config):
    return Bench(BenchConfig(**SMALL | config))


def _lay(bench, tray, faults):
    bench.place(tray)
    bench.faults = Faults(**faults)


def raw_scan(bench, tray, lines=64, **faults):
    _lay(bench, tray, faults)
    return np.concatenate(list(bench.scanner().scan(lines)))


def frame_of(bench, tray, **faults):
    _lay(bench, tray, faults)
    return bench.camera().capture()


def readings_of(bench, tray, count=8, **faults):
    _lay(bench, tray, faults)
    return [bench.radiometer_signal() for _ in range(count)]


def grid_of(bench, reference, tray, **faults):
    return reduce_scan([raw_scan(bench, tray, **faults)], reference, 64)


def scan_reference(bench, dark=None, white=None, **faults):
    trays = dark or Dark(), white or WhiteTile()
    stats = [LineStats.of([raw_scan(bench, tray, **faults)]) for tray in trays]
    return make_scan_reference(*stats, bench.scanner().settings(), TILE_REFLECTANCE)


def radiometer_reference(bench, dark=None, white=None, **faults):
    readings = [readings_of(bench, t, **faults) for t in (dark or Dark(), white or WhiteTile())]
    return make_radiometer_reference(*readings, TILE_REFLECTANCE)


def camera_reference(bench, white=None, **faults):
    frame = frame_of(bench, white or WhiteTile(), **faults)
    return make_camera_reference(frame, bench.config.frame_strip)
