"""The default: an average of Gaussian processes, weighted by their errors on held-out groups.

Candidates differ in preprocessing, spectral span and kernel. No single choice among hundreds is
trustworthy on a few samples, so the choice is repeated on resampled groups and averaged.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from training.powder import process
from training.powder.graph import Fitted, Graph
from training.powder.preprocessing import Preprocessing, candidates
from training.powder.samples import Samples

SPANS = ((0.0, 1.0), (0.0, 0.5), (0.25, 0.75), (0.5, 1.0))  # shares of the bands
LENGTHS = (None, 4.0, 12.0)  # in the spread of the samples; None is a straight line
MOST_TUNING_ROWS = 240
RESAMPLES, PICKS = 40, 5
MOST_MEMBERS = 20
MOST_COMPONENTS = 48


@dataclass(frozen=True)
class Member:
    preprocessing: Preprocessing
    span: tuple[float, float]
    length: float | None
    noise: float

    def __str__(self) -> str:
        kernel = "linear" if self.length is None else "Matern"
        return f"{self.preprocessing}, bands {self.span[0]:.0%}-{self.span[1]:.0%}, {kernel}"


def fit(samples: Samples) -> Fitted:
    samples = samples.distinct()
    tuning = samples.at_most(MOST_TUNING_ROWS)
    errors = dict(_held_out_errors(tuning, candidates(samples.spectra)))
    votes = _votes(np.array(list(errors.values())), tuning.groups)
    chosen = np.argsort(-votes, kind="stable")[: min(MOST_MEMBERS, np.count_nonzero(votes))]
    members = [list(errors)[index] for index in chosen]
    shares = votes[chosen] / votes[chosen].sum()
    # Nearly noiseless kernels cancel large weights against each other, which float32 cannot.
    graph = Graph(len(samples.wavelength_nm), np.float64)
    terms = [
        graph.op("Mul", _add_member(graph, member, samples), share)
        for member, share in zip(members, shares, strict=True)
    ]
    recipe = f"{len(members)} Gaussian processes, led by {members[0]} ({shares[0]:.0%})"
    return graph.finish(graph.op("Sum", *terms), recipe)


def _held_out_errors(
    samples: Samples, preprocessings: list[Preprocessing]
) -> Iterator[tuple[Member, np.ndarray]]:
    blocks = process.blocks_by_size(samples.groups)
    for preprocessing in preprocessings:
        features = preprocessing.apply(samples.wavelength_nm, samples.spectra)
        features -= features.mean(axis=0)
        for span in SPANS:
            points = _within(features, span)
            gram = points @ points.T / _spread(points) ** 2
            own = np.diag(gram)
            distances = np.sqrt(np.maximum(own[:, None] + own - 2 * gram, 0))
            for length in LENGTHS:
                kernel = gram if length is None else process.matern(distances, length)
                for noise, errors in process.held_out_errors(kernel, samples.truth, blocks).items():
                    yield Member(preprocessing, span, length, noise), errors


def _votes(errors: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """How often greedy averaging picks each candidate, over Bayesian bootstraps of the groups."""
    _, group = np.unique(groups, return_inverse=True)
    rng = np.random.default_rng(0)
    votes = np.zeros(len(errors))
    for _ in range(RESAMPLES):
        weights = rng.exponential(size=group.max() + 1)[group]
        alone, total = errors**2 @ weights, np.zeros(len(group))
        for _ in range(PICKS):
            pick = np.argmin(alone + 2 * errors @ (weights * total))
            total += errors[pick]
            votes[pick] += 1
    return votes


def _add_member(graph: Graph, member: Member, samples: Samples) -> str:
    view = member.preprocessing.view
    viewed = view.apply(samples.spectra)
    centre = viewed.mean(axis=0)
    matrix = _within(member.preprocessing.filter(samples.wavelength_nm), member.span)
    points = (viewed - centre) @ matrix
    matrix, points = matrix / _spread(points), points / _spread(points)
    if member.length is None:
        weights, intercept = process.ridge(points, samples.truth, member.noise)
        return graph.op("Add", graph.project(view, centre, matrix @ weights[:, None]), intercept)
    axes = np.linalg.eigh(points.T @ points)[1][:, -MOST_COMPONENTS:]
    centres, weights, intercept = process.fit_matern(
        points @ axes, samples.truth, member.length, member.noise
    )
    scores = graph.project(view, centre, matrix @ axes)
    kernel = process.matern_node(graph, scores, centres, member.length)
    return graph.op("Add", graph.op("MatMul", kernel, weights[:, None]), intercept)


def _within(columns: np.ndarray, span: tuple[float, float]) -> np.ndarray:
    count = columns.shape[1]
    return columns[:, int(span[0] * count) : int(span[1] * count)]


def _spread(points: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.sum(points**2, axis=1)))) + 1e-30
