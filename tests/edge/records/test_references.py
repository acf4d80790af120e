import math
import time

import numpy as np
import pytest

from edge.records.controls import Controls
from edge.records.references import References, Uptime

WHITE = {"white": np.arange(6, dtype=np.float32).reshape(2, 3)}


def test_current_and_baseline_are_kept_by_kind(db):
    references = References(db)
    baseline = references.save("scan", WHITE, baseline=True)
    current = references.save("scan", {"white": np.ones(1)})
    references.log_refusal("scan", "saturated")

    assert (references.baseline("scan").id, references.current("scan").id) == (
        baseline.id,
        current.id,
    )
    assert references.current("camera") is None
    np.testing.assert_array_equal(
        references.get(baseline.id).arrays["white"], WHITE["white"], strict=True
    )


@pytest.mark.parametrize(
    ("now", "age_s"),
    [(Uptime("a", 160), 60), (Uptime("b", 160), math.inf), (Uptime("a", 50), math.inf)],
)
def test_age_is_uptime_and_unknown_after_a_reboot(db, now, age_s):
    References(db, lambda: Uptime("a", 100)).save("scan", WHITE)
    assert References(db, lambda: now).current("scan").age_s() == age_s


@pytest.mark.parametrize("taken_at", ["1970-01-01T00:00:00.000Z", "2999-01-01T00:00:00.000Z"])
def test_the_wall_clock_has_no_say_in_age(db, monkeypatch, taken_at):
    monkeypatch.setattr("edge.records.references.utc_now", lambda: taken_at)
    References(db).save("scan", WHITE)
    time.sleep(0.02)
    assert 0.02 <= References(db).current("scan").age_s() < 300


def test_a_failed_control_stands_until_a_good_one(db):
    controls = Controls(db)
    assert (controls.failing(), controls.last_good_seq("tea")) == ([], 0)
    controls.record("tea", True, 5)
    controls.record("tea", False, 9)
    controls.record("other", True, 10)
    assert (controls.failing(), controls.last_good_seq("tea")) == (["tea"], 5)
    controls.record("tea", True, 12)
    assert (controls.failing(), controls.last_good_seq("tea")) == ([], 12)
