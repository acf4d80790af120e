"""`edge-cli enroll` of 10 photos, beside another version of herbscreen. About two minutes.

python -m benchmarks.speed_enrol MODEL OTHER_CHECKOUT OTHER_MODEL

Each model is a default one that its own version trained on herbs/train in HERBSCREEN_DATA.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.timing import METER
from drivers.files.photos import find_photos

PHOTOS, ROUNDS = 10, 3


def enrol(checkout: Path, model: Path, photos: list[Path]) -> tuple[float, float, float]:
    """Seconds, CPU seconds, and the MB that the new model shares with no other."""
    with TemporaryDirectory(dir=model.parent) as scratch:
        out = Path(scratch, "grown")
        arguments = ["enroll", "new-herb", *photos, "--model", model, "--out", out]
        command = [sys.executable, "-c", METER, sys.executable, "-m", "edge.cli", *arguments]
        used = subprocess.check_output(
            [*map(str, command)], cwd=checkout, env={**os.environ, "PYTHONPATH": str(checkout)}
        )
        files = [path.stat() for path in out.rglob("*") if path.is_file()]
    seconds, cpu, _ = map(float, used.split())
    return seconds, cpu, sum(file.st_size for file in files if file.st_nlink == 1) / 1e6


def main(model: Path, other_checkout: Path, other_model: Path) -> None:
    photos = find_photos(Path(os.environ["HERBSCREEN_DATA"], "herbs", "unknown").resolve())[:PHOTOS]
    versions = (Path(__file__).parents[1], model), (other_checkout, other_model)
    rounds = [[enrol(*version, photos) for version in versions] for _ in range(ROUNDS)]
    ours, other = np.median(rounds, axis=0)
    print(f"{'':<16}{'s':>8}{'CPU s':>8}{'MB':>8}")
    for name, row in {"This version": ours, "The other": other, "Times": other / ours}.items():
        print(f"{name:<16}" + "".join(f"{value:8.1f}" for value in row))


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
