"""Recognises a tray that is shown again, even if it was lifted and put back."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from edge.measure.reduce import PatchGrid

SIDE = 48
MIDDLE = 0.5  # the share of a photo's shorter side that is used, to leave out the tray's rim
SAME_FROM = 0.7


def fingerprint(rgb: np.ndarray | None, grid: "PatchGrid | None") -> np.ndarray:
    """The fine pattern of light and dark, which no two fillings share. Empty without a picture."""
    import cv2

    if rgb is not None:
        height, width = rgb.shape[:2]
        half = max(1, round(min(height, width) * MIDDLE / 2))
        middle = rgb[height // 2 - half : height // 2 + half, width // 2 - half : width // 2 + half]
        brightness = middle[..., 1].astype(np.float32)
    elif grid is not None:
        brightness = np.nan_to_num(grid.spectra).mean(axis=2, dtype=np.float32)
    else:
        return np.empty(0, np.float32)
    small = cv2.resize(brightness, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    pattern = cv2.GaussianBlur(small, (0, 0), 0.7) - cv2.GaussianBlur(small, (0, 0), 2.0)
    # Stripes and straight edges belong to the instrument and the tray, not to the goods.
    pattern -= pattern.mean(axis=0)
    pattern -= pattern.mean(axis=1, keepdims=True)
    return (pattern / max(float(np.linalg.norm(pattern)), 1e-9)).ravel()


def likeness(new: np.ndarray, earlier: Sequence[np.ndarray]) -> np.ndarray:
    """The best correlation with each earlier fingerprint, over all shifts and a half turn."""
    from scipy import fft

    pattern = new.reshape(SIDE, SIDE)
    turns = fft.rfft2(np.stack([pattern, pattern[::-1, ::-1]]))
    stored = fft.rfft2(np.array(earlier, np.float32).reshape(-1, 1, SIDE, SIDE))
    return fft.irfft2(stored * turns.conj(), s=(SIDE, SIDE)).max(axis=(1, 2, 3))


def same_tray(new: np.ndarray, earlier: Sequence[np.ndarray]) -> int | None:
    """The index of the earlier fingerprint that this one repeats."""
    if not earlier:
        return None
    scores = likeness(new, earlier)
    return int(scores.argmax()) if scores.max() >= SAME_FROM else None
