"""The texture features of the published method: five regions of one leaf, 65 features each."""

import cv2
import numpy as np

from edge.measure.leaf import Leaf
from edge.measure.leaf_view import cut_out
from edge.measure.texture import (
    ANGLES,
    COOCCURRENCE,
    RUN_LENGTH,
    cooccurrence_features,
    run_length_features,
)

CROP_SIDE = 800
REGIONS = 5
LEVELS = 64
DISTANCES = np.arange(1, 6)  # the last serves only for the entropy at offset (5, 5)
EDGE_THRESHOLD = 6
GRID = 10  # regions are placed in steps of this many pixels

GREY_NAMES = (
    *(
        f"{name}_{summary}_d{distance}"
        for summary in ("mean", "range")
        for distance in DISTANCES[:-1]
        for name in COOCCURRENCE
    ),
    *(f"{name}_{angle}deg" for angle in ANGLES for name in RUN_LENGTH),
    "entropy_s5_5",
    "skewness",
)
# In place of the radiometer's visible bands. They are shares, since a camera sets its own exposure.
FEATURE_NAMES = (*GREY_NAMES, "red_share", "green_share", "blue_share")


def leaf_texture(rgb: np.ndarray, leaf: Leaf, region_side: int) -> np.ndarray:
    """Regions x `FEATURE_NAMES`."""
    rows = [
        np.r_[region_features(levels), _colour_shares(pixels, levels < LEVELS)]
        for pixels, levels in leaf_regions(rgb, leaf, region_side)
    ]
    return np.array(rows, np.float32)


def leaf_regions(rgb: np.ndarray, leaf: Leaf, side: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each square's pixels and its grey levels, which are `LEVELS` off the leaf."""
    pixels, mask = cut_out(rgb, leaf, CROP_SIDE, stretch=True)
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    slopes = cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1)
    edges = cv2.magnitude(*slopes) > EDGE_THRESHOLD
    levels = np.where(mask, grey // (256 // LEVELS), LEVELS).astype(np.uint8)
    squares = (np.s_[y : y + side, x : x + side] for y, x in _place(mask, edges, side))
    return [(pixels[square], levels[square]) for square in squares]


def region_features(region: np.ndarray) -> np.ndarray:
    pairs = cooccurrence_features(region, DISTANCES, LEVELS)
    diagonal_entropy = pairs[-1, ANGLES.index(135), COOCCURRENCE.index("entropy")]
    return np.concatenate(
        [
            pairs[:-1].mean(axis=1).ravel(),
            np.ptp(pairs[:-1], axis=1).ravel(),
            run_length_features(region, LEVELS).ravel(),
            [diagonal_entropy, _skewness(region)],
        ]
    )


def _place(mask: np.ndarray, edges: np.ndarray, side: int) -> list[tuple[int, int]]:
    """Top left corners: on the leaf above all, then rich in edges, at least half a side apart."""
    sums = cv2.integral(mask * (4 + edges.astype(np.uint8)))[::GRID, ::GRID]
    step = side // GRID
    worth = sums[step:, step:] - sums[:-step, step:] - sums[step:, :-step] + sums[:-step, :-step]
    rows, columns = np.indices(worth.shape)
    corners = []
    for _ in range(REGIONS):
        y, x = np.unravel_index(worth.argmax(), worth.shape)
        corners.append((int(y) * GRID, int(x) * GRID))
        worth[np.hypot(rows - y, columns - x) < step / 2] = -1
    return corners


def _colour_shares(pixels: np.ndarray, on_leaf: np.ndarray) -> np.ndarray:
    colour = np.array(cv2.mean(pixels, on_leaf.astype(np.uint8))[:3])
    return colour / max(colour.sum(), 1)


def _skewness(region: np.ndarray) -> float:
    counts = np.bincount(region.ravel(), minlength=LEVELS)[:LEVELS]
    share = counts / max(counts.sum(), 1)
    deviation = np.arange(LEVELS) - share @ np.arange(LEVELS)
    variance = share @ deviation**2
    return float(share @ deviation**3 / variance**1.5) if variance > 1e-12 else 0.0
