"""How fast powder models answer and train, and the memory that `quantify` takes.

`--large` adds a 3.3 GB cube and training on 10,000 spectra, which take minutes.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from scipy.signal import savgol_filter

from benchmarks.timing import race, time_command
from drivers.files.envi_writer import CubeWriter
from drivers.sim.trays import Dark, PowderTray, WhiteTile
from edge.inference.onnx_runtime import OnnxRunner
from export.int8_cpu import int8_for_cpu
from tests.support.bench import raw_scan, small_bench
from tests.support.powder import DEMO, blends, write_table
from training.onnx_graph import to_onnx
from training.powder import cnn
from training.powder.samples import Samples

NM = np.linspace(900, 1700, 512)
LEVELS_PCT = (0, 4, 10, 20, 40)


def network() -> None:
    """Time does not depend on the weights, so they are left untrained."""
    made = blends(range(4), LEVELS_PCT, NM)
    net = cnn.Network(Samples(NM, made.spectra, made.truth, made.lots), (0, 1, 2), cnn.MOST_BANDS)
    spectrum, graph = made.spectra[:1], to_onnx(net, made.spectra[:2], dynamic_batch=True)
    int8, fp32 = OnnxRunner(int8_for_cpu(graph, made.spectra)), OnnxRunner(graph)

    @torch.inference_mode()
    def by_scipy_and_torch() -> torch.Tensor:
        views = [spectrum, *(savgol_filter(spectrum, 15, 2, order) for order in (1, 2))]
        pairs = zip(net.branches, views, strict=True)
        features = [branch.layers(torch.from_numpy(view)[None]) for branch, view in pairs]
        return net.last(net.hidden(torch.cat(features, dim=1)))

    contenders = {
        "ours, INT8": lambda: int8.run(spectrum),
        "ours, FP32, where the gate refuses INT8": lambda: fp32.run(spectrum),
        "SciPy filters and PyTorch": by_scipy_and_torch,
    }
    race("The three-branch CNN on one spectrum of 512 bands", contenders, rounds=101)


def table_of(folder: Path, rows: int) -> Path:
    made = blends(range(rows // len(LEVELS_PCT)), LEVELS_PCT, NM)
    spectra = made.spectra.round(5)
    return write_table(folder / f"{rows}.csv", spectra, NM, group_id=made.lots, pct=made.truth)


def tables(folder: Path, large: bool) -> None:
    print("\nTables of 512 bands, default settings, from a cold start")
    paths = {rows: table_of(folder, rows) for rows in (100, 200, 1000, 10_000)}
    for rows in (100, 200, 10_000) if large else (100,):
        options = ("--target", "pct", "--out", folder / f"model-{rows}")
        time_command(f"train powder, {rows:,} spectra", "train", "powder", paths[rows], *options)
    for rows in (100, 1000, 10_000):
        options = ("--model", folder / "model-100", "--limit", 10, "--json")
        time_command(f"quantify, {rows:,} spectra", "quantify", paths[rows], *options)


def cubes(folder: Path, large: bool) -> None:
    print("\nCubes of 640 samples and 512 bands, from a cold start")
    bench = small_bench(samples=640, bands=512)

    def write(name: str, lines: np.ndarray, repeats: int) -> Path:
        with CubeWriter(folder / name, bench.scanner().settings()) as writer:
            for line in lines:
                writer.write(np.repeat(line[None], repeats, axis=0))
        return folder / name

    white = write("white.raw", raw_scan(bench, WhiteTile(), 20), 1)
    dark = write("dark.raw", raw_scan(bench, Dark(), 20), 1)
    tray = raw_scan(bench, PowderTray(), 50)
    for repeats in (1, 10, 100) if large else (1, 10):
        cube = write("tray.raw", tray, repeats)
        title = f"quantify, {repeats * len(tray):,} lines ({cube.stat().st_size / 1e6:,.0f} MB)"
        time_command(title, "quantify", cube, "--white", white, "--dark", dark, "--model", DEMO)


def main() -> None:
    network()
    with TemporaryDirectory() as folder:
        for part in (tables, cubes):
            part(Path(folder), large="--large" in sys.argv)


if __name__ == "__main__":
    main()
