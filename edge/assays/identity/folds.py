"""Splits that keep each group of related samples on one side."""

import numpy as np


def assign_folds(labels: np.ndarray, groups: np.ndarray, count: int, seed: int = 0) -> np.ndarray:
    """A fold for each row. A class's groups are dealt out in turn, so that folds are alike."""
    _, first, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    shuffled = np.random.default_rng(seed).permutation(len(first))
    by_class = shuffled[np.argsort(labels[first][shuffled], kind="stable")]
    fold_of_group = np.empty(len(first), int)
    fold_of_group[by_class] = np.arange(len(first)) % count
    return fold_of_group[group_of_row]
