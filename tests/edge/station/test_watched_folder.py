import os
from contextlib import closing

import pytest

from edge.records.database import Database
from edge.records.results import Results
from edge.station.watched_folder import GIVE_UP_S, WatchedFolder
from tests.support.cubes import counts, write_capture, write_cube
from tests.support.records import make_result


class Watcher:
    """A watched folder on a clock of its own, and a station that stores a result for each."""

    def __init__(self, folder, db):
        self.folder, self.db, self.now = folder, db, 0.0
        self.restart()

    def restart(self, **options):
        self.watched = WatchedFolder(self.folder, self.db, clock=lambda: self.now, **options)

    def run(self, seconds=10, store=True):
        names = []
        for _ in range(int(seconds)):
            self.now += 1
            if dropped := self.watched.poll():
                self.dropped = dropped
                names.append(dropped.path.stem)
                if store:
                    Results(self.db, 1).add(make_result(source=str(dropped.path)), {})
        return names


@pytest.fixture
def watcher(tmp_path):
    (tmp_path / "captures").mkdir()
    with closing(Database(tmp_path / "records")) as db:
        yield Watcher(tmp_path / "captures", db)


def test_captures_are_screened_once_oldest_first_also_across_restarts(watcher):
    for age, name in enumerate(("a", "样品", "c")):
        header = write_capture(watcher.folder / name / "capture", name)
        os.utime(header.with_suffix(".raw"), (1000 - age, 1000 - age))
    assert watcher.run(3) == ["c"]
    assert watcher.dropped.first_seen == 1
    watcher.restart()
    assert watcher.run() == ["样品", "a"]
    watcher.restart()
    assert watcher.run() == []


def test_a_capture_whose_result_was_never_stored_is_offered_again(watcher):
    write_capture(watcher.folder)
    assert watcher.run(3, store=False) == ["scene"]
    watcher.restart()
    assert watcher.run() == ["scene"]


def test_a_capture_waits_for_its_last_byte_and_its_references(watcher):
    write_capture(watcher.folder)
    late = [
        watcher.folder / name for name in ("scene.raw", "DARKREF_scene.raw", "WHITEREF_scene.hdr")
    ]
    contents = [path.read_bytes() for path in late]
    for path, content in zip(late, contents, strict=True):
        path.write_bytes(content[:30])
    for path, content in zip(late, contents, strict=True):
        assert watcher.run() == []
        path.write_bytes(content)
    assert watcher.run() == ["scene"]


def test_a_file_of_full_size_that_still_changes_waits(watcher):
    data = write_capture(watcher.folder).with_suffix(".raw")
    for second in range(5):
        os.utime(data, (second, second))
        assert watcher.run(1) == []
    assert watcher.run() == ["scene"]


def test_a_new_capture_under_an_old_name_is_new_but_an_edited_header_is_not(watcher):
    header = write_capture(watcher.folder)
    assert watcher.run() == ["scene"]
    header.write_text(header.read_text() + "; checked\n")
    assert watcher.run() == []
    write_capture(watcher.folder, values=counts(lines=9))
    assert watcher.run() == ["scene"]


def test_an_abandoned_capture_is_given_up_once_and_screened_if_it_is_finished(watcher):
    write_capture(watcher.folder).with_suffix(".raw").write_bytes(b"short")
    assert watcher.run(GIVE_UP_S) == []
    assert watcher.run(2 * GIVE_UP_S) == ["scene"]
    write_capture(watcher.folder)
    assert watcher.run() == ["scene"]


def test_references_are_not_awaited_where_none_will_come(watcher):
    write_cube(watcher.folder / "reflectance.raw", counts() / 250, "<f4")
    write_cube(watcher.folder / "raw.raw", counts())
    write_cube(watcher.folder / "white_reference.raw", counts())
    assert watcher.run() == ["reflectance"]
    watcher.restart(own_references=False)
    assert watcher.run() == ["raw"]


def test_a_folder_that_goes_away_is_a_fault_and_forgets_nothing(watcher):
    write_capture(watcher.folder)
    assert watcher.run() == ["scene"]
    away = watcher.folder.rename(watcher.folder.with_name("unmounted"))
    assert watcher.run() == []
    assert "is mounted" in watcher.watched.fault
    away.rename(watcher.folder)
    assert watcher.run() == []
    assert watcher.watched.fault is None
