"""The powder paper's networks beside its published figures: `python -m benchmarks.paper_powder`.

Needs HERBSCREEN_DATA. About 2 minutes with spectra in 64 bins, as `--arch cnn-compact` has them.
`--bins 1024` gives the paper's full width, `--arch cnn`, at about 3 minutes a seed.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import typer
from sklearn.linear_model import RidgeCV

from benchmarks.accuracy_powder import read
from benchmarks.accuracy_powder_simulated import papers_design
from training.powder.architectures import ARCHITECTURES
from training.powder.cnn import Network
from training.powder.graph import Fitted
from training.powder.samples import Samples
from training.powder.scores import accuracy

PAPER = {  # R2, and MSE on a scale of 0 to 1
    "cnn": (0.964, 0.005),
    "cnn-raw": (0.830, 0.018),
    "cnn-d1": (0.882, 0.014),
    "cnn-d2": (0.832, 0.021),
    "rf": (0.885, 0.015),
    "svr": (0.843, 0.021),
    "pls": (0.873, 0.017),
}
BRANCHES = ("cnn-raw", "cnn-d1", "cnn-d2")
NETWORKS = ("cnn", *BRANCHES)
BANDS, TRAINING_LOTS, TEST_LOTS = 512, range(32), range(32, 40)
BETWEEN_PCT = (10, 30, 50, 70, 90)

Sets = tuple[str, Samples, dict[str, Samples]]  # a title, training, and tests with the main first


def sets() -> Iterator[Sets]:
    tests = {
        "8 new lots": papers_design(BANDS, TEST_LOTS),
        "between the levels": papers_design(BANDS, TEST_LOTS, BETWEEN_PCT),
    }
    yield "Simulated, 6 levels x 32 lots", papers_design(BANDS, TRAINING_LOTS), tests
    training, test, external = (
        read(f"coffee-barley/{name}", "barley_pct") for name in ("train", "test", "external")
    )
    both = replace(
        test,
        spectra=np.vstack([test.spectra, external.spectra]),
        truth=np.r_[test.truth, external.truth],
    )
    yield "Coffee with barley", training, {"all 41": both, "test": test, "external": external}


def fits(name: str, training: Samples, bins: int, seeds: int) -> Iterator[Fitted]:
    chosen = ARCHITECTURES[name]
    if chosen.module != "cnn":
        yield chosen.fit(training)
        return
    for seed in range(seeds):
        settings = {**chosen.settings, "most_bands": bins, "seed": seed}
        yield replace(chosen, settings=settings).fit(training)


def show(name: str, fitted: Iterator[Fitted], tests: dict[str, Samples]) -> np.ndarray:
    """Gives the main test's RMSEP for each seed."""
    runs = [[accuracy(t.truth, each.predict(t.spectra)) for t in tests.values()] for each in fitted]
    r2, mse, rmsep = (
        np.array([[figures[key] for figures in run] for run in runs])
        for key in ("r2", "mse", "rmsep")
    )
    paper = "; the paper's R2 {:.3f}, MSE {}".format(*PAPER[name]) if name in PAPER else ""
    means = ", ".join(
        f"{title} {mean:.2f}" for title, mean in zip(tests, rmsep.mean(0), strict=True)
    )
    print(f"  {name:<8} R2 {r2[:, 0].mean():.4f}, MSE {mse[:, 0].mean() / 1e4:.6f}{paper}")
    print(f"{'':<11}RMSEP: {means}; by seed {rmsep[:, 0].round(2)}", flush=True)
    return rmsep[:, 0]


def by_ridge(name: str, training: Samples, test: Samples, bins: int) -> float:
    """A linear model of a network's inputs, which shows what they hold without any schedule."""
    network = Network(training, ARCHITECTURES[name].settings["derivatives"], bins)
    filters = np.hstack([np.asarray(branch.filter) for branch in network.branches]).astype(float)
    ridge = RidgeCV(np.logspace(-4, 4, 17)).fit(training.spectra @ filters, training.truth)
    return accuracy(test.truth, ridge.predict(test.spectra @ filters))["rmsep"]


def main(bins: int = 64, seeds: int = 5, baselines: bool = True) -> None:
    names = [*PAPER, "auto"] if baselines else NETWORKS
    for title, training, tests in sets():
        print(f"{title}; networks on at most {bins} bins")
        errors = {name: show(name, fits(name, training, bins, seeds), tests) for name in names}
        best = min(BRANCHES, key=lambda name: errors[name].mean())
        gap = errors["cnn"].mean() - errors[best].mean()
        print(f"  RMSEP of three branches less that of the best one, {best}: {gap:+.2f}")
        test = next(iter(tests.values()))
        linear = (f"{each} {by_ridge(each, training, test, bins):.2f}" for each in NETWORKS)
        print(f"  RMSEP of ridge regression on the inputs of {', '.join(linear)}")


if __name__ == "__main__":
    typer.run(main)
