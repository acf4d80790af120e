"""Co-occurrence and run-length statistics of an image of grey levels.

Images are uint8. With `levels` grey levels, a pixel of value `levels` is outside the leaf: it is
in no pair and no run.
"""

import numpy as np
from numba import njit

# Row and column steps for 0, 45, 90 and 135 degrees, anticlockwise from the right.
DIRECTIONS = np.array([[0, 1], [-1, 1], [-1, 0], [-1, -1]])
ANGLES = (0, 45, 90, 135)
COOCCURRENCE = ("energy", "inertia", "entropy", "inverse_difference", "correlation")
RUN_LENGTH = (
    "short_run_emphasis",
    "long_run_emphasis",
    "grey_level_nonuniformity",
    "run_length_nonuniformity",
    "run_fraction",
)


def cooccurrence_features(image: np.ndarray, distances: np.ndarray, levels: int) -> np.ndarray:
    """Distances x angles x `COOCCURRENCE`, of symmetric, normalised matrices.

    A diagonal distance d is d rows and d columns. Entropy is in bits.
    """
    _check(image, levels)
    height, width = image.shape
    reach = int(max(distances))
    padded = np.full((height + reach + 1, width + reach), levels, np.uint16)
    padded[:height, :width] = image
    used = int(image.min()), min(int(image.max()) + 1, levels)
    return _cooccurrence_features(padded, np.asarray(distances), *used, levels)


def run_length_matrices(image: np.ndarray, levels: int) -> np.ndarray:
    """Angles x levels x lengths: how many runs have that level and a length of index + 1."""
    _check(image, levels)
    return _count_runs(np.ascontiguousarray(image), levels)[:, :levels, 1:]


def run_length_features(image: np.ndarray, levels: int) -> np.ndarray:
    """Angles x `RUN_LENGTH`."""
    matrices = run_length_matrices(image, levels)
    by_level, by_length = matrices.sum(axis=2).astype(float), matrices.sum(axis=1).astype(float)
    lengths = np.arange(1.0, matrices.shape[2] + 1)
    runs = np.maximum(by_length.sum(axis=1), 1)
    return np.column_stack(
        [
            by_length @ lengths**-2 / runs,
            by_length @ lengths**2 / runs,
            np.sum(by_level**2, axis=1) / runs,
            np.sum(by_length**2, axis=1) / runs,
            runs / np.maximum(by_length @ lengths, 1),
        ]
    )


def _check(image: np.ndarray, levels: int) -> None:
    """The compiled loops do not check their indices."""
    if image.dtype != np.uint8 or image.max() > levels:
        raise ValueError(f"expected uint8 grey levels up to {levels}")


@njit(cache=True, nogil=True)
def _cooccurrence_features(
    padded: np.ndarray, distances: np.ndarray, low: int, high: int, levels: int
) -> np.ndarray:
    features = np.empty((len(distances), 4, 5))
    for index, distance in enumerate(distances):
        counts = _count_pairs(padded, distance, levels + 1)
        for angle in range(4):
            matrix = counts[angle].reshape(levels + 1, levels + 1)
            features[index, angle] = _statistics(matrix[low:high, low:high])
    return features


@njit(cache=True, nogil=True)
def _count_pairs(padded: np.ndarray, distance: int, span: int) -> np.ndarray:
    """The corners of a square give a pair at each angle. The padding takes the place of bounds
    checks, and four independent counts keep the processor busy."""
    pixels, below = padded.ravel(), distance * padded.shape[1]
    rights, lows, diagonals = pixels[distance:], pixels[below:], pixels[below + distance :]
    counts = np.zeros((4, span * span), np.uint32)
    flat, rising, upright, falling = counts[0], counts[1], counts[2], counts[3]
    one, stride = np.uint32(1), np.uint64(span)
    for index in range(len(diagonals)):
        row = np.uint64(pixels[index]) * stride
        right, low = np.uint64(rights[index]), np.uint64(lows[index])
        flat[row + right] += one
        rising[right * stride + low] += one
        upright[row + low] += one
        falling[row + np.uint64(diagonals[index])] += one
    return counts


@njit(cache=True, nogil=True)
def _statistics(counts: np.ndarray) -> tuple[float, float, float, float, float]:
    """One pass over the upper triangle. Every statistic is blind to a shift of the levels."""
    total = squares = inertia = logs = inverse = first = second = 0.0
    for u in range(len(counts)):
        for v in range(u, len(counts)):
            cell = float(counts[u, v]) + float(counts[v, u])
            if cell:
                both = cell if u == v else 2 * cell
                total += both
                squares += both * cell
                inertia += both * (v - u) ** 2
                logs += both * np.log2(cell)
                inverse += both / (1 + v - u)
                first += both * (u + v) / 2
                second += both * (u * u + v * v) / 2
    if not total:
        return 1.0, 0.0, 0.0, 1.0, 1.0  # as for a flat region
    variance = second / total - (first / total) ** 2
    correlation = 1 - inertia / total / (2 * variance) if variance > 1e-12 else 1.0
    entropy = np.log2(total) - logs / total
    return squares / total**2, inertia / total, entropy, inverse / total, correlation


@njit(cache=True, nogil=True)
def _count_runs(image: np.ndarray, levels: int) -> np.ndarray:
    """Each pixel extends its neighbour's run, or ends it and starts its own."""
    height, width = image.shape
    counts = np.zeros((4, levels + 1, max(height, width) + 1), np.int32)
    lengths = np.empty((height, width), np.int32)
    for angle in range(4):
        down, right = DIRECTIONS[angle]
        if down == 0:
            right = -right  # towards the pixels that were already seen
        for row in range(height):
            for column in range(width):
                level, length = image[row, column], 0
                y, x = row + down, column + right
                if y >= 0 and 0 <= x < width and image[y, x] == level:
                    length = lengths[y, x]
                lengths[row, column] = length + 1
                counts[angle, level, length] -= 1
                counts[angle, level, length + 1] += 1
    return counts
