"""Moves a dark leaf from pale paper to a background chosen by chance, whatever its species."""

import cv2
import numpy as np

COLOURS = {
    "white": (250, 250, 250),
    "grey": (130, 128, 135),
    "black": (12, 12, 14),
    "blue": (50, 90, 180),
    "pink": (225, 150, 170),
    "card": (185, 150, 110),
}


def trace(rgb: np.ndarray) -> np.ndarray:
    """The leaf's mask, by a method of its own, so that the station's cannot vouch for itself."""
    saturation = cv2.blur(cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV)[..., 1], (3, 3))
    coloured = (saturation > 60) & (rgb[..., 1] > rgb[..., 2])
    dark = rgb.max(2) < 0.2 * np.median(rgb[::16, ::16])
    parts = cv2.findContours(np.uint8(coloured | dark), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    largest = max(parts[0], key=cv2.contourArea)
    return cv2.drawContours(np.zeros_like(saturation), [largest], 0, [1], cv2.FILLED)


def replace_background(rgb: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """With uneven light, grain and a shadow."""
    mask = trace(rgb).astype(np.float32)
    size = mask.shape[::-1]
    light = cv2.resize(random.uniform(0.8, 1, (2, 2)).astype(np.float32), size)
    grain = cv2.resize(random.normal(1, 0.04, (240, 320)).astype(np.float32), size)
    shadow = cv2.blur(np.roll(mask, random.integers(-20, 20, 2), (0, 1)), (25, 25))
    colour = np.array(random.choice(list(COLOURS.values())), np.float32)
    ground = cv2.convertScaleAbs(
        cv2.merge([c * light * grain * (1 - 0.4 * shadow) for c in colour])
    )
    cover = cv2.blur(mask, (3, 3))
    return cv2.blendLinear(rgb, ground, cover, 1 - cover)
