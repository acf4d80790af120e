import sys
from types import SimpleNamespace

import pytest

from edge import progress
from edge.progress import ERASE, counted, never_silent, progress_bar, write_line


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock on, and gives the speakers one turn."""
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(progress, "TICK_S", 3600)
    monkeypatch.setattr(progress._display, "_last_line", 0)

    def passing(seconds):
        clock.now += seconds
        for task in progress._display._tasks:
            progress._display.speak_for(task)

    return passing


def test_a_log_shows_how_far_a_step_has_come_before_it_ends(wait, capsys):
    with counted("Reading photos", "abcdefgh") as photos:
        assert [next(photos) for _ in range(3)] == ["a", "b", "c"]
        wait(4)
        assert capsys.readouterr().err == "Reading photos: 25%, about 12 s left\n"
    assert capsys.readouterr().err == "Reading photos: done in 4 s\n"


def test_quick_and_hidden_steps_say_nothing(wait, capsys):
    with never_silent("Training"), progress_bar("Reading photos", 8):
        wait(2)
    with progress_bar("Reading photos", 8, hidden=True):
        wait(60)
    assert capsys.readouterr().err == ""


def test_an_hour_takes_about_twenty_lines(wait, capsys):
    with progress_bar("Tuning", 3600) as show:
        for second in range(3600):
            show(second)
            wait(1)
    assert 15 <= len(capsys.readouterr().err.splitlines()) <= 25


def test_a_command_speaks_only_between_its_steps(wait, capsys):
    with never_silent("Training"):
        with progress_bar("Fitting"):
            wait(20)
        wait(10)
        wait(10)
    assert capsys.readouterr().err.splitlines() == [
        "Fitting: 20 s so far",
        "Fitting: done in 20 s",
        "Training: 40 s so far",
    ]


def test_a_step_that_fails_is_not_called_done(wait, capsys):
    with pytest.raises(OSError, match="full"), progress_bar("Copying"):  # noqa: PT012
        wait(5)
        raise OSError("full")
    assert capsys.readouterr().err.endswith("Copying: stopped after 5 s\n")


def test_a_note_takes_the_place_of_the_bar_on_a_terminal(wait, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with progress_bar("Reading", 2) as show:
        show(1)
        wait(5)
        write_line("Left out: a.jpg")
        assert capsys.readouterr().err.split(ERASE)[1:] == [
            "[##########          ] Reading: 50%, about 5 s left",
            "Left out: a.jpg\n",
        ]
