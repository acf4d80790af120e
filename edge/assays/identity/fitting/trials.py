"""Fits the scores, and tries every example while it is left out."""

from dataclasses import dataclass, replace

import numpy as np

from edge.assays.identity.fitting.others import Others
from edge.assays.identity.fitting.ridge_fit import Kernel, RidgeFit
from edge.assays.identity.fitting.shelves import shelves
from edge.assays.identity.ridge import KernelRidge
from edge.assays.identity.roster import NEGATIVE, Roster
from edge.assays.identity.rule import Matches

FEWEST_FOR_GAIN = 3
MAX_GAIN = 3.0


@dataclass(frozen=True)
class Trials:
    """Of the examples that the network never saw, and of the others."""

    roster: Roster
    as_genuine: Matches  # without its own group
    as_stranger: Matches  # without its whole class; a negative, without its group or all negatives
    others: Others
    others_by_herb: Matches
    others_by_collection: Matches

    @property
    def labels(self) -> np.ndarray:
        return self.roster.labels

    @property
    def genuine(self) -> Matches:
        return self.as_genuine[self.labels != NEGATIVE]

    @property
    def genuine_labels(self) -> np.ndarray:
        return self.labels[self.labels != NEGATIVE]

    @property
    def strangers(self) -> Matches:
        return self.as_stranger[self.labels != NEGATIVE]

    @property
    def error(self) -> float:
        scores = self.as_genuine.scores
        return float(np.square(scores - (self.labels[:, None] == np.arange(scores.shape[1]))).sum())

    @property
    def own_scores(self) -> list[np.ndarray]:
        """For each class, what its examples score for it."""
        scores = self.as_genuine.scores
        return [scores[self.labels == label, label] for label in range(scores.shape[1])]


def quantile(values: np.ndarray, share: float, default: float) -> float:
    finite = values[np.isfinite(values)]
    return float(np.quantile(finite, share)) if len(finite) else default


def fit_and_try(
    features: np.ndarray, roster: Roster, others: Others, classes: int, kernel: Kernel
) -> tuple[KernelRidge, Trials]:
    """The anchors are the examples, then the others."""
    ridge = kernel.unfitted(np.concatenate([features, others.features]), features)
    labels = np.r_[roster.labels, np.full(len(others), NEGATIVE)]
    units = roster.split_units()
    # A tuned network draws any picture towards a class, and negatives pull back only those that
    # are like them. So they stand for strangers only in a fit that has none of them.
    whole = np.where((roster.labels != NEGATIVE) | roster.tuned, roster.labels, classes + units)
    ways = np.array([_joined(units, others.herbs), _joined(whole, others.collections)])
    weights, scores, nearest = _fit_shelves(ridge.anchors, labels, ways, classes, kernel.penalty)
    tried = np.flatnonzero(roster.unseen)
    gains = _gains(scores[0, tried], roster, classes)
    by_group, by_class = (
        Matches.of(scores[way] * gains, nearest[way], np.arange(classes)) for way in range(2)
    )
    rest = np.arange(len(features), len(labels))
    trials = Trials(
        roster[tried], by_group[tried], by_class[tried], others, by_group[rest], by_class[rest]
    )
    return replace(ridge, weights=weights * gains), trials


def _joined(units: np.ndarray, names: np.ndarray) -> np.ndarray:
    return np.r_[units, units.max() + 1 + np.unique(names, return_inverse=True)[1]]


def _fit_shelves(
    anchors: np.ndarray, labels: np.ndarray, ways: np.ndarray, classes: int, penalty: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The weights; and, under each way of leaving rows out, every row's score for every class
    and its distance to the class. A row that is not even near a shelf scores 0 there."""
    weights, fits = np.zeros((2, len(labels), classes), np.float32)
    scores = np.zeros((len(ways), *weights.shape), np.float32)
    nearest = np.full_like(scores, np.inf)
    for shelf in shelves(anchors, labels, ways[0], classes):
        rows, cells = shelf.rows, np.ix_(shelf.rows, shelf.classes)
        targets = labels[rows, None] == shelf.classes
        fit = RidgeFit(anchors[rows], targets, penalty)
        weights[cells] += shelf.share * fit.weights
        fits[cells] += 1
        for way, units in enumerate(ways[:, rows]):
            scores[way][cells] += fit.scores_without(units)
            apart = (
                fit.distances[own].min(0, where=units[own, None] != units, initial=np.inf)
                for own in targets.T
            )
            nearest[way][cells] = np.minimum(nearest[way][cells], np.stack(list(apart), 1))
    scores /= np.maximum(fits, 1)
    return weights.copy(), scores, nearest


def _gains(scores: np.ndarray, roster: Roster, classes: int) -> np.ndarray:
    """A class with few examples scores low even on its own samples, so it is scaled up."""
    labels = roster.labels[roster.unseen]
    sizes = np.array([roster.count(roster.copies, label) for label in range(classes)])
    own = [scores[labels == label, label] for label in range(classes)]
    typical = np.array([values.mean() if len(values) else np.nan for values in own])
    gains = quantile(typical, 0.5, 1) / np.maximum(typical, 1e-3)
    small = (sizes >= FEWEST_FOR_GAIN) & (sizes < np.median(sizes) / 3)
    return np.where(small, np.nan_to_num(gains, nan=1).clip(1, MAX_GAIN), 1).astype(np.float32)
