"""Small statistics that the guard, the interval and the map share."""

import numpy as np

MAD_TO_SIGMA = 1.4826


def student_quantile(probability: float, freedom: int) -> float:
    from scipy.special import stdtrit  # only fitting needs SciPy, which is slow to import

    return float(stdtrit(freedom, probability))


def median(values: np.ndarray) -> np.ndarray:
    """Along the first axis. Of two middle values the upper, which is several times faster."""
    middle = len(values) // 2
    return np.partition(values, middle, axis=0)[middle]


def robust_sigma(values: np.ndarray) -> np.ndarray:
    """The standard deviation along the first axis, unmoved by a minority of outliers."""
    return MAD_TO_SIGMA * median(np.abs(values - median(values)))
