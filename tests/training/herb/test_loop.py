import itertools
import subprocess
import sys

import pytest
from torch.nn import Linear

from drivers.errors import ConfigError
from tests.support.toy_training import draw, phase, trained
from training.herb import loop
from training.herb.loop import Run

pytestmark = pytest.mark.extra


def test_the_seed_fixes_the_result(tmp_path):
    first, again, other = (
        trained([phase()], Run(tmp_path / name, {}, seed))[0]
        for name, seed in (("a", 1), ("b", 1), ("c", 2))
    )
    assert first == again != other


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SAVE_EVERY_S", 0)
    drawn = itertools.count()

    def interrupted_once(random):
        if next(drawn) == 14:
            raise KeyboardInterrupt
        return draw(random)

    phases, run = [phase(batch=interrupted_once)] * 2, Run(tmp_path / "resumed", {})
    with pytest.raises(KeyboardInterrupt):
        trained(phases, run)
    assert trained(phases, run)[0] == trained([phase()] * 2, Run(tmp_path / "whole", {}))[0]
    assert next(drawn) == 21


def test_a_time_budget_ends_a_long_schedule(tmp_path):
    _, spent = trained([phase(10**9)], Run(tmp_path / "checkpoint", {}, minutes=0.002))
    assert spent.seconds >= 0.12


def test_a_checkpoint_resumes_only_its_own_job(tmp_path):
    trained([phase(1)], Run(tmp_path / "checkpoint", {"photos": "these"}))
    with pytest.raises(ConfigError, match="other photos"):
        trained([phase(1)], Run(tmp_path / "checkpoint", {"photos": "those"}))
    with pytest.raises(ConfigError, match="other photos"):
        trained([phase(1)], Run(tmp_path / "checkpoint", {}))
    with pytest.raises(ConfigError, match="another shape"):
        loop.train(Linear(4, 3), [phase(1)], Run(tmp_path / "checkpoint", {"photos": "these"}))
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ConfigError, match="not a checkpoint"):
        trained([phase(1)], Run(tmp_path / "notes.txt", {}))
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_torchrun_trains_one_network_on_both_processes_batches(tmp_path, pytestconfig):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    loopback = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    script = ["-m", "tests.support.toy_training", tmp_path]
    subprocess.run([*torchrun, *loopback, *script], cwd=pytestconfig.rootpath, check=True)
    first, second = ((tmp_path / f"rank-{rank}").read_text() for rank in range(2))
    alone, _ = trained([phase()], Run(tmp_path / "alone", {}))
    assert first == second != f"160 {alone}"
    assert first.startswith("160 ")
