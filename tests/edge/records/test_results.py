import resource
from contextlib import closing

import pytest

from edge.records import results as results_module
from edge.records.database import FILE_NAME, Database, StorageError
from edge.records.outbox import Outbox
from edge.records.results import Results
from tests.support.records import make_result

KILOBYTE = {"photo.jpg": bytes(1000)}


@pytest.fixture
def results(db):
    return Results(db, evidence_cap_mb=0.003)


def test_a_result_is_stored_with_its_message_and_evidence(db, results, tmp_path):
    cube = tmp_path / "scan.raw"
    cube.write_bytes(b"cube")
    first = results.add(make_result(lot="批号'; --"), {"map.png": b"map"}, {"cube.raw": cube})
    second = results.add(make_result("fail"), {})

    assert (first.seq, second.seq) == (1, 2)
    assert (results.get(first.id), results.latest()) == (first, second)
    assert results.since(1) == [second]
    assert {name: path.read_bytes() for name, path in results.evidence(first.id).items()} == {
        "cube.raw": b"cube",
        "map.png": b"map",
    }
    assert Outbox(db).waiting(0, 1) == [(1, first.model_dump_json().encode())]
    counts = results.count_by_verdict()
    assert (counts["pass"], counts["fail"], counts["review"]) == (1, 1, 0)


@pytest.mark.parametrize("unknown", ["", "..", "../..", "*"])
def test_an_unknown_id_has_no_result_and_no_files(results, unknown):
    results.add(make_result(), KILOBYTE)
    assert (results.get(unknown), results.evidence(unknown)) == (None, {})


@pytest.mark.parametrize("change", ["UPDATE results SET verdict = 'pass'", "DELETE FROM results"])
def test_results_cannot_be_changed(db, results, change):
    results.add(make_result("fail"), {})
    with pytest.raises(StorageError, match="never"), db.transaction() as sql:
        sql.execute(change)


def test_storing_an_id_again_leaves_the_first_whole(results):
    stored = results.add(make_result(), KILOBYTE)
    with pytest.raises(StorageError, match="already"):
        results.add(stored, KILOBYTE)
    assert results.evidence(stored.id)["photo.jpg"].exists()


def test_the_cap_takes_old_passes_first_and_never_a_result(results, tmp_path):
    def kept():
        return [result.seq for result in results.since(0) if results.evidence(result.id)]

    for verdict in ("fail", "pass", "invalid", "pass"):
        results.add(make_result(verdict), KILOBYTE)
    assert kept() == [1, 3, 4]
    for expected in ([1, 3, 5], [1, 5, 6], [5, 6, 7]):
        results.add(make_result("review"), KILOBYTE)
        assert kept() == expected
    assert len(results.since(0)) == 7
    assert len(list(tmp_path.rglob("photo.jpg"))) == 3


def test_evidence_outlives_a_lost_database(tmp_path):
    with closing(Database(tmp_path)) as db:
        results = Results(db, 0.001)
        photo = results.evidence(results.add(make_result(), KILOBYTE).id)["photo.jpg"]
    (tmp_path / FILE_NAME).unlink()
    with closing(Database(tmp_path)) as db:
        for _ in range(3):
            Results(db, 0.001).add(make_result(), KILOBYTE)
    assert photo.exists()


def test_a_full_database_stores_nothing_of_a_result_and_recovers(db, results, tmp_path):
    def limit_pages(pages):
        with db.transaction() as sql:
            sql.execute(f"PRAGMA max_page_count = {pages}")

    large = make_result(summary="x" * 50_000)
    limit_pages(1)
    with pytest.raises(StorageError, match="full"):
        results.add(large, KILOBYTE)
    assert (results.latest(), Outbox(db).depth()) == (None, 0)
    assert not list(tmp_path.rglob("photo.jpg"))
    limit_pages(10_000)
    assert results.add(large, KILOBYTE).seq == 1


def test_evidence_that_cannot_be_written_gives_no_result(results):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5_000_000, limits[1]))
    try:
        with pytest.raises(StorageError, match="evidence"):
            results.add(make_result(), {"cube.raw": bytes(6_000_000)})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert results.latest() is None


def test_screening_stops_before_the_disk_is_full(results, monkeypatch):
    results.check_room()
    monkeypatch.setattr(results_module, "RESERVE_MB", 10**12)
    with pytest.raises(StorageError, match="MB free"):
        results.check_room()
