"""A heap as it would look with its few foreign pieces picked out."""

import cv2
import numpy as np

from edge.assays.herb.foreign.survey import Survey

MOST_HIDDEN_PCT = 8
LEAST_HEAP_PCT = 80  # of the photo
MARGIN_SHARE = 0.03  # of the photo's width; it takes in a piece's shadow


def without_finds(rgb: np.ndarray, survey: Survey) -> np.ndarray | None:
    """Each sure find is covered with another part of the heap. None unless they are few."""
    sure = [find for find in survey.finds if not find.doubtful]
    if not sure or survey.tray_pct > MOST_HIDDEN_PCT or survey.goods_pct < LEAST_HEAP_PCT:
        return None
    height, width = rgb.shape[:2]
    hidden = np.zeros((height, width), np.uint8)
    for find in sure:
        points = [find.in_pixels(width, height)]
        cv2.fillPoly(hidden, points, 1)
        cv2.polylines(hidden, points, True, 1, max(1, round(MARGIN_SHARE * width)))
    shifts = [(height * down // 3, width * across // 3) for down in (0, 1) for across in (1, 2)]
    shift = min(shifts, key=lambda by: np.count_nonzero(hidden & np.roll(hidden, by, (0, 1))))
    return cv2.copyTo(np.roll(rgb, shift, (0, 1)), hidden, np.array(rgb, order="C"))
