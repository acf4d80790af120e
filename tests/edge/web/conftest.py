import pytest

from tests.support.console import serve


@pytest.fixture(scope="module")
def console(tmp_path_factory):
    """Shared, so each test opens lots of its own."""
    with serve(tmp_path_factory.mktemp("console")) as served:
        yield served
