"""Finds photos that are crops or edits of one another, by matching their corners."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import product

import cv2
import numpy as np

from edge.assays.groups import join, links
from edge.measure.views import resize, shrink

SIDE = 256
CORNERS = 300
EDGE = 19
NEIGHBOURS = 6  # nearest corners that each corner votes for
MAX_BITS = 50  # of 256, between two descriptions of one corner
MIN_VOTES = 6
MIN_AGREEING = 12  # matches that one shift, turn and zoom explains
MIN_ALIKE = 0.2  # correlation of fine detail in the middle, once the photos are laid together
SKETCH_SIDE = 16
MAX_SKETCH_DIFFERENCE = 1.0  # grey levels


@dataclass(frozen=True)
class Corners:
    grey: np.ndarray
    points: np.ndarray
    descriptions: np.ndarray

    @classmethod
    def of(cls, rgb: np.ndarray) -> "Corners":
        return cls._of_grey(cv2.cvtColor(shrink(rgb, SIDE), cv2.COLOR_RGB2GRAY))

    def mirrored(self) -> "Corners":
        return self._of_grey(cv2.flip(self.grey, 1))

    @classmethod
    def _of_grey(cls, grey: np.ndarray) -> "Corners":
        finder = cv2.ORB.create(CORNERS, edgeThreshold=EDGE, fastThreshold=7)
        found, descriptions = (), None
        if min(grey.shape) > 2 * EDGE:
            found, descriptions = finder.detectAndCompute(grey, None)
        if not found:
            return cls(grey, np.empty((0, 2), np.float32), np.empty((0, 32), np.uint8))
        return cls(grey, cv2.KeyPoint.convert(found), descriptions)

    @property
    def digest(self) -> bytes:
        return sha256(self.grey.tobytes()).digest()


def find_copies(photos: Sequence[Corners], labels: np.ndarray) -> np.ndarray:
    """A number for each photo, shared by its copies. Across classes, only exact ones are found."""
    pairs = links([photo.digest for photo in photos])
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label).tolist()
        own = [photos[row] for row in rows]
        pairs += [(rows[a], rows[b]) for a, b in (*_matching_pairs(own), *_turned_pairs(own))]
    return join(len(photos), pairs)


def _turned_pairs(photos: Sequence[Corners]) -> list[tuple[int, int]]:
    """The same picture resaved, turned or mirrored, which corners can miss."""
    sketches = np.array([resize(p.grey, SKETCH_SIDE, SKETCH_SIDE) for p in photos], np.float32)
    upright = sketches.reshape(len(photos), -1)
    matcher, pairs = cv2.BFMatcher(cv2.NORM_L1), []
    for side, turns in product((sketches, sketches[:, ::-1]), range(4)):
        turned = np.ascontiguousarray(np.rot90(side, turns, (1, 2))).reshape(upright.shape)
        near = matcher.radiusMatch(turned, upright, MAX_SKETCH_DIFFERENCE * SKETCH_SIDE**2)
        pairs += [(match.queryIdx, match.trainIdx) for row in near for match in row]
    return pairs


def _matching_pairs(photos: Sequence[Corners]) -> list[tuple[int, int]]:
    """A corner is recognised when turned but not when mirrored, so mirror images join in."""
    count, photos = len(photos), [*photos, *(photo.mirrored() for photo in photos)]
    owner = np.repeat(np.arange(len(photos)), [len(photo.points) for photo in photos])
    if len(owner) <= NEIGHBOURS:
        return []
    descriptions = np.concatenate([photo.descriptions for photo in photos])
    cv2.setRNGSeed(0)
    lsh = {"algorithm": 6, "table_number": 6, "key_size": 20, "multi_probe_level": 0}
    index = cv2.flann.Index(descriptions, lsh)
    nearest, bits = index.knnSearch(descriptions[owner < count], NEIGHBOURS, params={})
    corner, rank = np.nonzero((nearest >= 0) & (bits <= MAX_BITS))
    pairs = np.stack([owner[corner], owner[nearest[corner, rank]]], axis=1)
    pairs, votes = np.unique(pairs[pairs[:, 0] < pairs[:, 1] % count], axis=0, return_counts=True)
    likely = pairs[votes >= MIN_VOTES].tolist()
    return [(a, b % count) for a, b in likely if _overlap(photos[a], photos[b])]


def _overlap(first: Corners, second: Corners) -> bool:
    matcher = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True)
    matches = matcher.match(first.descriptions, second.descriptions)
    if len(matches) < MIN_AGREEING:
        return False
    mapping, agreeing = cv2.estimateAffinePartial2D(
        first.points[[match.queryIdx for match in matches]],
        second.points[[match.trainIdx for match in matches]],
        maxIters=300,
    )
    if mapping is None or agreeing.sum() < MIN_AGREEING:
        return False
    return _alike(first.grey, second.grey, mapping)


def _alike(first: np.ndarray, second: np.ndarray, mapping: np.ndarray) -> bool:
    """Corners alone would also join different goods on one tray, by the tray's own corners."""
    height, width = first.shape
    middle = np.zeros_like(first)
    middle[height // 6 : -height // 6, width // 6 : -width // 6] = 1
    laid, shared = (cv2.warpAffine(part, mapping, second.shape[::-1]) for part in (first, middle))
    a, b = (_detail(grey)[shared > 0] for grey in (laid, second))
    return bool(a @ b > MIN_ALIKE * np.sqrt((a @ a) * (b @ b)))


def _detail(grey: np.ndarray) -> np.ndarray:
    levels = grey.astype(np.float32)
    return cv2.blur(levels, (3, 3)) - cv2.blur(levels, (15, 15))
