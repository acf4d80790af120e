"""Asserting that a gate refuses, and storing arrays as the records do."""

import io
from contextlib import contextmanager

import numpy as np
import pytest

from edge.verdict import GateError


@contextmanager
def refused(code, match=None):
    with pytest.raises(GateError, match=match) as caught:
        yield
    assert caught.value.reason.code == code


def stored_and_loaded(value):
    file = io.BytesIO()
    np.savez(file, **value.to_arrays())
    file.seek(0)
    return type(value).from_arrays(dict(np.load(file, allow_pickle=False)))
