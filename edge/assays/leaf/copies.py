"""Finds photos that show the very same leaf, by the fine detail of its blade.

The herbs' search by corners does not serve here: it joins different leaves by their like outlines.
"""

import cv2
import numpy as np

from edge.measure.leaf import Leaf
from edge.measure.leaf_view import cut_out

SIDE = 48
MIN_ALIKE = 0.8  # correlation; different leaves stay below it even where their veins agree


def blade_detail(rgb: np.ndarray, leaf: Leaf) -> np.ndarray:
    """A small int8 square, 0 outside the blade, wherever and however large the leaf lies."""
    pixels, mask = cut_out(rgb, leaf, 2 * SIDE, stretch=True)
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    detail = cv2.blur(grey, (3, 3)) - cv2.blur(grey, (9, 9))
    detail = cv2.resize(detail * cv2.erode(mask, np.ones((9, 9))), (SIDE, SIDE))
    return cv2.blur(127 * np.tanh(detail / (detail.std() + 1e-6)), (3, 3)).astype(np.int8)


def same_leaves(details: np.ndarray) -> list[tuple[int, int]]:
    """Pairs of rows, whichever way up or round the leaf lies."""
    lengths = np.linalg.norm(details.astype(np.float32), axis=(1, 2), keepdims=True)
    squares = details / np.maximum(lengths, 1)
    upright = squares.reshape(len(squares), -1)
    alike = np.zeros((len(squares), len(squares)), bool)
    for axes in ((), (1,), (2,), (1, 2)):
        alike |= np.flip(squares, axes).reshape(upright.shape) @ upright.T > MIN_ALIKE
    return [(first, second) for first, second in np.argwhere(alike).tolist()]
