"""Co-occurrence features of one leaf against scikit-image: `python -m benchmarks.speed_leaf`."""

from functools import partial

import cv2
import numpy as np
from skimage.feature import graycomatrix, graycoprops

from benchmarks.timing import race
from edge.measure.leaf_texture import DISTANCES, LEVELS, REGIONS
from edge.measure.texture import cooccurrence_features

SIDE = 280
PROPERTIES = ("ASM", "contrast", "entropy", "homogeneity", "correlation")


def mottled_regions(levels: int) -> list[np.ndarray]:
    """Smooth shading with fine grain, over about a third of the grey scale, as on a leaf."""
    random = np.random.default_rng(0)
    shadings = (cv2.resize(random.normal(90, 15, (20, 20)), (SIDE, SIDE)) for _ in range(REGIONS))
    return [(random.normal(shading, 2) * levels / 256).astype(np.uint8) for shading in shadings]


def ours(regions: list[np.ndarray], levels: int) -> None:
    for region in regions:
        cooccurrence_features(region, DISTANCES, levels)


def scikit_image(regions: list[np.ndarray], levels: int) -> None:
    for region in regions:
        matrices = graycomatrix(
            region, DISTANCES, np.arange(4) * np.pi / 4, levels, symmetric=True, normed=True
        )
        for name in PROPERTIES:
            graycoprops(matrices, name)


def main() -> None:
    for levels in (256, LEVELS):
        regions = mottled_regions(levels)
        race(
            f"Leaf texture: 5 regions of {SIDE} px, 5 distances, 4 angles, {levels} levels",
            {
                "herbscreen": partial(ours, regions, levels),
                "scikit-image": partial(scikit_image, regions, levels),
            },
        )


if __name__ == "__main__":
    main()
