import pytest

from tests.support.herbs import make_bundle


@pytest.fixture(scope="session")
def five_herbs(tmp_path_factory):
    return make_bundle(tmp_path_factory.mktemp("five-herbs"))
