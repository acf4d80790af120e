"""The leaf paper's texture method beside its published figure: `python -m benchmarks.paper_leaf`.

Needs HERBSCREEN_DATA. About 2 minutes. Give a folder to keep the altered photos and the models.
"""

import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from benchmarks.accuracy_leaf import on_other_backgrounds, real
from drivers.files.tables import read_table
from edge.assays.groups import grouped_folds
from edge.assays.leaf.assay import LeafAssay, Observation
from edge.assays.leaf.examples import Measured, make_examples
from edge.assays.leaf.head import Features
from edge.assays.leaf.senses import Senses
from edge.inference.design import Arrays
from edge.inference.model import load_model
from edge.measure.leaf_texture import GREY_NAMES
from export.pipeline import export_bundle
from training.identity_sacks import Portion, sack_rates
from training.identity_scores import Scores, share
from training.leaf.classifiers import (
    KEPT_FEATURES,
    TITLES,
    RegionVote,
    new_classifier,
    ranking,
    repeats_last,
)
from training.leaf.comparison import FOLDS, cross_validate
from training.leaf.data import list_leaves, measure_leaves, species_of
from training.leaf.evaluation import portion_of
from training.leaf.fitting import LeafOptions, fit_measured
from training.proportions import Proportion

PAPER_ACCURACY = 0.9901
REGIONS_A_READING = 10  # five on each side of a leaf
SENSES = Senses(region_side=280, region_colour=True)
SEEDS = range(5)

Fit = Callable[[np.ndarray, np.ndarray, int], RegionVote]


@dataclass(frozen=True)
class GreyRecipe:
    """The product's recipe without colour, and without its other departures from the paper."""

    settled: bool
    distinct: bool

    def __call__(self, features: np.ndarray, labels: np.ndarray, seed: int) -> RegionVote:
        regions = np.concatenate(features)[:, : len(GREY_NAMES)]
        truth = np.repeat(labels, features.shape[1])
        ranked = ranking(regions, truth)
        kept = (repeats_last(regions, ranked) if self.distinct else ranked)[:KEPT_FEATURES]
        scaler = StandardScaler() if self.settled else MinMaxScaler((-1, 1))
        classifier = new_classifier("mlp", seed) if self.settled else at_a_fixed_rate(seed)
        classifier.fit(scaler.fit_transform(regions[:, kept]), truth)
        return RegionVote(kept, scaler, classifier)


def at_a_fixed_rate(seed: int) -> MLPClassifier:
    return MLPClassifier(
        (18,),
        activation="logistic",
        solver="sgd",
        learning_rate_init=0.4,
        momentum=0.5,
        nesterovs_momentum=False,
        batch_size=32,
        max_iter=500,
        n_iter_no_change=18,
        random_state=seed,
    )


def by_product(
    features: np.ndarray, labels: np.ndarray, seed: int, name: Any = "mlp"
) -> RegionVote:
    return RegionVote.fit(features, labels, name, seed)


STEPS: dict[str, Fit] = {
    "the paper's recipe, in grey": GreyRecipe(settled=False, distinct=False),
    "+ an MLP that settles": GreyRecipe(settled=True, distinct=False),
    "+ no repeats among the 14": GreyRecipe(settled=True, distinct=True),
    "+ colour: --arch texture": by_product,
}


def named_rightly(vote: RegionVote, leaves: Arrays) -> Proportion:
    votes = vote.votes(leaves["seen"], len(vote.classifier.classes_))
    return share(votes.argmax(1) == leaves["labels"])


