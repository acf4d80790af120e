"""What long commands write to a log. Pauses are cut short, so that small inputs count as long."""

import json

import pytest

from edge import progress
from edge.cli.main import LONG, LONG_WITH_PROMPTS, Commands, app
from tests.support.herbs import make_bundle, write_photos


@pytest.fixture
def run(monkeypatch, capsys):
    for name in ("QUICK_S", "LEAST_PAUSE_S", "PAUSE_SHARE"):
        monkeypatch.setattr(progress, name, 0)
    monkeypatch.setattr(progress, "TICK_S", 0.002)

    def printed(*arguments):
        app(list(map(str, arguments)), standalone_mode=False)
        return capsys.readouterr()

    return printed


def test_the_long_commands_exist():
    assert {*LONG, *LONG_WITH_PROMPTS} <= {"train", *Commands.table}


def test_enrolling_and_identifying(run, tmp_path):
    model = make_bundle(tmp_path, herbs=("goji", "tsaoko"), seeds=range(4))
    write_photos(tmp_path / "new", "poria", range(6))
    enrolled = run("enroll", "poria", tmp_path / "new", "--model", model, "--out", tmp_path / "out")
    for step in ("Reading photos", "Running the new examples"):
        assert f"{step}: done in" in enrolled.err
    assert "so far" not in enrolled.out

    identified = run("identify", tmp_path / "new", "--model", model, "--json")
    assert len([json.loads(line) for line in identified.out.splitlines()]) == 6
    assert "Judging: done in" in identified.err


def test_the_records(run, worked_file, tmp_path):
    config, table = ("--config", worked_file), tmp_path / "suppliers.csv"
    table.write_text("name\nNorth Farm\n")
    assert "Checking evidence: done" in run("verify", *config).err
    assert "Copying evidence: done" in run("backup", tmp_path / "all.zip", *config).err
    assert (
        "Restoring evidence: done" in run("restore", tmp_path / "all.zip", tmp_path / "again").err
    )
    assert "Importing: " in run("import", "suppliers", table, *config).err
