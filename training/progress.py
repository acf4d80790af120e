"""Progress and notes on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.markup import escape
from rich.progress import Progress

from edge.cli.output import printable


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


@contextmanager
def progress_bar(title: str, total: float, hidden: bool = False) -> Iterator[Callable[..., None]]:
    """Gives `show(done, note="")`."""
    with Progress(console=Console(stderr=True), disable=hidden, redirect_stdout=False) as bars:
        task = bars.add_task(escape(title), total=total)

        def show(done: float, note: str = "") -> None:
            bars.update(task, completed=done, description=escape(f"{title} {note}"))

        yield show
        bars.update(task, completed=total)
