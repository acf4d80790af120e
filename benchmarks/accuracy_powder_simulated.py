"""Powder figures on the simulated bench. They show that the software works, and nothing of herbs.

The chance of passing a 5% limit, for a model of the paper's design. About 4 minutes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.accuracy_powder import deployed
from drivers.sim.trays import UNKNOWN_ADULTERANTS, WET_MOISTURE_PCT, PowderTray
from edge.assays.powder.assay import PowderAssay
from edge.assays.powder.reading.measured import trimmed
from training.powder.fitting import train
from training.powder.samples import Samples
from training.powder.scores import passes
from training.powder.simulation import samples_of, scanned, scanned_lot

PAPER_LEVELS_PCT, LOTS = (0, 20, 40, 60, 80, 100), range(40)
LIMIT_PCT, SCREENING_BANDS = 5.0, 128
LEVELS_PCT = (0.0, LIMIT_PCT, 1.5 * LIMIT_PCT, 2 * LIMIT_PCT)
TRAYS, TRAYS_A_CALIBRATION = 1000, 25
FIRST_NEW_LOT = 1_000_000


def papers_design(
    bands: int, lots: range = LOTS, levels_pct: Sequence[float] = PAPER_LEVELS_PCT
) -> Samples:
    scans = (scan for lot in lots for scan in scanned_lot(lot, levels_pct, bands))
    return samples_of(scans, trimmed(np.linspace(900, 1700, bands).round(2)))


def cases() -> Iterator[tuple[str, list[PowderTray]]]:
    """A case's trays take its kinds in turn."""
    for level in LEVELS_PCT:
        yield f"{level:g}% of the known adulterant", [PowderTray(level)]
    for share in (0.01, 0.02):
        yield f"a pocket of 50% over {share:.0%} of the powder", [PowderTray(pocket_share=share)]
    for level in LEVELS_PCT[1:]:
        kinds = [PowderTray(level, adulterant=name) for name in UNKNOWN_ADULTERANTS]
        yield f"{level:g}% of an unknown adulterant", kinds
    for level in LEVELS_PCT:
        yield f"{level:g}%, wet", [PowderTray(level, moisture=WET_MOISTURE_PCT)]


def verdicts_of(assay: PowderAssay, kinds: list[PowderTray], lots: range) -> np.ndarray:
    """Each tray is of a lot of its own, so the trays are independent."""
    trays = [replace(kinds[i % len(kinds)], lot=lot, seed=lot) for i, lot in enumerate(lots)]
    return np.array(
        [
            assay.judge_grid(grid, LIMIT_PCT).verdict.value
            for first in range(0, len(trays), TRAYS_A_CALIBRATION)
            for _, grid in scanned(trays[first : first + TRAYS_A_CALIBRATION], SCREENING_BANDS)
        ]
    )


def screening() -> None:
    with deployed(train(papers_design(SCREENING_BANDS), "auto", {})) as assay:
        print(f"Simulated: the default model, trained on that design, at a limit of {LIMIT_PCT:g}%")
        for number, (title, kinds) in enumerate(cases()):
            first = FIRST_NEW_LOT + number * TRAYS
            verdicts = verdicts_of(assay, kinds, range(first, first + TRAYS))
            held = ", ".join(f"{np.sum(verdicts == v)} {v}" for v in ("review", "fail", "invalid"))
            print(f"  {title}: passed {passes(verdicts)}; {held}")
            for turn, kind in enumerate(kinds if len(kinds) > 1 else []):
                print(f"    {kind.adulterant}: {passes(verdicts[turn :: len(kinds)])}")


if __name__ == "__main__":
    screening()
