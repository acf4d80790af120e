"""The texture method's learning: chi-square ranking, one of five classifiers, and a vote."""

import warnings
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy.stats import rankdata
from scipy.stats.contingency import chi2_contingency, crosstab
from sklearn.ensemble import BaggingClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

ClassifierName = Literal["mlp", "boosting", "bagging", "forest", "logistic"]
TITLES: dict[ClassifierName, str] = {
    "mlp": "MLP",
    "boosting": "Gradient boosting on log loss",
    "bagging": "Bagging",
    "forest": "Random forest",
    "logistic": "Logistic",
}
KEPT_FEATURES = 14
BINS = 10
MOST_ALIKE = 0.9  # rank correlation, above which a feature only repeats another


@dataclass(frozen=True)
class RegionVote:
    """Features are leaves x regions x features throughout."""

    kept: np.ndarray  # feature indices, best first
    scaler: StandardScaler
    classifier: Any

    @classmethod
    def fit(
        cls, features: np.ndarray, labels: np.ndarray, name: ClassifierName, seed: int = 0
    ) -> "RegionVote":
        regions, truth = np.concatenate(features), np.repeat(labels, features.shape[1])
        kept = repeats_last(regions, ranking(regions, truth))[:KEPT_FEATURES]
        scaler = StandardScaler().fit(regions[:, kept])
        classifier = new_classifier(name, seed)
        with warnings.catch_warnings():
            # The votes have settled long before the weights do.
            warnings.simplefilter("ignore", ConvergenceWarning)
            classifier.fit(scaler.transform(regions[:, kept]), truth)
        return cls(kept, scaler, classifier)

    def votes(self, features: np.ndarray, classes: int) -> np.ndarray:
        """Each leaf's class probabilities: the mean over its regions."""
        regions = self.scaler.transform(np.concatenate(features)[:, self.kept])
        votes = np.zeros((len(regions), classes))
        votes[:, self.classifier.classes_] = self.classifier.predict_proba(regions)
        return votes.reshape(*features.shape[:2], classes).mean(axis=1)


def ranking(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.argsort(-chi_square(features, labels), kind="stable")


def repeats_last(features: np.ndarray, ranked: np.ndarray) -> np.ndarray:
    """A statistic ranks alike at each distance and angle, and so would take every place."""
    ranks = StandardScaler().fit_transform(rankdata(features, axis=0))
    alike = np.abs(ranks.T @ ranks) / len(ranks) > MOST_ALIKE
    distinct: list[int] = []
    for feature in ranked:
        if not alike[feature, distinct].any():
            distinct.append(feature)
    return np.r_[distinct, ranked[~np.isin(ranked, distinct)]]


def chi_square(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Of each column's contingency table with the class, in bins of equal count."""
    edges = np.quantile(features, np.arange(1, BINS) / BINS, axis=0)
    tables = (
        crosstab(np.searchsorted(cuts, column), labels).count
        for cuts, column in zip(edges.T, features.T, strict=True)
    )
    return np.array([chi2_contingency(table, correction=False).statistic for table in tables])


def new_classifier(name: ClassifierName, seed: int) -> Any:
    classifiers = {
        # At the paper's fixed rate of 0.4, descent ends wherever its last batch threw it.
        "mlp": MLPClassifier((18,), activation="logistic", solver="lbfgs", alpha=0.3),
        "boosting": GradientBoostingClassifier(n_estimators=30, learning_rate=0.3, max_depth=2),
        "bagging": BaggingClassifier(DecisionTreeClassifier(min_samples_leaf=2)),
        "forest": RandomForestClassifier(),
        "logistic": LogisticRegression(max_iter=1000),
    }
    return classifiers[name].set_params(random_state=seed)
