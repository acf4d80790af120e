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
    features = np.random.default_rng(0).normal(size=(12, 5, 65)).astype(np.float32)
    features[:, :, 40:44] += 2 * labels[:, None, None]
    vote = RegionVote.fit(features, labels, name)
    assert set(vote.kept[:4]) == {40, 41, 42, 43}
    votes = vote.votes(features, classes)
    assert votes.argmax(1).tolist() == labels.tolist()
    served = OnnxRunner(texture_graph(vote, features)).run(features)
    assert served[:, :classes] == pytest.approx(votes, abs=1e-4)


def test_repeats_of_one_feature_do_not_crowd_out_a_weaker_one():
    """Twenty columns tell the odd species from the even, and only the last tells the rest."""
    labels = np.arange(80) % 4
    random = np.random.default_rng(0)
    strong = 9 * (labels % 2)[:, None, None] + random.normal(size=(80, 5, 1))
    weak = 2.5 * (labels // 2)[:, None, None] + random.normal(size=(80, 5, 1))
    features = np.dstack([strong + random.normal(0, 0.05, (80, 5, 20)), weak])
    vote = RegionVote.fit(features[:40], labels[:40], "mlp")
    assert (vote.kept[1], len(set(vote.kept))) == (20, 14)
    assert np.mean(vote.votes(features[40:], 4).argmax(1) == labels[40:]) > 0.9


def test_the_mlp_settles_whatever_its_seed():
    labels = np.arange(60) % 3
    noise = np.random.default_rng(0).normal(size=(60, 5, 2))
    features = noise + 0.7 * labels[:, None, None]
    votes = [RegionVote.fit(features, labels, "mlp", seed).votes(features, 3) for seed in range(4)]
    assert np.ptp(np.mean(votes, axis=1), axis=0).max() < 0.01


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
