"""Surface texture for the pictures."""

import cv2
import numpy as np

from drivers.sim.chance import normal_noise


def mottle(rng: np.random.Generator, height: int, width: int, size_px: float) -> np.ndarray:
    """Smooth noise of deviation about 1, in blotches of the given size."""
    size_px = max(size_px, 1.0)
    coarse = normal_noise(rng, (int(height / size_px) + 2, int(width / size_px) + 2))
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def shade(rgb: np.ndarray, brightness: np.ndarray) -> np.ndarray:
    """Scales each pixel by a factor from 0 to 2."""
    factor = cv2.cvtColor(cv2.convertScaleAbs(brightness, alpha=128), cv2.COLOR_GRAY2RGB)
    return cv2.multiply(rgb, factor, scale=1 / 128)


def plain(rgb: tuple[int, int, int], height: int, width: int) -> np.ndarray:
    return np.tile(np.array(rgb * width, np.uint8), height).reshape(height, width, 3)


def lay_over(below: np.ndarray, above: np.ndarray, shadow_px: float, depth: float) -> np.ndarray:
    """Whatever is not black in `above`, with a soft shadow around it."""
    _, mask = cv2.threshold(cv2.cvtColor(above, cv2.COLOR_RGB2GRAY), 0, 255, cv2.THRESH_BINARY)
    side = 2 * round(shadow_px) + 1
    light = cv2.convertScaleAbs(cv2.blur(mask, (side, side)), alpha=-depth, beta=255)
    shadowed = cv2.multiply(below, cv2.cvtColor(light, cv2.COLOR_GRAY2RGB), scale=1 / 255)
    return cv2.copyTo(above, mask, shadowed)
