"""Simulated leaves as a user's files, and the commands that take them."""

import json
from functools import cache

from typer.testing import CliRunner

from drivers.sim.trays import LEAVES, LeafTray
from edge.assays.origin import SIMULATED
from edge.cli.main import app
from training.leaf.simulation import SimulatedLeaves


@cache
def bench():
    return SimulatedLeaves(seed=7)


def write_leaves(folder, species=LEAVES, lots=range(12)):
    """Photos and their table, unmarked, so that a model trained on them can pass files."""
    table = bench().collect((LeafTray(s, lot, lot) for s in species for lot in lots), folder)
    (folder / SIMULATED).unlink()
    table.write_text(table.read_text().replace(",1,0.", ",0,0."))
    return table


def cli(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def identify(*arguments, status=0):
    outcome = cli("identify", *arguments, "--json")
    assert outcome.exit_code == status
    return [json.loads(line) for line in outcome.stdout.splitlines()]
