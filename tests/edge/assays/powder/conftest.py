import pytest

from tests.support.powder import DEMO, assay_of


@pytest.fixture(scope="package")
def assay():
    return assay_of(DEMO)
