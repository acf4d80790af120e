"""How far long work has come, on standard error: a bar on a terminal, and a few lines in a log."""

import shutil
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")

TICK_S = 0.2
QUICK_S = 3.0  # a step that ends sooner is not mentioned
LEAST_PAUSE_S, MOST_PAUSE_S, MOST_BETWEEN_STEPS_S = 15.0, 900.0, 60.0
PAUSE_SHARE = 0.3  # of the step's time so far, so that an hour takes about 20 lines
BAR_WIDTH = 20
ERASE = "\r\x1b[K"


@dataclass(eq=False)
class _Task:
    title: str
    total: float | None = None
    is_command: bool = False
    done: float = 0
    remark: str = ""
    mentioned: bool = False

    def __post_init__(self) -> None:
        self.began = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.began

    def words(self) -> str:
        share = min(1, self.done / self.total) if self.total else 0
        if 0 < share < 1:
            left = self.seconds * (1 - share) / share
            parts = [f"{int(share * 100)}%", self.remark, f"about {_span(left)} left"]
        else:
            parts = [self.remark, f"{_span(self.seconds)} so far"]
        return f"{self.title}: {', '.join(filter(None, parts))}"

    def bar(self) -> str:
        if not self.total:
            return ""
        return f"[{'#' * round(BAR_WIDTH * min(1, self.done / self.total)):<{BAR_WIDTH}}] "


class _Display:
    """A thread speaks for the innermost task, so that work which cannot count is heard of too."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._tasks: list[_Task] = []
        self._last_line = 0.0
        self._drawn = False

    def write(self, line: str) -> None:
        with self._lock:
            print(ERASE * self._drawn + line, file=sys.stderr, flush=True)
            self._drawn, self._last_line = False, time.monotonic()

    @contextmanager
    def following(self, task: _Task) -> Iterator[None]:
        ended = threading.Event()
        speaker = threading.Thread(None, self._follow, "progress", (task, ended), daemon=True)
        with self._lock:
            self._tasks.append(task)
        speaker.start()
        outcome = "stopped after"
        try:
            yield
            outcome = "done in"
        finally:
            ended.set()
            speaker.join()
            with self._lock:
                self._tasks.remove(task)
                if task.seconds >= QUICK_S and not task.is_command:
                    self.write(f"{task.title}: {outcome} {_span(task.seconds)}")

    def _follow(self, task: _Task, ended: threading.Event) -> None:
        while not ended.wait(TICK_S):
            self.speak_for(task)

    def speak_for(self, task: _Task) -> None:
        with self._lock:
            if task is self._tasks[-1] and task.seconds >= QUICK_S:
                self._show(task)

    def _show(self, task: _Task) -> None:
        if sys.stderr.isatty() and not task.is_command:  # a command prints tables meanwhile
            line = (task.bar() + task.words())[: shutil.get_terminal_size().columns - 1]
            print(ERASE + line, end="", file=sys.stderr, flush=True)
            self._drawn = task.mentioned = True
            return
        most = MOST_BETWEEN_STEPS_S if task.is_command else MOST_PAUSE_S
        pause = min(max(PAUSE_SHARE * task.seconds, LEAST_PAUSE_S), most)
        silence = time.monotonic() - max(self._last_line, task.began)
        if silence >= pause or not (task.mentioned or task.is_command):
            self.write(task.words())
            task.mentioned = True


_display = _Display()
write_line = _display.write


@contextmanager
def progress_bar(
    title: str, total: float | None = None, hidden: bool = False
) -> Iterator[Callable[..., None]]:
    """Gives `show(done, remark="")`. Without a total, it tells only the time taken."""
    task = _Task(title, total)

    def show(done: float, remark: str = "") -> None:
        task.done, task.remark = done, remark

    with nullcontext() if hidden else _display.following(task):
        yield show


@contextmanager
def counted(title: str, items: Collection[Item]) -> Iterator[Iterator[Item]]:
    """Gives the items, and shows how many have been dealt with."""

    def each() -> Iterator[Item]:
        for done, item in enumerate(items):
            show(done)
            yield item

    with progress_bar(title, len(items)) as show:
        yield each()


def never_silent(title: str) -> AbstractContextManager[None]:
    """For a whole command: fills the stretches between its steps."""
    return _display.following(_Task(title, is_command=True))


def _span(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
