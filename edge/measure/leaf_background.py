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
GREEN = 0.05  # the least green against red that counts as green
PAPER_TINT = 0.25  # the most that a lamp gives white paper
SMALLEST_SHEET = 0.15  # of the frame
# Of the sheet: a green leaf, and one of another colour, which could be a spot on a pale leaf.
SMALLEST_ON_SHEET = (0.003, 0.03)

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


def spread_sheet(rgb: np.ndarray, background: np.ndarray, clear: np.ndarray) -> np.ndarray | None:
    """If the leaf lies on a pale sheet or in a pool of light, the photo with that out to its frame.

    `clear` marks what stands out from the background.
    """
    if clear.mean() < SMALLEST_SHEET:
        return None
    colour = log_colour(rgb)
    brighter = colour[..., 0] > log_colour(background)[..., 0]
    paper = clear & brighter & (tint(colour) < PAPER_TINT) & (colour[..., 1] < GREEN)
    if paper.mean() < SMALLEST_SHEET:
        return None
    outlines = cv2.findContours(paper.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    outline = max(outlines[0], key=cv2.contourArea)
    sheet, hull = (
        cv2.fillPoly(np.zeros(paper.shape, np.uint8), [points], [1])
        for points in (outline, cv2.convexHull(outline))
    )
    on_sheet = cv2.erode((sheet & ~paper).astype(np.uint8), np.ones((3, 3))) > 0
    areas = np.sum(on_sheet & (colour[..., 1] >= GREEN)), on_sheet.sum()
    if not np.any(np.divide(areas, sheet.sum()) > SMALLEST_ON_SHEET):
        return None
    inside = cv2.erode(hull, np.ones((7, 7)))[..., None]
    return np.where(inside, rgb, np.median(rgb[paper], axis=0).astype(np.uint8))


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
