"""Finds photos that are crops or edits of one another, by matching their corners."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from hashlib import sha256
from itertools import chain, product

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
MIN_ALIKE = 0.6  # correlation of the finest detail; the outlines of like pieces give up to 0.5
MIN_ALIKE_ZOOMED = 0.35  # resizing wears grain off, and one camera's trays are never zoomed
ZOOMED = 0.85
LEAST_ZOOM = 0.2
SKETCH_SIDE = 16
MAX_SKETCH_DIFFERENCE = 1.0  # grey levels

Suspects = tuple[int, int, Callable[[], bool]]  # two photos, and the test of whether they are one


@dataclass(frozen=True)
class Corners:
    grey: np.ndarray
    found: Sequence[cv2.KeyPoint]
    descriptions: np.ndarray

    @classmethod
    def of(cls, rgb: np.ndarray) -> "Corners":
        grey = cv2.cvtColor(shrink(rgb, SIDE), cv2.COLOR_RGB2GRAY)
        if min(grey.shape) > 2 * EDGE:
            found, descriptions = _finder().detectAndCompute(grey, None)
            if found:
                return cls(grey, found, descriptions)
        return cls(grey, (), np.empty((0, 32), np.uint8))

    def mirrored(self) -> "Corners":
        """The same corners, which need only be described again."""
        grey, right = cv2.flip(self.grey, 1), self.grey.shape[1] - 1
        moved = [
            cv2.KeyPoint(right - at.pt[0], at.pt[1], at.size, (180 - at.angle) % 360, 0, at.octave)
            for at in self.found
        ]
        found, descriptions = _finder().compute(grey, moved)
        return Corners(grey, found, descriptions if found else self.descriptions[:0])

    @cached_property
    def points(self) -> np.ndarray:
        return cv2.KeyPoint.convert(self.found)

    @property
    def digest(self) -> bytes:
        return sha256(self.grey.tobytes()).digest()


def _finder() -> cv2.ORB:
    return cv2.ORB.create(CORNERS, edgeThreshold=EDGE, fastThreshold=7)


def find_copies(photos: Sequence[Corners]) -> np.ndarray:
    """A number for each photo, shared by its copies and by photos of the very same tray."""
    same = join(len(photos), links([photo.digest for photo in photos]))
    if len(photos) > 1:
        for a, b, confirmed in chain(_turned_pairs(photos), _matching_pairs(photos)):
            if same[a] != same[b] and confirmed():  # which takes most of the time
                same[same == same[b]] = same[a]
    return join(len(photos), links(same.tolist()))


def _turned_pairs(photos: Sequence[Corners]) -> Iterator[Suspects]:
    """The same picture resaved, turned or mirrored, which corners can miss."""
    sketches = np.array([resize(p.grey, SKETCH_SIDE, SKETCH_SIDE) for p in photos], np.float32)
    upright = sketches.reshape(len(photos), -1)
    matcher = cv2.BFMatcher(cv2.NORM_L1)
    for way, turns in product((1, -1), range(4)):
        turned = np.ascontiguousarray(np.rot90(sketches[:, ::way], turns, (1, 2)))
        near = matcher.radiusMatch(
            turned.reshape(upright.shape), upright, MAX_SKETCH_DIFFERENCE * SKETCH_SIDE**2
        )
        for row in near:
            # Few of the nearest: trays with little on them all have much the same sketch.
            for a, b in [(m.queryIdx, m.trainIdx) for m in row[:NEIGHBOURS]]:
                first, second = np.rot90(photos[a].grey[::way], turns), photos[b].grey
                height, width = np.divide(second.shape, first.shape)
                stretch = np.array([[width, 0, 0], [0, height, 0]])
                if a < b:
                    yield a, b, partial(_alike, first, second, stretch)


def _matching_pairs(photos: Sequence[Corners]) -> Iterator[Suspects]:
    """A corner is recognised when turned but not when mirrored, so mirror images join in."""
    count, photos = len(photos), [*photos, *(photo.mirrored() for photo in photos)]
    owner = np.repeat(np.arange(len(photos)), [len(photo.found) for photo in photos])
    if len(owner) <= NEIGHBOURS:
        return
    descriptions = np.concatenate([photo.descriptions for photo in photos])
    cv2.setRNGSeed(0)
    lsh = {"algorithm": 6, "table_number": 6, "key_size": 20, "multi_probe_level": 0}
    index = cv2.flann.Index(descriptions, lsh)
    nearest, bits = index.knnSearch(descriptions[owner < count], NEIGHBOURS, params={})
    corner, rank = np.nonzero((nearest >= 0) & (bits <= MAX_BITS))
    pairs = np.stack([owner[corner], owner[nearest[corner, rank]]], axis=1)
    pairs, votes = np.unique(pairs[pairs[:, 0] < pairs[:, 1] % count], axis=0, return_counts=True)
    for a, b in pairs[np.argsort(-votes, kind="stable")[: np.sum(votes >= MIN_VOTES)]].tolist():
        yield a, b % count, partial(_overlap, photos[a], photos[b])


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
    """Corners also agree between like pieces that lie in the same places, and on the tray's own
    rim. Only a copy has the same grain on its pieces, so every textured place gets a like say."""
    zoom = np.hypot(*mapping[0, :2])
    if zoom > 1:
        first, second, mapping, zoom = second, first, cv2.invertAffineTransform(mapping), 1 / zoom
    if zoom < LEAST_ZOOM:
        return False
    first, second = (np.ascontiguousarray(grey, np.float32) for grey in (first, second))
    needed = MIN_ALIKE_ZOOMED if zoom < ZOOMED else MIN_ALIKE
    if zoom < ZOOMED:
        first = cv2.GaussianBlur(first, (0, 0), 0.4 / zoom)
    middle = np.zeros(first.shape, np.uint8)
    middle[len(first) // 6 : -len(first) // 6, first.shape[1] // 6 : -first.shape[1] // 6] = 1
    size, back = second.shape[::-1], cv2.invertAffineTransform(mapping).astype(np.float32)
    shared, own = cv2.warpAffine(middle, mapping, size) > 0, _grain(second)

    def agrees(back: np.ndarray) -> bool:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        laid = _grain(cv2.warpAffine(first, back, size, None, flags, cv2.BORDER_REFLECT))
        evened = (_evened(grain, shared) for grain in (laid, own))
        return min(_correlation(laid[shared], own[shared]), _correlation(*evened)) > needed

    return bool(shared.any()) and (agrees(back) or agrees(_refined(first, second, back)))


def _refined(first: np.ndarray, second: np.ndarray, back: np.ndarray) -> np.ndarray:
    """Corners place a photo to a pixel or two, and grain needs a fraction of one."""
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 1e-3)
    try:
        return cv2.findTransformECC(second, first, back.copy(), cv2.MOTION_AFFINE, stop)[1]
    except cv2.error:  # it does not converge on unlike pictures
        return back


def _grain(grey: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(grey, (0, 0), 0.7) - cv2.GaussianBlur(grey, (0, 0), 1.4)


def _evened(grain: np.ndarray, shared: np.ndarray) -> np.ndarray:
    floor = 0.1 * np.square(grain[shared]).mean() + 1e-9
    return (grain / np.sqrt(cv2.blur(grain * grain, (5, 5)) + floor))[shared]


def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    return float(a @ b / np.sqrt((a @ a) * (b @ b) + 1e-9))
