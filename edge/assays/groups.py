"""Groups of related samples, which stay on one side of every split."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def links(keys: Sequence[object]) -> list[tuple[int, int]]:
    """Pairs that link all rows with the same key."""
    first: dict[object, int] = {}
    return [(first.setdefault(key, row), row) for row, key in enumerate(keys)]


def join(count: int, pairs: Iterable[tuple[int, int]]) -> np.ndarray:
    """A group number for each of `count` items, shared by those that any chain of pairs links."""
    ends = np.array(list(pairs), int).reshape(-1, 2)
    graph = coo_array((np.ones(len(ends)), (ends[:, 0], ends[:, 1])), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def members(groups: np.ndarray) -> list[np.ndarray]:
    """The rows of each group, in the order of the groups' numbers."""
    order = np.argsort(groups, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(groups[order])) + 1) if len(order) else []


def shared(groups: np.ndarray) -> list[np.ndarray]:
    """The `members` of the groups that have several."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    rows = np.flatnonzero(sizes[group] > 1)
    return [rows[places] for places in members(groups[rows])]


def batches(count: int, size: int = 2000) -> list[slice]:
    """Of this many rows, for work that would take too much memory on all at once."""
    return [slice(start, start + size) for start in range(0, count, size)]


def grouped_folds(
    groups: np.ndarray, count: int, truth: np.ndarray | None = None, seed: int = 0
) -> np.ndarray:
    """Each row's fold. With `truth`, groups are dealt out in its order, so that folds are alike."""
    _, group = np.unique(groups, return_inverse=True)
    order = np.random.default_rng(seed).permutation(group.max() + 1)
    if truth is not None:
        level = np.bincount(group, truth) / np.bincount(group)
        order = order[np.argsort(level[order], kind="stable")]
    return (np.argsort(order) % count)[group]
