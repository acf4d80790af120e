"""Each architecture from samples to a served bundle."""

from dataclasses import replace

import numpy as np
import pytest

from drivers.errors import ConfigError
from export.pipeline import export_bundle
from export.tensorrt_rules import violations
from tests.support.powder import NM, assay_of, blends
from training.powder import classical, cnn
from training.powder.architectures import ARCHITECTURES, Architecture
from training.powder.fitting import train
from training.powder.samples import Samples

CPU_ONLY = {"auto", "svr", "rf"}


def samples_of(made):
    return Samples(NM, made.spectra, made.truth, made.lots)


TRAINING = samples_of(blends(range(12), levels=(0, 20, 40)))
NEW = samples_of(blends(range(100, 110), levels=(0, 20, 40)))


@pytest.fixture
def brief(monkeypatch):
    """Two folds, and for a network a few dozen steps."""
    monkeypatch.setattr(cnn, "MOST_STEPS", 40)
    monkeypatch.setattr(cnn, "LAST_LAYER_BATCHES", 16)
    monkeypatch.setattr(classical, "TUNING_TREES", 3)
    monkeypatch.setattr(classical, "TREES", 40)
    for name, each in ARCHITECTURES.items():
        monkeypatch.setitem(ARCHITECTURES, name, replace(each, folds=2))


@pytest.mark.usefixtures("brief")
@pytest.mark.parametrize(
    ("arch", "most_error"), [("auto", 1), ("pls", 1), ("svr", 2), ("rf", 4), ("cnn", 3)]
)
def test_it_learns_and_is_exported_for_both_targets_or_marked(arch, most_error, tmp_path):
    bundle = export_bundle(train(TRAINING, arch, {}), tmp_path / "model")
    assert bool(bundle.manifest.cpu_only) == (arch in CPU_ONLY)
    assert ("tensorrt" in bundle.manifest.graphs) == (arch not in CPU_ONLY)
    assay = assay_of(bundle.folder)
    estimates = [assay.judge_spectrum(NM, each, None).figures.estimate_pct for each in NEW.spectra]
    assert np.sqrt(np.mean((estimates - NEW.truth) ** 2)) < most_error


@pytest.mark.usefixtures("brief")
@pytest.mark.parametrize("arch", ["cnn-raw", "cnn-d1", "cnn-d2", "cnn-compact"])
def test_the_other_networks_learn_and_suit_tensorrt(arch):
    fitted = ARCHITECTURES[arch].fit(TRAINING)
    assert violations(fitted.graph) == []
    assert np.corrcoef(fitted.predict(NEW.spectra), NEW.truth)[0, 1] > 0.7


def test_the_network_reads_blends_between_its_training_levels(monkeypatch):
    monkeypatch.setattr(cnn, "MOST_STEPS", 100)
    fitted = cnn.fit(TRAINING, (0, 1, 2), most_bands=36)
    between = samples_of(blends(range(100, 110), levels=(5, 10, 30)))
    assert np.sqrt(np.mean((fitted.predict(between.spectra) - between.truth) ** 2)) < 1.5


def test_the_network_has_the_papers_size():
    samples = Samples(np.linspace(900, 1700, 512), np.eye(2, 512, dtype="f4"), np.ones(2), [0, 1])
    network = cnn.Network(samples, (0, 1, 2), cnn.MOST_BANDS)
    assert round(sum(each.numel() for each in network.parameters()) / 1e6, 1) == 12.4


def test_the_default_does_not_snap_to_the_training_levels():
    between = samples_of(blends(range(100, 120), levels=(5,)))
    fitted = ARCHITECTURES["auto"].fit(samples_of(blends(range(16), levels=range(0, 101, 20))))
    assert fitted.predict(between.spectra).mean() == pytest.approx(5, abs=0.4)


@pytest.mark.usefixtures("brief")
def test_a_forest_that_snaps_to_levels_cannot_be_given_a_limit_between_them(tmp_path):
    trained = train(samples_of(blends(range(12), levels=(0, 50, 100))), "rf", {})
    bundle = export_bundle(trained, tmp_path / "model")
    assert bundle.head("onnxruntime").validation["rmsecv_pct"] < 5
    with pytest.raises(ConfigError, match="cannot resolve"):
        assay_of(bundle.folder).check_limit(15)


def test_no_out_of_fold_prediction_has_seen_its_group(monkeypatch):
    class Witness:
        """Predicts 1 for a spectrum whose lot it was trained on."""

        graph, recipe = b"", ""

        def __init__(self, samples):
            self.lots = samples.groups

        def predict(self, spectra):
            rows = (spectra[:, None] == TRAINING.spectra).all(axis=2).argmax(axis=1)
            return np.isin(TRAINING.groups[rows], self.lots).astype(float)

    monkeypatch.setattr(Architecture, "fit", lambda self, samples: Witness(samples))
    examples = train(TRAINING, "pls", {}).examples
    assert examples["fitted"].all()
    assert not examples["out_of_fold"].any()


SCATTER = np.resize([-0.1, 0.1], len(TRAINING))
WEIGHED_AT_TWO_LEVELS = replace(TRAINING, truth=np.where(TRAINING.truth, 20 + SCATTER, 0))


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        (TRAINING.select(np.arange(9)), "10 different spectra"),
        (replace(TRAINING, groups=TRAINING.groups % 2), "3 groups"),
        (TRAINING.select(TRAINING.truth == 0), "nothing to learn"),
        (TRAINING.select(TRAINING.truth != 20), "a third level"),
        (WEIGHED_AT_TWO_LEVELS, "a third level"),
    ],
)
def test_too_little_to_learn_from_is_refused(samples, message):
    with pytest.raises(ConfigError, match=message):
        train(samples, "auto", {})
