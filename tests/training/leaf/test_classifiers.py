import numpy as np
import pytest
from sklearn import metrics

from edge.inference.onnx_runtime import OnnxRunner
from training.leaf.classifiers import TITLES, RegionVote, chi_square
from training.leaf.comparison import Outcome, cross_validate
from training.leaf.graphs import texture_graph


def test_chi_square_is_that_of_the_contingency_table():
    labels = np.repeat([0, 1], 20)
    telling, useless = np.arange(40.0), np.tile(np.arange(20.0), 2)
    assert chi_square(np.column_stack([telling, useless, np.ones(40)]), labels) == pytest.approx(
        [40, 0, 0]
    )


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", TITLES)
def test_each_classifier_keeps_the_telling_features_and_its_graph_votes_alike(name, classes):
    labels = np.arange(12) % classes
    features = np.random.default_rng(0).normal(size=(12, 5, 62)).astype(np.float32)
    features[:, :, 40:44] += 4 * labels[:, None, None]
    vote = RegionVote.fit(features, labels, name)
    assert set(vote.kept[:4]) == {40, 41, 42, 43}
    votes = vote.votes(features, classes)
    assert votes.argmax(1).tolist() == labels.tolist()
    served = OnnxRunner(texture_graph(vote, features)).run(features)
    assert served[:, :classes] == pytest.approx(votes, abs=1e-4)


def test_the_measures_are_scikit_learns():
    random = np.random.default_rng(0)
    labels = random.choice(4, 200, p=[0.5, 0.3, 0.1, 0.1])
    scores = random.random((200, 4)) + 0.4 * np.eye(4)[labels]
    scores /= scores.sum(1, keepdims=True)
    found, named = Outcome(labels, scores, 0).measures(), scores.argmax(1)
    expected = (
        metrics.cohen_kappa_score(labels, named),
        *metrics.precision_recall_fscore_support(labels, named, average="weighted")[:3],
        metrics.roc_auc_score(labels, scores, average="weighted", multi_class="ovr"),
        np.mean([np.mean(named[labels != label] == label) for label in labels]),
    )
    names = ("kappa", "precision", "recall", "f_measure", "roc_area", "fp_rate")
    assert [found[name] for name in names] == pytest.approx(expected)


def test_cross_validation_holds_out_each_group_whole_and_once():
    examples = {"labels": np.arange(60) // 30, "groups": np.arange(60) // 2}
    held_out = []

    def learner(fitted, held):
        assert not set(fitted["groups"]) & set(held["groups"])
        held_out.append(held["groups"])
        return np.eye(2)[held["labels"]]

    assert cross_validate(examples, learner).right.count == 60
    assert len(held_out) == 10
    assert sorted(np.concatenate(held_out)) == examples["groups"].tolist()
