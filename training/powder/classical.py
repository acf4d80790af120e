"""The paper's support vector and random forest baselines, tuned by grouped cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import TensorProto, helper
from skl2onnx import to_onnx
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import cross_val_predict
from sklearn.svm import SVR

from training.powder.graph import Fitted, GraphBuilder
from training.powder.preprocessing import Preprocessing, View
from training.powder.samples import MOST_TUNING_ROWS, Samples

PREPROCESSINGS = [
    Preprocessing(View(log=False, snv=snv), derivative, window)
    for snv in (False, True)
    for derivative, window in ((0, 0.0), (1, 0.05), (2, 0.08))
]
FOLDS = 4
MOST_FITTING_ROWS = 2000  # for a support vector machine, or one tree: neither scales linearly
TUNING_TREES, TREES = 20, 200


@dataclass(frozen=True)
class ScaledSpectra:
    """Preprocessed spectra, centred and scaled to a total variance of 1."""

    preprocessing: Preprocessing
    centre: np.ndarray
    matrix: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, samples: Samples, preprocessing: Preprocessing) -> "ScaledSpectra":
        viewed = preprocessing.view.apply(samples.spectra)
        centre, matrix = viewed.mean(axis=0), preprocessing.filter(samples.wavelength_nm)
        values = (viewed - centre) @ matrix
        spread = np.sqrt(values.var(axis=0).sum()) + 1e-30
        return cls(preprocessing, centre, matrix / spread, values / spread)

    def node(self, graph: GraphBuilder) -> str:
        return graph.project(self.preprocessing.view, self.centre, self.matrix)


def fit_svr(samples: Samples) -> Fitted:
    samples = samples.at_most(MOST_FITTING_ROWS)
    scale = samples.truth.std() + 1e-6
    machines = [
        SVR(C=cost * scale, gamma=gamma, epsilon=0.02 * scale)
        for cost in (10, 300)
        for gamma in (0.02, 0.2)
    ]
    features, machine = _tuned(samples, machines)
    machine.fit(features.values, samples.truth)
    graph = GraphBuilder(len(samples.wavelength_nm), np.float64)
    distances = graph.squared_distances(features.node(graph), machine.support_vectors_)
    kernel = graph.op("Exp", graph.op("Mul", distances, -machine.gamma))
    estimate = graph.op("Add", graph.op("MatMul", kernel, machine.dual_coef_.T), machine.intercept_)
    recipe = f"{features.preprocessing}; C {machine.C:.3g}, gamma {machine.gamma:g}"
    return graph.finish(estimate, recipe)


def fit_forest(samples: Samples) -> Fitted:
    small = RandomForestRegressor(TUNING_TREES, max_features="sqrt", random_state=0)
    features, forest = _tuned(samples, [small])
    forest.set_params(n_estimators=TREES, max_samples=min(len(samples), MOST_FITTING_ROWS))
    forest.fit(features.values, samples.truth)
    trees = to_onnx(forest, features.values[:1].astype(np.float32)).graph.node[0]
    attributes = {each.name: helper.get_attribute_value(each) for each in trees.attribute}
    graph = GraphBuilder(len(samples.wavelength_nm), np.float64)
    single = graph.op("Cast", features.node(graph), to=TensorProto.FLOAT)
    estimate = graph.op(trees.op_type, single, domain=trees.domain, **attributes)
    return graph.finish(estimate, f"{features.preprocessing}; {TREES} trees")


def _tuned(samples: Samples, regressors: Sequence[Any]) -> tuple[ScaledSpectra, Any]:
    tuning = samples.at_most(MOST_TUNING_ROWS)
    folds = [(np.flatnonzero(~held), np.flatnonzero(held)) for held in tuning.splits(FOLDS)]
    options = [ScaledSpectra.of(tuning, preprocessing) for preprocessing in PREPROCESSINGS]

    def error(option: tuple[ScaledSpectra, Any]) -> float:
        features, regressor = option
        predicted = cross_val_predict(regressor, features.values, tuning.truth, cv=folds)
        return float(np.mean((predicted - tuning.truth) ** 2))

    features, regressor = min(((f, r) for f in options for r in regressors), key=error)
    return ScaledSpectra.of(samples, features.preprocessing), regressor
