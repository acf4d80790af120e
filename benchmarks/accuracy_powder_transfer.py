"""`transfer` on corn, from the instrument m5 to mp5. Needs HERBSCREEN_DATA. About 3 minutes.

Thirty samples were measured on both. Each draw takes ten as standards and judges the other twenty,
with a model of all other m5 spectra. With chemotools installed, its methods run beside ours.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from sys import stderr
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.accuracy_powder import judged, show, spectra_file
from drivers.files.tables import read_table
from edge.assays.powder.assay import PowderAssay
from edge.cli.models.transfer import transfer
from edge.inference.model import load_model
from tests.support.powder import assay_of, write_table
from training.powder.architectures import ARCHITECTURES
from training.powder.cli import train_powder
from training.powder.samples import Samples
from training.powder.scores import ScoredRows, accuracy

DRAWS, STANDARDS = 20, 10


def joined(*names: str) -> Samples:
    """Its groups are the samples' names."""
    tables = [read_table(spectra_file(f"corn/{name}")) for name in names]
    return Samples(
        tables[0].wavelength_nm,
        np.vstack([table.spectra for table in tables]).astype(np.float32),
        np.concatenate([table.numbers("protein_pct") for table in tables]),
        np.concatenate([table.text("group_id") for table in tables]),
    )


def written(path: Path, each: Samples) -> Path:
    return write_table(path, each.spectra, each.wavelength_nm, group_id=each.groups, pct=each.truth)


def by_chemotools(old: np.ndarray, new: np.ndarray, test: np.ndarray) -> Iterator[tuple]:
    if not find_spec("chemotools"):
        return
    from chemotools import adaptation

    methods = {
        "DS": adaptation.DirectStandardization(),
        "PDS": adaptation.PiecewiseDirectStandardization(),
        **{f"SST {n}": adaptation.SpectralSpaceTransform(n) for n in (1, 2, 3, 4, 6)},
    }
    old, new, test = (each.astype(float) for each in (old, new, test))
    for name, method in methods.items():
        yield name, method.fit(new, X_source=old).transform(test)


def draw(m5: Samples, standards: Samples, test: Samples, folder: Path) -> tuple[ScoredRows, dict]:
    training = m5.select(~np.isin(m5.groups, test.groups))
    with redirect_stdout(stderr):
        train_powder(written(folder / "training.csv", training), folder / "m5", "pct")
        transfer(written(folder / "standards.csv", standards), folder / "m5", folder / "mp5")
    with closing(load_model(folder / "mp5")) as model:
        scored = ScoredRows.of(judged(PowderAssay(model), test), test.truth)
    models = {"auto": assay_of(folder / "m5").estimate}
    models["PLS"] = ARCHITECTURES["pls"].fit(training).predict
    old = m5.spectra[[m5.groups.tolist().index(name) for name in standards.groups]]
    estimates = {"transfer": scored.estimates, "auto, unmoved": models["auto"](test.spectra)}
    for method, spectra in by_chemotools(old, standards.spectra, test.spectra):
        estimates |= {f"{name}, chemotools {method}": run(spectra) for name, run in models.items()}
    return scored, {name: accuracy(test.truth, each)["rmsep"] for name, each in estimates.items()}


def main() -> None:
    m5, mp5 = joined("m5-train", "m5-test"), joined("mp5-standards", "mp5-test")
    errors, draws = defaultdict(list), []
    for seed in range(DRAWS + 1):
        order = np.random.default_rng(seed).permutation(len(mp5)) if seed else np.arange(len(mp5))
        with TemporaryDirectory() as folder:
            standards, test = mp5.select(order[:STANDARDS]), mp5.select(order[STANDARDS:])
            scored, found = draw(m5, standards, test, Path(folder))
        draws.append(scored)
        for name, error in found.items():
            errors[name].append(error)
    show("The files' own split", draws[0])
    fields = zip(*(vars(each).values() for each in draws[1:]), strict=True)
    show(f"{DRAWS} draws", ScoredRows(*map(np.concatenate, fields)))
    print(f"  fewest intervals that held: {min(each.coverage.count for each in draws[1:])}")
    print(f"  most outside the guard: {max(each.outside_guard.count for each in draws[1:])}")
    for name, each in sorted(errors.items(), key=lambda pair: np.mean(pair[1][1:])):
        ahead = np.sum(np.less(errors["transfer"], each)[1:])
        print(
            f"  {name:<24} own split {each[0]:.3f}; mean {np.mean(each[1:]):.3f}; "
            f"transfer is ahead in {ahead}"
        )


if __name__ == "__main__":
    main()
