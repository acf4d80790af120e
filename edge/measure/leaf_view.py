"""The leaf alone, upright and at a standard size, so that nothing else in the photo can count."""

import cv2
import numpy as np

from edge.measure.leaf import Leaf, fill_spots, scale_down
from edge.measure.leaf_background import contrast

BACKDROP = 235
BRIGHTNESS = 110
MARGIN = 0.03


def leaf_views(rgb: np.ndarray, leaf: Leaf, side: int) -> np.ndarray:
    """Two squares, one above the other: the leaf's outline, then its blade stretched wide."""
    return np.vstack([_on_backdrop(*cut_out(rgb, leaf, side, wide)) for wide in (False, True)])


def _on_backdrop(pixels: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """At a fixed brightness too, because a camera sets its exposure by the background."""
    brightest = max(*cv2.mean(pixels, mask), 1)
    levelled = cv2.convertScaleAbs(pixels, alpha=BRIGHTNESS / brightest)
    cover = cv2.blur(mask.astype(np.float32), (3, 3)) * mask
    return cv2.blendLinear(levelled, np.full_like(pixels, BACKDROP), cover, 1 - cover)


def cut_out(
    rgb: np.ndarray, leaf: Leaf, side: int, stretch: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The leaf's square and its mask, traced again at this size to keep teeth and stalk.

    With `stretch`, the leaf's width fills the square as well as its length.
    """
    placing = _placing(leaf.mask, side, stretch)
    zoom = np.linalg.norm(placing[:, :2], axis=1).max() * max(leaf.mask.shape) / max(rgb.shape)
    source = scale_down(rgb, 1.5 * zoom)

    def warp(image: np.ndarray, outside: int = cv2.BORDER_REPLICATE) -> np.ndarray:
        ratio = np.divide(leaf.mask.shape[::-1], image.shape[1::-1])
        to_search = np.vstack([np.column_stack([np.diag(ratio), (ratio - 1) / 2]), [0, 0, 1]])
        return cv2.warpAffine(image, placing @ to_search, (side, side), borderMode=outside)

    pixels = warp(source)
    near = warp(cv2.dilate(leaf.mask, np.ones((3, 3))), cv2.BORDER_CONSTANT)
    inside = warp(cv2.erode(leaf.mask, np.ones((7, 7))), cv2.BORDER_CONSTANT)
    clear = cv2.blur(contrast(pixels, warp(leaf.background)), (3, 3)) > leaf.threshold
    # The outermost pixels are mixed with the background's colour.
    return pixels, cv2.erode(fill_spots(near & clear | inside), np.ones((3, 3)))


def _placing(mask: np.ndarray, side: int, stretch: bool) -> np.ndarray:
    """The affine map from the mask to the square: long axis upright, heavier end down."""
    points = cv2.findNonZero(mask).reshape(-1, 2).astype(np.float64)
    centred = points - points.mean(axis=0)
    along = np.linalg.eigh(centred.T @ centred)[1][:, 1]
    if np.sum((centred @ along) ** 3) > 0:
        along = -along
    turn = np.array([[along[1], -along[0]], along])
    turned = points @ turn.T
    low, high = turned.min(axis=0), turned.max(axis=0)
    extent = high - low + 2
    scale = side * (1 - 2 * MARGIN) / (extent if stretch else np.full(2, extent.max()))
    return np.column_stack([turn * scale[:, None], (side - 1) / 2 - scale * (low + high) / 2])
