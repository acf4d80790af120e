import json
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from edge.reasons import catalogue
from edge.result import Figures, Finding, Provenance, Result, conclude
from edge.verdict import Reason, Verdict

REASONS = {verdict: Reason(f"is_{verdict}", verdict, f"It is {verdict}", "") for verdict in Verdict}
WORST_FIRST = ["fail", "review", "invalid", "not_screened", "pass"]


def finding(verdict, demo_only=False, **figures):
    provenance = Provenance("herb", "model-1", "cpu", demo_only)
    return Finding((REASONS[verdict],), Figures(**figures), provenance)


@given(st.lists(st.sampled_from(Verdict), min_size=1, max_size=4))
def test_a_sample_takes_the_worst_of_its_assays(verdicts):
    result = conclude([finding(verdict) for verdict in verdicts], elapsed_ms=1)
    assert result.verdict == next(name for name in WORST_FIRST if name in verdicts)
    assert result.summary == f"It is {result.verdict}."
    assert ("is_pass" in result.reasons) == (result.verdict == "pass")


@pytest.mark.parametrize("findings", [[], [Finding(())]])
def test_pass_is_never_a_default(findings):
    with pytest.raises(ValueError, match="empty"):
        conclude(findings, elapsed_ms=1)


def test_a_demo_model_passes_only_simulated_trays():
    passing = [finding(Verdict.PASS, demo_only=True, herb="goji")]
    assert conclude(passing, elapsed_ms=1, simulated=True).verdict == "pass"
    real = conclude(passing, elapsed_ms=1)
    assert (real.verdict, real.reasons, real.herb) == ("not_screened", ("demo_model",), "goji")
    assert conclude([finding(Verdict.FAIL, demo_only=True)], elapsed_ms=1).verdict == "fail"


def test_figures_of_several_assays_are_joined_and_the_rest_are_null():
    findings = [finding(Verdict.PASS, herb="goji"), finding(Verdict.REVIEW, adulterant_pct=4.0)]
    text = conclude(findings, elapsed_ms=1, lot="批次{0}").model_dump_json()
    fields = json.loads(text)
    assert (fields["herb"], fields["adulterant_pct"], fields["limit_pct"]) == ("goji", 4.0, None)
    assert (fields["schema"], fields["lot"]) == (1, "批次{0}")
    assert Result.model_validate_json(text).model_dump_json() == text


def test_nan_never_leaves_the_station():
    with pytest.raises(ValidationError):
        Figures(estimate_pct=float("nan"))


@pytest.mark.parametrize("reason", catalogue().values(), ids=lambda reason: reason.code)
def test_sentences_name_only_fields_of_the_result(reason):
    for sentence in (reason.english, reason.chinese):
        named = {name for _, name, _, _ in string.Formatter().parse(sentence) if name}
        assert sentence
        assert named <= {"declared", *Figures.model_fields}
