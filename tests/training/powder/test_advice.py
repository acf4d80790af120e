import numpy as np
import pytest

from training.powder.advice import what_to_collect
from training.powder.samples import Samples


@pytest.mark.parametrize(
    ("levels", "lots", "has_negatives", "named"),
    [
        ((0, 5, 20), 20, True, []),
        ((0, 5, 20), 6, True, ["6 groups"]),
        ((0, 20, 40), 20, False, ["lowest holds 20%", "--negatives"]),
        ((0,), 20, False, ["--negatives"]),
    ],
)
def test_it_asks_only_for_what_is_lacking(levels, lots, has_negatives, named):
    truth = np.tile(levels, lots)
    groups = np.repeat(np.arange(lots), len(levels))
    samples = Samples(np.arange(5), np.zeros((len(truth), 5)), truth, groups)
    asked = [part for line in what_to_collect(samples, has_negatives) for part in line.split("; ")]
    assert len(asked) == len(named)
    assert all(words in part for words, part in zip(named, asked, strict=True))
