"""The README's commands, as typed, on generated photos and spectra."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
import timm
import torch

from tests.support.herbs import write_folders, write_photos
from tests.support.powder import blends, write_table
from tests.support.system import edge_cli, program

pytestmark = pytest.mark.extra

ROOT = Path(__file__).parents[2]
BLOCKS = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
COMMANDS = [shlex.split(line, comments=True) for block in BLOCKS for line in block.splitlines()]


def test_the_make_targets_exist():
    targets = [command[1] for command in COMMANDS if command[0] == "make"]
    assert targets == ["demo", "test", "train"]
    subprocess.run([program("make"), "--dry-run", *targets], cwd=ROOT, check=True)


def test_the_commands_give_verdicts(tmp_path):
    write_folders(tmp_path / "photos")
    write_photos(tmp_path, "goji", [100])[0].rename(tmp_path / "sack.jpg")
    known = blends(range(12))
    write_table(tmp_path / "blends.csv", known.spectra, adulterant_pct=known.truth)
    write_table(tmp_path / "sacks.csv", blends([50], levels=(0, 20)).spectra)
    torch.manual_seed(0)
    network = timm.create_model("test_resnet")
    timm.models.save_for_hf(network, tmp_path / "tiny", safe_serialization=True)

    printed = {}
    for name, *arguments in COMMANDS:
        if name == "edge-cli":
            if arguments[:2] == ["train", "herb"]:  # in place of the download
                arguments += ["--backbone", "local-dir:tiny", "--side", "32"]
            output = edge_cli(*arguments, cwd=tmp_path).stdout
            printed.setdefault(arguments[0], []).extend(output.splitlines())

    assert [line.split()[0] for line in printed["identify"]] == ["PASS", "NOT_SCREENED"]
    assert [line.split()[0] for line in printed["quantify"]] == ["PASS", "FAIL"]
    assert json.loads(printed["screen"][0])["verdict"] == "pass"
