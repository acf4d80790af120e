"""Splits a large catalogue into fits of a fixed size, so that time grows with the examples.

A class's score depends on its own examples and on those that lie near them. So like classes share
a shelf, which is fitted exactly, against the nearest examples from outside it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from edge.assays.groups import batches, grouped_folds, members
from edge.assays.identity.roster import NEGATIVE

MOST_IN_ONE_FIT = 4500  # a fit takes time in the cube of its rows, and memory in their square
MOST_ON_A_SHELF = 800
MOST_IN_A_PART = 1500  # a very large class is the mean of several fits
OUTSIDERS = 1100
CENTRES_AT_ONCE = 100
SHRINKAGE = 0.1


@dataclass(frozen=True)
class Shelf:
    classes: np.ndarray  # in rising order
    parts: list[np.ndarray]  # the rows of each fit: of these classes, and the outsiders


def shelves(points: np.ndarray, labels: np.ndarray, groups: np.ndarray, count: int) -> list[Shelf]:
    if len(labels) <= MOST_IN_ONE_FIT:
        return [Shelf(np.arange(count), [np.arange(len(labels))])]
    centres = _centres(points, labels, count)
    sizes = np.bincount(labels[labels != NEGATIVE], minlength=count)
    sets = [np.sort(together) for together in _halved(np.arange(count), centres, sizes)]
    nearest = _nearest_outside(points, labels, centres, shelf_numbers(sets))
    found = []
    for together in sets:
        own = np.flatnonzero(np.isin(labels, together))
        in_turn = nearest[together].T.ravel()  # every centre's nearest, then its second, and on
        in_turn = in_turn[~np.isin(labels[in_turn], together)]
        outsiders = in_turn[np.sort(np.unique(in_turn, return_index=True)[1])[:OUTSIDERS]]
        found.append(Shelf(together, [np.r_[part, outsiders] for part in _parts(own, groups)]))
    return found


def shelf_numbers(sets: list[np.ndarray]) -> np.ndarray:
    """Each class's."""
    numbers = np.repeat(np.arange(len(sets)), [len(together) for together in sets])
    return numbers[np.argsort(np.concatenate(sets))]


def fit_guess(points: np.ndarray, labels: np.ndarray, count: int) -> dict[str, np.ndarray]:
    """Linear discriminants, which tell at little cost which shelves a sample needs."""
    centres, rows = _centres(points, labels, count), np.flatnonzero(labels != NEGATIVE)
    offsets = (points[rows[some]] - centres[labels[rows[some]]] for some in batches(len(rows)))
    within = reduce(np.add, (each.T @ each for each in offsets)) / len(rows)
    within += (SHRINKAGE * within.diagonal().mean() + 1e-6) * np.eye(len(within))
    weights = np.linalg.solve(within, centres.T)
    return {"guess_weights": weights, "guess_offsets": -(centres.T * weights).sum(0) / 2}


def _centres(points: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    centres = np.zeros((count, points.shape[1]), np.float32)
    for rows in members(labels):
        if labels[rows[0]] != NEGATIVE:
            centres[labels[rows[0]]] = points[rows].mean(0, dtype=np.float32)
    return centres


def _halved(labels: np.ndarray, centres: np.ndarray, sizes: np.ndarray) -> Iterator[np.ndarray]:
    """Cuts across the direction in which the classes differ most, until each part fits."""
    count = math.ceil(sizes[labels].sum() / MOST_ON_A_SHELF)
    if count <= 1 or len(labels) == 1:
        yield labels
        return
    spread = centres[labels] - centres[labels].mean(0)
    order = labels[np.argsort(np.linalg.svd(spread, full_matrices=False)[0][:, 0])]
    filled = np.cumsum(sizes[order])[:-1] / sizes[order].sum()
    for half in np.split(order, [np.abs(filled - count // 2 / count).argmin() + 1]):
        yield from _halved(half, centres, sizes)


def _nearest_outside(
    points: np.ndarray, labels: np.ndarray, centres: np.ndarray, shelf_of: np.ndarray
) -> np.ndarray:
    """For each centre, the nearest rows in order, with those of its own shelf last."""
    shelf_of_row, most = np.append(shelf_of, -1)[labels], min(OUTSIDERS, len(labels) - 1)
    nearest = np.empty((len(centres), most), np.int32)
    for some in batches(len(centres), CENTRES_AT_ONCE):
        ranks = np.empty((len(centres[some]), len(points)), np.float32)
        for rows in batches(len(points)):
            block = points[rows].astype(np.float32)
            ranks[:, rows] = np.einsum("ij,ij->i", block, block) - 2 * centres[some] @ block.T
        for label, own in enumerate(ranks, some.start):
            own[shelf_of_row == shelf_of[label]] = np.inf
            near = np.argpartition(own, most)[:most]
            nearest[label] = near[np.argsort(own[near])]
    return nearest


def _parts(own: np.ndarray, groups: np.ndarray) -> list[np.ndarray]:
    count = math.ceil(len(own) / MOST_IN_A_PART)
    if count <= 1:
        return [own]
    by_lot = np.bincount(groups[own]).max() <= len(own) / count / 2
    part = grouped_folds(groups[own] if by_lot else own, count)
    return [own[part == number] for number in range(count)]
