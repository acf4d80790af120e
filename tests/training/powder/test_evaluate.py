import json

import numpy as np
import pytest

from drivers.errors import ConfigError
from tests.support.powder import DEMO, NM, assay_of, blends, write_table
from training.evaluate import evaluate
from training.powder import evaluation
from training.powder.cli import train_powder


@pytest.fixture
def report_of(tmp_path):
    def run(data, model, **options):
        evaluate(data, model, tmp_path / "report", **options)
        page, figures = (tmp_path / "report" / f"report.{kind}" for kind in ("html", "json"))
        return page.read_text(encoding="utf-8"), json.loads(figures.read_text(encoding="utf-8"))

    return run


def test_the_report_of_a_model(report_of, pls, tmp_path, monkeypatch):
    monkeypatch.setattr(evaluation, "QUICK", ["pls", "svr"])
    made = blends([100, 101, 102, 103])
    spectra = np.vstack([made.spectra, blends(range(8)).spectra[:1]])
    truth = np.append(made.truth, 0)
    data = write_table(tmp_path / "test.csv", spectra, ludisia_pct=truth)
    talc = write_table(tmp_path / "talc.csv", blends([104], (10, 20), adulterant="talc").spectra)
    page, figures = report_of(data, pls, limit=9, unknown=[talc])

    assay = assay_of(pls)
    errors = [assay.judge_spectrum(NM, each, 5).figures.estimate_pct for each in spectra] - truth
    assert figures["rmsep"] == pytest.approx(np.sqrt(np.mean(errors**2)), abs=1e-3)
    assert figures["bias"] == pytest.approx(errors.mean(), abs=1e-3)
    assert figures["r2"] == pytest.approx(1 - figures["mse"] / truth.var())
    assert figures["architectures"]["pls"]["rmsep"] == pytest.approx(figures["rmsep"], abs=1e-3)
    assert list(figures["architectures"]) == ["pls", "svr"]
    assert (figures["repeats_of_training"], figures["without_repeats"]["count"]) == (1, 20)
    assert figures["coverage"]["rate"] > 0.8
    by_level = {each["level_pct"]: each["rate"] for each in figures["passes_by_level"]}
    assert (by_level[0], by_level[10], figures["unknown_passed"]["count"]) == (1, 0, 0)
    assert max(figures["wavelengths"]["weight"]) == 1
    assert page.count("<img") == 4


def test_the_report_of_a_guard_counts_by_label_and_keeps_text_as_text(report_of, tmp_path):
    genuine = write_table(tmp_path / "genuine.csv", blends(range(30), (0,)).spectra)
    train_powder(genuine, tmp_path / "guard")
    data = write_table(tmp_path / "t.csv", blends([100], (0, 30)).spectra, kind=["good", "<b>bad"])
    page, figures = report_of(data, tmp_path / "guard", target="kind")
    assert {kind: n["count"] for kind, n in figures["passed"].items()} == {"good": 1, "<b>bad": 0}
    assert "<b>" not in page


def test_a_shipped_model_keeps_no_blends_to_compare_on(report_of, table):
    with pytest.raises(ConfigError, match="--compare"):
        report_of(table, DEMO, compare=True)
