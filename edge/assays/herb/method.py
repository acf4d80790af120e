"""Fits and checks a herb bundle. Each example is one view: a whole photo, or a tile of one."""

from collections.abc import Iterator

import numpy as np

from drivers.photos import read_photo
from edge.assays.herb import tiles
from edge.assays.herb.assay import unit
from edge.assays.herb.examples import select
from edge.assays.identity.fit import fit_identity
from edge.assays.identity.head import Identity
from edge.assays.identity.references import References
from edge.assays.identity.ridge_fit import Kernel, RidgeFit, choose_anchors
from edge.inference.blobs import unpack
from edge.inference.method import Answers, Arrays, Design, Head
from edge.verdict import Verdict

MAX_TILE_ANCHORS = 3000
TILE_MARGIN = 1.6  # how far a limit lies from the usual worst tile, in units of an unusual one
LOWEST_TILE_LIMIT = 0.15
PLAINLY_ANOTHER_HERB = 0.75


class HerbMethod:
    def count(self, examples: Arrays) -> int:
        return len(examples["labels"])

    def inputs(self, design: Design, examples: Arrays, rows: np.ndarray) -> Iterator[np.ndarray]:
        for row in rows:
            yield read_photo(unpack(examples["jpegs"], examples["offsets"], [row])[0])

    def select(self, examples: Arrays, rows: np.ndarray) -> Arrays:
        return select(examples, rows)

    def fit(self, design: Design, examples: Arrays, outputs: np.ndarray) -> Head:
        features, references, whole = unit(outputs), References.of(examples), ~examples["is_tile"]
        head = fit_identity(features[whole], references[whole], design.labels)
        arrays, limits = _fit_tiles(features, references, ~whole, len(design.labels))
        return Head(
            {**head.arrays, **arrays}, {**head.thresholds, "tile_limits": limits}, head.validation
        )

    def answer(self, design: Design, head: Head, examples: Arrays, outputs: np.ndarray) -> Answers:
        """A tile answers for its photo, which must be among the examples to pass."""
        features, labels, is_tile = unit(outputs), examples["labels"], examples["is_tile"]
        whole = Identity(head, design.labels).answers(features[~is_tile], labels[~is_tile])
        assert whole.top1 is not None
        assert whole.wrong_passes is not None
        verdicts = np.full(len(labels), Verdict.PASS.value, whole.verdicts.dtype)
        top1, wrong_passes = labels.copy(), np.zeros((len(labels), len(design.labels)), bool)
        verdicts[~is_tile], top1[~is_tile] = whole.verdicts, whole.top1
        wrong_passes[~is_tile] = whole.wrong_passes
        if check := tiles.TileCheck.of(head):
            odd = check.odd(features[is_tile], labels[is_tile])
            verdicts[np.flatnonzero(is_tile)[odd]] = Verdict.REVIEW.value
        return Answers(verdicts, top1, wrong_passes, score=whole.score)


def _fit_tiles(
    features: np.ndarray, references: References, is_tile: np.ndarray, classes: int
) -> tuple[Arrays, list[float] | None]:
    """Tiles get scores of their own, so that a background tile never vouches for a whole photo."""
    if not is_tile.any():
        return {}, None
    rows = choose_anchors(references.labels, is_tile, MAX_TILE_ANCHORS)
    anchors, tried = references[rows], is_tile[rows]
    if (tried & anchors.unseen).any():
        tried = tried & anchors.unseen
    fit = RidgeFit(features[rows], anchors.labels, classes, Kernel())
    odd = tiles.oddness(fit.scores_without(anchors.split_units())[tried], anchors.labels[tried])
    photos, photo_of_tile = np.unique(anchors.names[tried], return_inverse=True)
    worst = np.full((len(photos), 2), -np.inf)
    np.maximum.at(worst, photo_of_tile, odd)
    usual, unusual, rare = np.quantile(worst, [0.5, 0.95, 0.99], axis=0)
    limits = np.maximum(usual + TILE_MARGIN * (unusual - usual), LOWEST_TILE_LIMIT)
    limits[0] = min(limits[0], max(rare[0], PLAINLY_ANOTHER_HERB))
    return fit.ridge.to_arrays(tiles.PREFIX), limits.tolist()


METHOD = HerbMethod()
