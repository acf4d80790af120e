"""Scan reduction against NumPy and Spectral Python, and its memory on a large cube."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from spectral.io import envi

from benchmarks.timing import race
from drivers.envi import CubeWriter
from drivers.envi_header import format_header
from drivers.instruments import ScanSettings
from drivers.sim.bench import Bench
from drivers.sim.config import BenchConfig
from drivers.sim.trays import POWDER, TILE_REFLECTANCE, Dark, PowderTray, Tray, WhiteTile
from edge.inference.bundle import SHIPPED
from edge.measure.cubes import reduce_cube
from edge.measure.reduce import reduce_scan
from edge.measure.references import LineStats, make_scan_reference
from edge.measure.strip import check_strip
from edge.measure.travel import check_travel

LINES = 500
REFERENCE_LINES = 16
AXES = {"bil": (0, 1, 2), "bip": (0, 2, 1), "bsq": (1, 0, 2)}
# Linux carries a parent's peak memory over to its child, so a small process does the measuring.
PEAK_MEMORY = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024, time.perf_counter() - start)
"""


def scan(bench: Bench, tray: Tray, lines: int) -> np.ndarray:
    bench.place(tray)
    return np.concatenate(list(bench.scanner().scan(lines)))


def in_memory(bench: Bench, cube: np.ndarray, white: np.ndarray, dark: np.ndarray) -> None:
    stats = LineStats.of([dark]), LineStats.of([white])
    reference = make_scan_reference(*stats, bench.scanner().settings(), TILE_REFLECTANCE)
    floor, span = reference.dark, np.where(reference.bad, np.inf, reference.signal)

    def ours() -> None:
        grid = reduce_scan([cube], reference, len(cube))
        check_travel(check_strip(grid, bench.config.scan_strip, TILE_REFLECTANCE))

    race(
        f"{' x '.join(map(str, cube.shape))} scan in memory (targets: 6x, and 0.33x)",
        {
            "patch grid and gates": ours,
            "whole-cube float32 NumPy, mean only": lambda: (
                (cube.astype(np.float32) - floor) / span
            ).mean(axis=(0, 2)),
            "reading the cube once (max)": cube.max,
        },
        rounds=5,
    )


def save(path: Path, cube: np.ndarray, settings: ScanSettings, interleave: str = "bil") -> Path:
    np.ascontiguousarray(cube.transpose(AXES[interleave])).tofile(path.with_suffix(".raw"))
    header = format_header(len(cube), settings, cube.dtype)
    path.write_text(header.replace("interleave = bil", f"interleave = {interleave}"))
    return path


def from_file(path: Path, white: Path, dark: Path, title: str) -> None:
    def spectral_python() -> np.ndarray:
        cube, bright, floor = (np.asarray(envi.open(each).load()) for each in (path, white, dark))
        floor = floor.mean(axis=0)
        return ((cube - floor) / np.maximum(bright.mean(axis=0) - floor, 1)).mean(axis=(0, 1))

    race(
        f"{title} (target: 20x)",
        {
            "references, patch grid and gates": lambda: reduce_cube(path, white, dark),
            "Spectral Python: load, correct, mean": spectral_python,
        },
        rounds=3,
    )


def memory(path: Path, cube: np.ndarray, settings: ScanSettings, white: Path, dark: Path) -> None:
    print(f"\n`edge-cli quantify` on {POWDER} (target: within 1.2x, and under 500 MB)")
    model = SHIPPED / "demo-powder"
    command = [sys.executable, "-m", "edge.cli", "quantify", path, "--model", model]
    command += ["--white", white, "--dark", dark, "--json"]
    for repeats in (1, 10):
        with CubeWriter(path, settings) as writer:
            for line in cube:
                writer.write(np.broadcast_to(line, (repeats, *line.shape)))
        printed = subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, *command], text=True)
        peak_mb, seconds = map(float, printed.split())
        print(
            f"  {cube.nbytes * repeats / 1e6:>6.0f} MB cube{peak_mb:>8.0f} MB peak{seconds:>7.2f} s"
        )


def main() -> None:
    bench = Bench(BenchConfig(white_strip=True))
    settings = bench.scanner().settings()
    white, dark = (scan(bench, tray, REFERENCE_LINES) for tray in (WhiteTile(), Dark()))
    cube = scan(bench, PowderTray(), LINES)
    in_memory(bench, cube, white, dark)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        path = folder / "scan.hdr"
        references = save(folder / "w.hdr", white, settings), save(folder / "d.hdr", dark, settings)
        for interleave in AXES:
            save(path, cube, settings, interleave)
            from_file(path, *references, f"The same from a {interleave.upper()} file")
        memory(path, cube, settings, *references)


if __name__ == "__main__":
    main()
