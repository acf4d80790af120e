import pytest

from tests.support.powder import blends, write_table
from training.powder.cli import train_powder


@pytest.fixture(scope="package")
def table(tmp_path_factory):
    made = blends(range(8))
    path = tmp_path_factory.mktemp("blends") / "blends.csv"
    return write_table(path, made.spectra, group_id=made.lots, ludisia_pct=made.truth)


@pytest.fixture(scope="package")
def pls(table):
    train_powder(table, table.with_name("pls"), "ludisia_pct", "pls")
    return table.with_name("pls")
