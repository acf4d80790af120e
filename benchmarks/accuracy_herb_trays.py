"""A herb model on simulated trays of lots that it never saw.

python -m benchmarks.accuracy_herb_trays [MODEL [TRAYS]]
"""

import sys
from collections.abc import Callable
from pathlib import Path

from drivers.photos import read_photo
from drivers.sim.faults import Faults
from drivers.sim.trays import HERBS, UNKNOWN_HERBS, HerbTray
from edge.assays.herb.assay import HerbAssay
from edge.inference import SHIPPED
from edge.inference.model import load_model
from edge.verdict import Verdict
from training.herb.simulation import SimulatedCameras
from training.proportions import Proportion

FIRST = 50_000  # seeds and lots far from those of training
FRAMES = ((320, 240), (640, 480), (800, 600), (960, 540), (512, 512))


def main(model: Path, trays: int) -> None:
    assay, cameras = HerbAssay(load_model(model)), SimulatedCameras(7, FRAMES)

    def passing(title: str, make: Callable[[int], HerbTray], faults: Faults | None = None) -> None:
        count = trays // 4 if faults else trays
        passes = 0
        for number in range(count):
            rgb = read_photo(cameras.jpeg(make(number), number // len(HERBS), faults))
            features = assay.features(rgb)
            named = assay.decide(rgb, features, None).figures.herb
            passes += assay.decide(rgb, features, named).verdict is Verdict.PASS
        print(f"{title:<40}{Proportion(passes, count)} pass", flush=True)

    def tray(number: int, herbs: tuple[str, ...] = HERBS, **state: object) -> HerbTray:
        lot = FIRST + number // len(HERBS)
        return HerbTray(herbs[number % len(herbs)], FIRST + number, lot, **state)

    def another(number: int) -> str:
        return HERBS[(number + 1 + number // len(HERBS) % (len(HERBS) - 1)) % len(HERBS)]

    passing("Good trays", tray)
    passing("10% patch of another herb", lambda n: tray(n, foreign=another(n), foreign_share=0.1))
    passing(
        "10% patch of an unknown herb",
        lambda n: tray(n, foreign=UNKNOWN_HERBS[n // 8 % len(UNKNOWN_HERBS)], foreign_share=0.1),
    )
    passing("Unknown herbs", lambda n: tray(n, UNKNOWN_HERBS))
    passing("Nearly empty trays", lambda n: tray(n, fill=0.15), Faults())
    for fault in ("hand", "bag", "swapped_colours"):
        passing(f"Fault: {fault}", tray, Faults(**{fault: True}))


if __name__ == "__main__":
    arguments = sys.argv[1:]
    main(Path(arguments[0]) if arguments else SHIPPED / "demo-herb", int([*arguments, 400, 400][1]))