def steps(train: Arrays, test: Arrays, untouched: Arrays) -> None:
    print(f"Leaves named rightly. The paper has {PAPER_ACCURACY:.2%} of its own leaves' regions.")
    classes = train["labels"].max() + 1
    for title, fit in STEPS.items():

        def learner(fitted: Arrays, held: Arrays, fit: Fit = fit) -> np.ndarray:
            return fit(fitted["seen"], fitted["labels"], 0).votes(held["seen"], classes)

        votes = [fit(train["seen"], train["labels"], seed) for seed in SEEDS]
        print(
            f"  {title}\n    train, {FOLDS} folds by leaf: {cross_validate(train, learner).right}"
        )
        for name, leaves in (("replaced", test), ("left in", untouched)):
            counts = [int(named_rightly(vote, leaves).count) for vote in votes]
            mean = np.mean(counts) / len(leaves["labels"])
            print(f"    test, background {name}: {mean:.1%}; by seed {counts}", flush=True)
    for name, title in TITLES.items():
        vote = by_product(train["seen"], train["labels"], 0, name)
        print(f"  {title}, on test with the background replaced: {named_rightly(vote, test)}")


def leak(title: str, features: np.ndarray, labels: np.ndarray, names: Sequence[str]) -> None:
    """Regions named rightly, when folds keep a leaf together and when they deal out its regions."""
    leaves, regions, width = features.shape
    rows, truth = features.reshape(-1, 1, width), np.repeat(labels, regions)
    units = {"leaf": np.repeat(np.arange(leaves), regions), "region": np.arange(len(rows))}
    for name in names:
        scores = []
        for unit, groups in units.items():
            folds, right = grouped_folds(groups, FOLDS, truth), 0
            for held in (folds == fold for fold in range(FOLDS)):
                vote = by_product(rows[~held], truth[~held], 0, name)
                right += named_rightly(vote, {"seen": rows[held], "labels": truth[held]}).count
            scores.append(f"by {unit} {right / len(rows):.1%}")
        print(f"  {title}, {name}: {', '.join(scores)}", flush=True)


def leaks(train: Arrays) -> None:
    print(f"Regions named rightly in {FOLDS} folds")
    leak("photos of train", train["seen"], train["labels"], ["mlp", "bagging"])
    table = read_table(real("radiometer/crop-leaves.csv"))
    labels = np.unique(table.text("species"), return_inverse=True)[1]
    shared = np.repeat(table.spectra[:, None], REGIONS_A_READING, axis=1)
    leak("five real bands of crops, shared by a leaf's regions", shared, labels, ["mlp", "bagging"])


def judged(out: Path, train: list[Measured], test: list[Measured]) -> list[Portion]:
    """As `train leaf` and `evaluate` do, but on leaves that are measured already."""
    if not out.exists():
        with redirect_stdout(sys.stderr):
            export_bundle(fit_measured(train, SENSES, LeafOptions("texture")), out)
    with closing(load_model(out)) as model:
        assay, portions = LeafAssay(model), []
        for leaf in test:
            seen = np.asarray(leaf.seen)
            features = Features.of(model.design, model.run(seen[None]), leaf.bands[None])
            observation = Observation(seen, leaf.bands, leaf.flaw, None, features)
            portions.append(portion_of(assay, leaf.specimen, observation))
    return portions


def verdicts(folder: Path, train: list[Measured], test: list[Measured]) -> None:
    print("The bundle's verdicts on test, with the background replaced")
    ids, portions = species_of(train), judged(folder / "texture", train, test)
    rates = {**Scores(ids, [each.scored for each in portions]).rates(), **sack_rates(portions)}
    for name, rate in rates.items():
        if rate.total:
            print(f"  {name}: {rate}")
    strangers = []
    for species in ids:
        rest = [leaf for leaf in train if leaf.specimen.species != species]
        own = [leaf for leaf in test if leaf.specimen.species == species]
        strangers += judged(folder / f"texture-without-{species}", rest, own)
    at_once = share(each.scored.passes_wrongly for each in strangers)
    print(f"  each species as a stranger to the other five, passed at one look: {at_once}")
    print(f"  and within three: {sack_rates(strangers)['unknown_sacks_passed']}")


def main(folder: Path) -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    sources = real("leaves/train"), on_other_backgrounds(folder), real("leaves/test")
    measured = [measure_leaves(SENSES, list_leaves(source, None)) for source in sources]
    train, test, untouched = (make_examples(each, species_of(measured[0])) for each in measured)
    steps(train, test, untouched)
    leaks(train)
    verdicts(folder, *measured[:2])


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
