"""Recognises a tray that is shown again, even if it was lifted and put back."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from edge.measure.grid import PatchGrid

SIDE = 48
TURNS_DEGREES = (-4, 0, 4, 176, 180, 184)
SAME_FILLING_FROM = 0.45
SAME_LEAF_FROM = 0.85  # two leaves can share an outline, so only an unmoved one is recognised


def fingerprint(rgb: np.ndarray | None, grid: "PatchGrid | None") -> np.ndarray:
    """The fine pattern of light and dark in the tray's middle. Empty without a picture."""
    import cv2

    if grid is not None:
        brightness = _middle(grid.spectra).mean(axis=2, dtype=np.float32)
    elif rgb is not None:
        brightness = _middle(rgb)[..., 1].astype(np.float32)
    else:
        return np.empty(0, np.float32)
    small = cv2.resize(brightness, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    pattern = cv2.GaussianBlur(small, (0, 0), 0.5) - cv2.GaussianBlur(small, (0, 0), 1.2)
    # Stripes and straight edges belong to the instrument and the tray, not to the goods.
    pattern -= np.median(pattern, axis=0)
    pattern -= np.median(pattern, axis=1, keepdims=True)
    contrast = np.sqrt(cv2.GaussianBlur(pattern * pattern, (0, 0), 2))
    pattern /= contrast + 0.3 * pattern.std() + 1e-6
    return (pattern / max(float(np.linalg.norm(pattern)), 1e-6)).ravel()


def same_tray(new: np.ndarray, earlier: Sequence[np.ndarray], leaf: bool = False) -> int | None:
    """The index of the earlier fingerprint that this one repeats."""
    if not earlier or not new.any():
        return None
    scores = likeness(new, earlier)
    least = SAME_LEAF_FROM if leaf else SAME_FILLING_FROM
    return int(scores.argmax()) if scores.max() >= least else None


def likeness(new: np.ndarray, earlier: Sequence[np.ndarray]) -> np.ndarray:
    """The best correlation with each earlier fingerprint, over all shifts and a few turns."""
    import cv2

    pattern, centre = new.reshape(SIDE, SIDE), ((SIDE - 1) / 2,) * 2
    matrices = (cv2.getRotationMatrix2D(centre, degrees, 1) for degrees in TURNS_DEGREES)
    turned = [cv2.warpAffine(pattern, m, (SIDE, SIDE), flags=cv2.INTER_CUBIC) for m in matrices]
    stored = np.fft.rfft2(np.array(earlier, np.float32).reshape(-1, 1, SIDE, SIDE))
    return np.fft.irfft2(stored * np.fft.rfft2(turned).conj()).max(axis=(1, 2, 3))


def _middle(picture: np.ndarray) -> np.ndarray:
    height, width = picture.shape[:2]
    side = max(1, min(height, width) // 2)
    top, left = (height - side) // 2, (width - side) // 2
    return picture[top : top + side, left : left + side]
