from contextlib import closing

import pytest

from edge.records.database import Database


@pytest.fixture
def db(tmp_path):
    with closing(Database(tmp_path)) as opened:
        yield opened
