"""Cross-validation splits that keep the repeats of a sample together."""

import numpy as np


def grouped_folds(groups: np.ndarray, count: int, truth: np.ndarray | None = None) -> np.ndarray:
    """Each row's fold. With `truth`, groups are dealt out in its order, so folds span its range."""
    _, group = np.unique(groups, return_inverse=True)
    order = np.random.default_rng(0).permutation(group.max() + 1)
    if truth is not None:
        level = np.bincount(group, truth) / np.bincount(group)
        order = order[np.argsort(level[order], kind="stable")]
    return (np.argsort(order) % count)[group]
