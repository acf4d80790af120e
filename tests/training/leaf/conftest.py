import pytest

from tests.support.leaf_commands import write_leaves


@pytest.fixture(scope="session")
def known(tmp_path_factory):
    """The table of a folder of six species."""
    return write_leaves(tmp_path_factory.mktemp("known"), lots=range(10))


@pytest.fixture(scope="session")
def fresh(tmp_path_factory):
    return write_leaves(tmp_path_factory.mktemp("fresh"), lots=range(100, 103))


@pytest.fixture(scope="session")
def mango(tmp_path_factory):
    return write_leaves(tmp_path_factory.mktemp("mango"), ["mango"], range(12))
