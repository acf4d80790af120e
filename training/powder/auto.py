"""The default: an average of Gaussian processes, weighted by their held-out errors.

Candidates differ in preprocessing, spectral span and kernel. On a few samples the best of hundreds
is mostly the luckiest, and fails on new lots, so all the good ones have a say.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.spatial.distance import pdist, squareform

from training.powder import process
from training.powder.graph import Fitted, GraphBuilder
from training.powder.levels import inner_levels
from training.powder.preprocessing import Preprocessing, candidates
from training.powder.relevance import learned_metric
from training.powder.samples import MOST_TUNING_ROWS, Samples

SPANS = ((0.0, 1.0), (0.0, 0.5), (0.25, 0.75), (0.5, 1.0))  # shares of the bands
LENGTHS = (None, 4.0, 12.0)  # in the spread of the samples; None is a straight line
SHARPNESS = 3  # a candidate with twice the squared error has an eighth of the say
SEATS = 32
MOST_COMPONENTS = 48
LEARNERS, MOST_LEARNED, LEARNERS_HANDICAP = 4, 0.7, 0.75


@dataclass(frozen=True)
class Window:
    preprocessing: Preprocessing
    span: tuple[float, float]

    def __str__(self) -> str:
        return f"{self.preprocessing}, bands {self.span[0]:.0%}-{self.span[1]:.0%}"


@dataclass(frozen=True)
class Voter:
    window: Window
    length: float | None
    noise: float

    def __str__(self) -> str:
        return f"{self.window}, {'linear' if self.length is None else 'Matern'}"


@dataclass(frozen=True)
class Learner:
    """A member with a metric of its own."""

    window: Window
    metric: np.ndarray
    noise: float
    errors: np.ndarray


def fit(samples: Samples) -> Fitted:
    samples = samples.distinct()
    tuning = samples.at_most(MOST_TUNING_ROWS)
    groups = [np.flatnonzero(tuning.groups == group) for group in np.unique(tuning.groups)]
    blocks = process.blocks_by_size(groups + inner_levels(tuning.truth))
    errors = dict(_held_out_errors(tuning, candidates(samples.spectra), blocks))
    seats = _seats(errors)
    best = dict.fromkeys(
        each.window for each in sorted(errors, key=lambda m: errors[m] @ errors[m])
    )
    learners = [_learner(window, tuning, blocks) for window in islice(best, LEARNERS)]
    learned = _learners_share(
        learners, np.mean([errors[each] for each in seats.elements()], axis=0)
    )
    # Nearly noiseless kernels cancel large weights against each other, which float32 cannot.
    graph = GraphBuilder(len(samples.wavelength_nm), np.float64)
    terms = [
        _learned_term(graph, each, learned / LEARNERS, samples) for each in learners if learned
    ]
    for window in dict.fromkeys(member.window for member in seats):
        shares = {m: (1 - learned) * n / SEATS for m, n in seats.items() if m.window == window}
        terms += _terms(graph, window, shares, samples)
    ((leader, count),) = seats.most_common(1)
    recipe = f"{len(seats)} Gaussian processes, led by {leader} ({count / SEATS:.0%})"
    recipe += f"; {learned:.0%} from {LEARNERS} more with learned metrics" if learned else ""
    return graph.finish(graph.op("Sum", *terms), recipe)


def _learner(window: Window, samples: Samples, blocks: list[np.ndarray]) -> Learner:
    features = window.preprocessing.apply(samples.wavelength_nm, samples.spectra)
    features = _within(features - features.mean(axis=0), window.span)
    metric = learned_metric(features, samples.truth)
    kernel = process.matern(squareform(pdist(features @ metric)), 1)
    noise, errors = next(iter(process.held_out_errors(kernel, samples.truth, blocks).items()))
    return Learner(window, metric, noise, errors)


def _learners_share(learners: list[Learner], others: np.ndarray) -> float:
    """Their metrics have seen the held-out rows, so they must be well ahead to get a say."""
    own = np.mean([each.errors for each in learners], axis=0)
    odds = min(LEARNERS_HANDICAP * (others @ others) / (own @ own + 1e-30), 10) ** 8
    return round(float(MOST_LEARNED * odds / (1 + odds)), 1)


def _learned_term(graph: GraphBuilder, learner: Learner, share: float, samples: Samples) -> str:
    preprocessing, span = learner.window.preprocessing, learner.window.span
    viewed = preprocessing.view.apply(samples.spectra)
    centre = viewed.mean(axis=0)
    matrix = _within(preprocessing.filter(samples.wavelength_nm), span) @ learner.metric
    centres, weights, intercept = process.fit_matern(
        (viewed - centre) @ matrix, samples.truth, 1, learner.noise
    )
    kernel = process.matern_node(
        graph, graph.project(preprocessing.view, centre, matrix), centres, 1
    )
    return graph.op("Add", graph.op("MatMul", kernel, share * weights[:, None]), share * intercept)


def _held_out_errors(
    samples: Samples, preprocessings: list[Preprocessing], blocks: list[np.ndarray]
) -> Iterator[tuple[Voter, np.ndarray]]:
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
                    yield Voter(Window(preprocessing, span), length, noise), errors


def _seats(errors: dict[Voter, np.ndarray]) -> Counter[Voter]:
    """A few members whose plain mean predicts as the weighted mean of all does (herding)."""
    members, table = list(errors), np.array(list(errors.values()))
    squared = np.mean(table**2, axis=1) + 1e-30
    say = (squared.min() / squared) ** SHARPNESS
    dissent = table - say @ table / say.sum()
    alone, together = np.sum(dissent**2, axis=1), np.zeros(table.shape[1])
    seats: Counter[Voter] = Counter()
    for _ in range(SEATS):
        pick = np.argmin(alone + 2 * dissent @ together)
        together += dissent[pick]
        seats[members[pick]] += 1
    return seats


def _terms(
    graph: GraphBuilder, window: Window, shares: dict[Voter, float], samples: Samples
) -> Iterator[str]:
    """Each member's share of the estimate. Those of one window share its projection."""
    view = window.preprocessing.view
    viewed = view.apply(samples.spectra)
    centre = viewed.mean(axis=0)
    matrix = _within(window.preprocessing.filter(samples.wavelength_nm), window.span)
    points = (viewed - centre) @ matrix
    matrix, points = matrix / _spread(points), points / _spread(points)
    axes = np.linalg.eigh(points.T @ points)[1][:, -MOST_COMPONENTS:]
    scores = None
    for member, share in shares.items():
        if member.length is None:
            weights, intercept = process.ridge(points, samples.truth, member.noise)
            term = graph.project(view, centre, share * matrix @ weights[:, None])
        else:
            centres, weights, intercept = process.fit_matern(
                points @ axes, samples.truth, member.length, member.noise
            )
            scores = scores or graph.project(view, centre, matrix @ axes)
            kernel = process.matern_node(graph, scores, centres, member.length)
            term = graph.op("MatMul", kernel, share * weights[:, None])
        yield graph.op("Add", term, share * intercept)


def _within(columns: np.ndarray, span: tuple[float, float]) -> np.ndarray:
    count = columns.shape[1]
    return columns[:, int(span[0] * count) : int(span[1] * count)]


def _spread(points: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.sum(points**2, axis=1)))) + 1e-30
