import shutil
from contextlib import ExitStack, closing

import pytest

from edge.records.records import Records
from tests.support.worked import work


@pytest.fixture
def evidence_cap_mb():
    return 10


@pytest.fixture
def records(tmp_path, evidence_cap_mb):
    with closing(Records(tmp_path, evidence_cap_mb)) as opened:
        yield opened


@pytest.fixture
def db(records):
    return records.db


@pytest.fixture
def running():
    with ExitStack() as stack:
        yield stack


@pytest.fixture(scope="session")
def _worked_once(tmp_path_factory):
    return work(tmp_path_factory.mktemp("worked"))


@pytest.fixture
def worked_file(_worked_once, tmp_path):
    """The file of a station with every kind of record, which the test may spoil."""
    return shutil.copytree(_worked_once.parent, tmp_path / "dock") / _worked_once.name
