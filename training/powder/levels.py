"""Blends are made at a few levels, but trays lie between them.

Trees, kernels and networks can learn to snap to the nearest level. Held-out lots at those same
levels would reward that, and a tray of 5% would then read as 0%.
"""

from collections.abc import Callable

import numpy as np

SAME_LEVEL = 0.02  # of the range: weighed blends scatter about their nominal level
MOSTLY_GAPS = 0.75
STOPS = 7


def levels_of(truth: np.ndarray) -> np.ndarray | None:
    """Each row's level, numbered upwards from 0; None where the values fill their range."""
    values, scatter = np.unique(truth), SAME_LEVEL * np.ptp(truth)
    steps = np.diff(values)
    if steps[steps > scatter].sum() < MOSTLY_GAPS * np.ptp(truth):
        return None
    starts = [values[0]]
    for value in values:
        if value > starts[-1] + scatter:
            starts.append(value)
    return np.searchsorted(starts, truth, side="right") - 1


def inner_levels(truth: np.ndarray) -> list[np.ndarray]:
    """The rows of each level that has another on either side."""
    levels = levels_of(truth)
    return [] if levels is None else [np.flatnonzero(levels == n) for n in range(1, levels.max())]


def steps_to_next_level(spectra: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """How each spectrum would change at the level above it; at the top, at the one below."""
    levels = levels_of(truth)
    if levels is None:
        return np.zeros_like(spectra)
    steps = np.diff([spectra[levels == n].mean(axis=0) for n in range(levels.max() + 1)], axis=0)
    return np.vstack([steps, -steps[-1]])[levels]


def gap_errors(
    predict: Callable[[np.ndarray], np.ndarray], spectra: np.ndarray, steps: np.ndarray
) -> np.ndarray:
    """How far each estimate strays from a straight line as its spectrum takes its step."""
    if not steps.any():
        return np.zeros(len(spectra))
    path = np.array([predict(spectra + share * steps) for share in np.linspace(0, 1, STOPS)])
    return np.abs(path - np.linspace(path[0], path[-1], STOPS)).max(axis=0)
