"""Fits the scores, and tries every example while it is left out."""

from dataclasses import dataclass

import numpy as np

from edge.assays.groups import batches, members
from edge.assays.identity.fitting.others import Others
from edge.assays.identity.fitting.ranking import Ranking
from edge.assays.identity.fitting.ridge_fit import Kernel, RidgeFit
from edge.assays.identity.fitting.shelves import Shelf, fit_guess, shelf_numbers, shelves
from edge.assays.identity.ridge import Space, shelf_arrays, squared_distances
from edge.assays.identity.roster import NEGATIVE, Roster

FEWEST_FOR_GAIN = 3
MAX_GAIN = 3.0


@dataclass(frozen=True)
class Trials:
    """Of the examples that the network never saw, and of the others."""

    roster: Roster
    as_genuine: Ranking  # without its own group
    as_stranger: Ranking  # without its whole class; a negative, without its group or all negatives
    others: Others
    others_by_herb: Ranking
    others_by_collection: Ranking

    @property
    def labels(self) -> np.ndarray:
        return self.roster.labels

    @property
    def genuine(self) -> Ranking:
        return self.as_genuine[self.labels != NEGATIVE]

    @property
    def genuine_labels(self) -> np.ndarray:
        return self.labels[self.labels != NEGATIVE]

    @property
    def strangers(self) -> Ranking:
        return self.as_stranger[self.labels != NEGATIVE]

    @property
    def error(self) -> float:
        own = self.genuine.score_for(self.genuine_labels)
        return float(np.square(self.as_genuine.values).sum() + (1 - 2 * own).sum())

    @property
    def own_scores(self) -> list[np.ndarray]:
        """For each class, what its examples score for it."""
        own = self.as_genuine.score_for(self.labels)
        return [own[self.labels == label] for label in range(self.as_genuine.class_count)]


@dataclass(frozen=True)
class _FittedShelf:
    classes: np.ndarray
    rows: np.ndarray
    weights: np.ndarray  # rows x classes
    scores: np.ndarray  # the same, for each way of leaving rows out


def quantile(values: np.ndarray, share: float, default: float) -> float:
    finite = values[np.isfinite(values)]
    return float(np.quantile(finite, share)) if len(finite) else default


def fit_and_try(
    features: np.ndarray, roster: Roster, others: Others, classes: int, kernel: Kernel
) -> tuple[dict[str, np.ndarray], Trials]:
    """Gives the ridge's arrays. Its anchors are the examples, then the others."""
    space = kernel.space(features)
    anchors = _anchors(space, features, others.features)
    labels = np.r_[roster.labels, np.full(len(others), NEGATIVE)]
    units = roster.split_units()
    # A tuned network draws any picture towards a class, and negatives pull back only those that
    # are like them. So they stand for strangers only in a fit that has none of them.
    whole = np.where((roster.labels != NEGATIVE) | roster.tuned, roster.labels, classes + units)
    ways = np.array([_joined(units, others.herbs), _joined(whole, others.collections)])
    fits = [
        _fit_shelf(shelf, anchors, labels, ways, kernel.penalty)
        for shelf in shelves(anchors, labels, ways[0], classes)
    ]
    gains = _gains(fits, labels, roster, classes)
    by_group, by_class = (Ranking.empty(len(labels), classes) for _ in ways)
    for way, ranking in enumerate((by_group, by_class)):
        for fit in fits:  # a row that is not even near a shelf scores 0 there
            ranking.enter(fit.rows, fit.scores[way] * gains[fit.classes], fit.classes)
        ranking.close()
        _measure_distances(ranking, anchors, labels, ways[way])
    tried, rest = np.flatnonzero(roster.unseen), np.arange(len(features), len(labels))
    trials = Trials(
        roster[tried], by_group[tried], by_class[tried], others, by_group[rest], by_class[rest]
    )
    arrays = {**vars(space), "anchors": anchors, "anchor_labels": labels.astype(np.int16)}
    if len(labels) == len(fits[0].rows) and len(fits) == 1:
        return {**arrays, "weights": fits[0].weights * gains}, trials
    for number, fit in enumerate(fits):
        rows, weights = shelf_arrays(number)
        arrays |= {rows: fit.rows, weights: fit.weights * gains[fit.classes]}
    arrays["shelf_of"] = shelf_numbers([fit.classes for fit in fits])
    return arrays | fit_guess(anchors, labels, classes), trials


def _anchors(space: Space, features: np.ndarray, others: np.ndarray) -> np.ndarray:
    """As the bundle keeps them."""
    anchors = np.empty((len(features) + len(others), features.shape[1]), np.float16)
    own, rest = np.split(anchors, [len(features)])
    for rows in batches(len(features)):
        own[rows] = space.place(features[rows])
    rest[:] = space.place(others)
    return anchors


def _joined(units: np.ndarray, names: np.ndarray) -> np.ndarray:
    return np.r_[units, units.max() + 1 + np.unique(names, return_inverse=True)[1]]


def _fit_shelf(
    shelf: Shelf, anchors: np.ndarray, labels: np.ndarray, ways: np.ndarray, penalty: float
) -> _FittedShelf:
    rows, times = np.unique(np.concatenate(shelf.parts), return_counts=True)
    weights = np.zeros((len(rows), len(shelf.classes)), np.float32)
    scores = np.zeros((len(ways), *weights.shape), np.float32)
    for part in shelf.parts:
        fit = RidgeFit(anchors[part], labels[part, None] == shelf.classes, penalty)
        places = np.searchsorted(rows, part)
        weights[places] += fit.weights / len(shelf.parts)
        scores[:, places] += [fit.scores_without(units) for units in ways[:, part]]
    scores /= times[:, None]
    return _FittedShelf(shelf.classes, rows, weights, scores)


def _measure_distances(
    ranking: Ranking, anchors: np.ndarray, labels: np.ndarray, units: np.ndarray
) -> None:
    """From each row to the nearest example of its best class that is not left out with it."""
    for drawn in members(ranking.best):
        own = np.flatnonzero(labels == ranking.best[drawn[0]])
        examples = anchors[own].astype(np.float32)
        squares = np.square(examples).sum(1)
        for rows in (drawn[some] for some in batches(len(drawn), 500)):
            distances = squared_distances(anchors[rows].astype(np.float32), examples, squares)
            apart = units[rows, None] != units[own]
            ranking.distance[rows] = distances.min(1, where=apart, initial=np.inf)


def _gains(
    fits: list[_FittedShelf], labels: np.ndarray, roster: Roster, classes: int
) -> np.ndarray:
    """A class with few examples scores low even on its own samples, so it is scaled up."""
    tried = np.where(
        np.isin(np.arange(len(labels)), np.flatnonzero(roster.unseen)), labels, NEGATIVE
    )
    scores = {
        label: column[tried[fit.rows] == label]
        for fit in fits
        for label, column in zip(fit.classes.tolist(), fit.scores[0].T, strict=True)
    }
    own = [scores[label] for label in range(classes)]
    sizes = np.array(roster.distinct(classes))
    typical = np.array([values.mean() if len(values) else np.nan for values in own])
    gains = quantile(typical, 0.5, 1) / np.maximum(typical, 1e-3)
    small = (sizes >= FEWEST_FOR_GAIN) & (sizes < np.median(sizes) / 3)
    return np.where(small, np.nan_to_num(gains, nan=1).clip(1, MAX_GAIN), 1).astype(np.float32)
