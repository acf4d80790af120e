"""What is kept with a tray's result: its map, and its spectrum beside the genuine range."""

import io
import json

import numpy as np
from PIL import Image

SIDE_PX = 256
SUBSTRATE = (40, 40, 40)
GENUINE = (68, 119, 170)
ODD = (238, 51, 119)
# Blue through white to red, by multiples of the limit; colour-blind readers can tell them apart.
STOPS = (0, 1, 2, 4)
COLOURS = np.array([GENUINE, (240, 240, 225), (238, 150, 70), (165, 15, 20)])


def map_png(relative: np.ndarray, powder: np.ndarray, odd: np.ndarray) -> bytes:
    """`relative` is each patch's fraction over the limit."""
    rgb = np.stack([np.interp(relative, STOPS, channel) for channel in COLOURS.T], axis=-1)
    rgb[odd] = ODD
    rgb[~powder] = SUBSTRATE
    zoom = max(SIDE_PX // max(powder.shape), 1)
    picture = io.BytesIO()
    pixels = rgb.astype(np.uint8).repeat(zoom, axis=0).repeat(zoom, axis=1)
    Image.fromarray(pixels).save(picture, "PNG", compress_level=1)
    return picture.getvalue()


def spectrum_json(wavelength_nm: np.ndarray, measured: np.ndarray, genuine: np.ndarray) -> bytes:
    curves = {
        "wavelength_nm": wavelength_nm,
        "measured": measured,
        "genuine_low": genuine[0],
        "genuine_high": genuine[1],
    }
    rounded = {name: curve.astype(np.float64).round(5).tolist() for name, curve in curves.items()}
    return json.dumps(rounded).encode()
