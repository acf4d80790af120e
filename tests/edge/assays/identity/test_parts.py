import numpy as np
import pytest

from drivers.errors import ConfigError
from edge.assays.groups import grouped_folds
from edge.assays.identity.fitting.ridge_fit import Kernel, RidgeFit
from edge.assays.identity.ids import check_id
from edge.assays.identity.retrieval import Index


def test_scores_without_a_unit_equal_a_fit_without_it():
    random = np.random.default_rng(0)
    labels, units = np.arange(60) % 3, random.integers(12, size=60)
    features, targets = random.normal(size=(60, 5)) + labels[:, None], np.eye(3)[labels]
    anchors = Kernel().space(features).place(features)
    fit = RidgeFit(anchors, targets, Kernel().penalty)
    gram, held = np.exp(-np.square(anchors[:, None] - anchors).sum(2, dtype=float)), units == 4
    rest = gram[np.ix_(~held, ~held)] + Kernel().penalty * np.eye(np.sum(~held))
    expected = gram[np.ix_(held, ~held)] @ np.linalg.solve(rest, targets[~held])
    np.testing.assert_allclose(fit.scores_without(units)[held], expected, atol=1e-3)


def test_a_search_gives_the_nearest_in_order():
    entries = np.random.default_rng(0).normal(size=(500, 8)).astype(np.float32)
    index, query = Index(np.empty(0), entries), entries[7] + 0.1
    rows, distances = index.search(query, 6)
    exact = np.linalg.norm(entries - query, axis=1)
    assert rows.tolist() == exact.argsort()[:6].tolist()
    np.testing.assert_allclose(distances, exact[rows])
    assert len(index.search(query, 900)[0]) == 500


def test_folds_keep_groups_whole_and_share_out_each_class():
    groups = np.arange(120) // 3
    labels = groups // 10
    folds = grouped_folds(groups, 5, labels)
    assert all(len(set(folds[groups == group])) == 1 for group in range(40))
    assert all(np.bincount(folds[labels == label]).tolist() == [6] * 5 for label in range(4))


def test_an_id_is_composed_and_trimmed():
    assert check_id(" pe\u0301ony 白芍 ") == "p\u00e9ony 白芍"


@pytest.mark.parametrize("text", ["", " ", "a/b", "a\\b", "a\x1b[2J", "x" * 65, "GOJI"])
def test_bad_ids_are_refused(text):
    with pytest.raises(ConfigError):
        check_id(text, ["goji"])
