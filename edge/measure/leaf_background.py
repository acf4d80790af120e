"""What a plain background looks like, learnt from a photo's border, and what stands out from it."""

import cv2
import numpy as np

# Added to each channel before the logarithm, so that noise near black has no colour.
PEDESTAL = 14.0
# The least and most light that shadows and glare put on the background.
LIGHT_RANGE = (0.35, 1.25)
# Brightness counts for less than tint, which no shadow changes.
DARKER_WEIGHT = 0.3
BRIGHTER_WEIGHT = 0.4
SHADE_WEIGHT = 0.06
# The contrast up to which a border pixel is always taken as background.
PLAIN = 0.15

_OPPONENT = np.array([[1 / 3, 1 / 3, 1 / 3], [-0.8, 0.8, 0], [0.45, 0.45, -0.9]], np.float32)


def log_colour(rgb: np.ndarray) -> np.ndarray:
    """Brightness, green against red, and yellow against blue."""
    return np.log(rgb.astype(np.float32) + PEDESTAL) @ _OPPONENT.T


def tint(colour: np.ndarray) -> np.ndarray:
    """How far a log colour, or a difference of two, is from grey."""
    return np.sqrt(colour[..., 1] ** 2 + colour[..., 2] ** 2)


def border(image: np.ndarray) -> np.ndarray:
    """The pixels of a thin frame, one a row."""
    width = max(1, min(image.shape[:2]) // 50)
    sides = image[:width], image[-width:], image[:, :width], image[:, -width:]
    return np.concatenate([side.reshape(-1, *image.shape[2:]) for side in sides])


def fit_background(rgb: np.ndarray) -> np.ndarray:
    """The background's colour at every pixel: a plane through most of the border."""
    rows, columns = np.indices(rgb.shape[:2], dtype=np.float32) / max(rgb.shape)
    position = cv2.merge([np.ones_like(rows), rows, columns])
    seen, where = border(rgb).astype(np.float32), border(position)
    expected = np.median(seen, axis=0)
    for _ in range(2):
        stray = contrast(seen, expected)
        plain = stray <= max(PLAIN, np.median(stray))
        plane = np.linalg.lstsq(where[plain], seen[plain], rcond=1e-2)[0]
        expected = np.maximum(where @ plane, 0)
    return np.maximum(position @ plane, 0)


def contrast(rgb: np.ndarray, background: np.ndarray) -> np.ndarray:
    """How unlike the background, in any plausible light, each pixel is."""
    mean = _OPPONENT[0]
    light = np.clip((rgb.astype(np.float32) @ mean + 1) / (background @ mean + 1), *LIGHT_RANGE)
    difference = log_colour(rgb) - log_colour(background * light[..., None])
    brighter = difference[..., 0]
    return (
        tint(difference)
        + np.maximum(BRIGHTER_WEIGHT * brighter, -DARKER_WEIGHT * brighter)
        + SHADE_WEIGHT * np.maximum(1 - light, 0)
    )
