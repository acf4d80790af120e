import pytest

from drivers.sim.bench import Bench
from drivers.sim.trays import Dark, EmptyTray, WhiteTile
from edge.cli.station import demo
from edge.result import Result
from tests.support.system import edge_cli, json_lines

TRAYS = 30


@pytest.fixture(scope="module")
def printed():
    return json_lines("demo", "--samples", TRAYS)


def test_the_demo_prints_every_kind_of_tray_and_verdict(printed):
    assert [result["seq"] for result in printed] == list(range(1, TRAYS + 1))
    assert {result["verdict"] for result in printed} == {"pass", "fail", "review", "invalid"}
    assert all(result["simulated"] for result in printed)
    passed = {assay for r in printed if r["verdict"] == "pass" for assay in r["models"]}
    assert passed == {"herb", "powder", "leaf"}


def test_every_verdict_agrees_with_the_truth_of_the_bench(monkeypatch, capsys):
    placed, place = [], Bench.place

    def watch(bench, tray):
        placed.append(tray)
        place(bench, tray)

    monkeypatch.setattr(Bench, "place", watch)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    demo.demo(samples=TRAYS, as_json=True)
    results = [Result.model_validate_json(line) for line in capsys.readouterr().out.splitlines()]

    # The bench is cleared after each tray, and the first two are the references.
    dark, white, *trays = placed[::2]
    assert (dark, white, len(trays)) == (Dark(), WhiteTile(), TRAYS)
    for tray, result in zip(trays, results, strict=True):
        good = tray.deserves_pass(result.declared, result.limit_pct)
        assert (result.verdict == "pass") == good, (tray, result.summary)
        assert (result.verdict == "invalid") == (tray == EmptyTray()), (tray, result.summary)


def test_the_table_is_for_people():
    header, first = edge_cli("demo", "--samples", 1).stdout.splitlines()
    assert header.split()[:2] == ["#", "Declared"]
    assert first.split()[:4] == ["1", "cinnamon", "genuine", "PASS"]
