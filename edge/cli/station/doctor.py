"""`edge-cli doctor`: every fault of a station at once, each with its remedy."""

import json
import logging
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from edge.cli.options import DEFAULT_CONFIG, ConfigOption, JsonOption
from edge.cli.output import printable
from edge.config.station import load_config
from edge.doctor.checks import Check, examine
from edge.doctor.report import write_report
from edge.progress import never_silent

COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


def doctor(
    config: ConfigOption = DEFAULT_CONFIG,
    report: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Also build the engines and time each stage, and write it all to this JSON file.",
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Check a station and say how to mend each fault. Exits with 1 if there is one."""
    # It would tell each fault a second time.
    logging.getLogger("edge.station.instruments.slot").disabled = True
    if report:
        typer.echo("Building engines, checking and timing. This can take minutes.", err=True)
    faulty = False
    with never_silent("Checking") if report else nullcontext():
        for check in write_report(config, report) if report else examine(load_config(config)):
            faulty |= check.state == "fault"
            if as_json:
                print(json.dumps(asdict(check)), flush=True)
            else:
                _show(check)
    if report:
        typer.echo(f"Wrote {report}. It holds no passwords.", err=True)
    if faulty:
        raise typer.Exit(1)


def _show(check: Check) -> None:
    state = typer.style(f"{check.state.upper():<8}", fg=COLOURS[check.state], bold=True)
    detail = f"\n{'':<31}".join(map(printable, check.detail.splitlines()))
    typer.echo(f"{state} {check.part:<21} {detail}")
