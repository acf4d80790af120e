"""Results on a terminal, or as JSON lines."""

import sys
from collections.abc import Iterable

import typer

from edge.progress import progress_bar, write_line
from edge.reasons.station import UNREADABLE
from edge.result import Result
from edge.verdict import Verdict

COLOURS = {
    Verdict.PASS: "green",
    Verdict.REVIEW: "yellow",
    Verdict.FAIL: "red",
    Verdict.INVALID: "magenta",
    Verdict.NOT_SCREENED: "cyan",
}


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)


def note(text: str) -> None:
    write_line(printable(text))


def styled(verdict: Verdict) -> str:
    return typer.style(f"{verdict.upper():<12}", fg=COLOURS[verdict], bold=True)


def measured(result: Result) -> str:
    """The result's figures in a few words."""
    figures = []
    if result.candidates:
        best = result.candidates[0]
        name = result.herb or f"unknown, nearest {best.herb}"
        figures.append(f"{name} ({best.confidence:.0%})" if result.herb else name)
    if result.foreign_pieces:
        figures.append(f"foreign matter {result.foreign_pct:.1f}%")
    if result.adulterant_pct is not None:
        figures.append(
            f"adulterant {result.adulterant_pct:.1f}% "
            f"({result.adulterant_pct_low:.1f} to {result.adulterant_pct_high:.1f})"
        )
    return "; ".join(figures)


def print_result(result: Result, as_json: bool) -> None:
    if as_json:
        print(result.model_dump_json(), flush=True)
        return
    parts = (result.station, result.source, measured(result), result.summary)
    typer.echo(f"{styled(result.verdict)} {printable('  '.join(part for part in parts if part))}")


def print_results(results: Iterable[Result], as_json: bool, total: int | None = None) -> None:
    """Prints each result as it comes, then exits with 1 if an input could not be read."""
    unreadable = False
    with progress_bar("Judging", total, hidden=sys.stdout.isatty()) as show:
        for done, result in enumerate(results, 1):
            print_result(result, as_json)
            show(done, f"{done} done")
            unreadable |= UNREADABLE.code in result.reasons
    if unreadable:
        sys.exit(1)
