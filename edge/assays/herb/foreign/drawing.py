"""Marks the finds on a photo, so that the operator can pick them out."""

import cv2
import numpy as np

from edge.assays.herb.foreign.survey import Find, Survey

SURE_RGB = (0, 255, 255)
DOUBTFUL_RGB = (255, 230, 0)
BLACK = (0, 0, 0)
FONT = cv2.FONT_HERSHEY_SIMPLEX


def mark_finds(rgb: np.ndarray, evidence: bytes) -> np.ndarray:
    """A marked copy of the photo, at any size. `evidence` is the content of foreign.json."""
    marked = np.array(rgb, order="C")
    height, width = rgb.shape[:2]
    unit = max(height, width) / 640
    line = max(1, round(1.5 * unit))
    for number, find in enumerate(Survey.model_validate_json(evidence).finds, 1):
        points = find.in_pixels(width, height)
        colour = DOUBTFUL_RGB if find.doubtful else SURE_RGB
        for shade, thickness in ((BLACK, 2 * line + 1), (colour, line)):
            cv2.polylines(marked, [points], True, shade, thickness, cv2.LINE_AA)
        label, size = _label(number, find), max(0.4 * unit, 0.3)
        (across, up), down = cv2.getTextSize(label, FONT, size, line // 2 + 1)
        left, top = points.min(0).tolist()
        x, y = max(min(left, width - across), 0), max(top - down - 2 * line, up)
        cv2.rectangle(marked, (x, y - up), (x + across, y + down), BLACK, cv2.FILLED)
        cv2.putText(marked, label, (x, y), FONT, size, colour, line // 2 + 1, cv2.LINE_AA)
    return marked


def _label(number: int, find: Find) -> str:
    """The font has only ASCII, so a name in another script is left to the find's number."""
    name = f" {find.herb}" if find.herb and find.herb.isascii() else ""
    return f"{number}{name}{'?' if find.doubtful else ''}"
