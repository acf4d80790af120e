"""Small statistics that the guard, the interval and the map share."""

import numpy as np

MAD_TO_SIGMA = 1.4826


def student_quantile(probability: float, freedom: int) -> float:
    from scipy.special import stdtrit  # only fitting needs SciPy, which is slow to import

    return float(stdtrit(freedom, probability))


def robust_sigma(values: np.ndarray) -> np.ndarray:
    """The standard deviation along the first axis, unmoved by a minority of outliers."""
    return MAD_TO_SIGMA * np.median(np.abs(values - np.median(values, axis=0)), axis=0)
