"""The station's side of looks, with an assay that asks for another until it has three."""

from dataclasses import replace

import pytest

from drivers.sim.trays import POWDER, HerbTray
from edge.assays.herb.assay import HerbAssay
from edge.reasons.lot import ANOTHER_LOOK
from edge.station.commands.lots import Void
from edge.station.commands.trays import ReplayResult, Screen
from tests.support.console import SMALL_BENCH
from tests.support.lots import store
from tests.support.station import calibrated_station, opened_station


@pytest.fixture(autouse=True)
def _hard_to_convince(monkeypatch):
    def judge(assay, rgb, declared, earlier, judge=HerbAssay.judge, **options):
        finding = replace(judge(assay, rgb, declared, **options), look={"count": len(earlier)})
        assert [look["count"] for look in earlier] == list(range(len(earlier)))
        return finding if len(earlier) == 2 else replace(finding, reasons=(ANOTHER_LOOK,))

    monkeypatch.setattr(HerbAssay, "judge", judge)


def look(station, seed, sack=1):
    station.bench.place(HerbTray("goji", seed))
    return station.screen(Screen(declared="goji", lot="L1", sack=sack))


@pytest.mark.parametrize("opened", [True, False])
def test_a_sack_is_judged_on_its_own_fresh_portions_also_across_a_restart(tmp_path, opened):
    with calibrated_station(tmp_path, **SMALL_BENCH) as station:
        if opened:
            station.open_lot(sacks=2)
        results = [look(station, 1), look(station, 1), look(station, 9, sack=2), look(station, 2)]
    with opened_station(tmp_path / "station.yaml") as station:
        results += [look(station, 9), look(station, 3)]
        assert station.do(ReplayResult(id=results[-1].id)).again.verdict == "pass"
    assert [(r.attempt, r.verdict.value, r.tray_verdict.value, r.reasons[-1]) for r in results] == [
        (1, "review", "review", "another_look"),
        (2, "review", "invalid", "same_tray"),
        (1, "review", "review", "another_look"),
        (3, "review", "review", "another_look"),
        (4, "review", "invalid", "same_tray"),
        (5, "pass", "pass", "identity_confirmed"),
    ]


def test_no_look_from_the_time_of_failed_controls_helps_a_sack_pass(tmp_path):
    with calibrated_station(tmp_path, **SMALL_BENCH) as station:
        station.records.controls.record(POWDER, ok=False, seq=look(station, 1).seq)
        meanwhile = look(station, 2)
        assert meanwhile.tray_verdict == "invalid"
        station.records.controls.record(POWDER, ok=True, seq=meanwhile.seq)
        results = [look(station, seed) for seed in (3, 4, 5)]
    assert [result.verdict for result in results] == ["review", "review", "pass"]


@pytest.mark.parametrize("later", ["failed controls", "a void", "a fail"])
def test_replay_gives_the_old_pass_whatever_came_after(tmp_path, later):
    with calibrated_station(tmp_path, **SMALL_BENCH) as station:
        station.open_lot()
        first, _, passed = (look(station, seed) for seed in (1, 2, 3))
        if later == "failed controls":
            station.records.controls.record(POWDER, ok=False, seq=store(station.records).seq)
        elif later == "a void":
            station.do(Void(lot="L1", tray=first.id, person="QC", note="Another sack's"))
        else:
            store(station.records, "fail", lot="L1", sack="1")
        again = [station.do(ReplayResult(id=each.id)).again for each in (first, passed)]
        assert station.lot().verdict != "pass"
    assert [each.reasons for each in again] == [("another_look",), ("identity_confirmed",)]
