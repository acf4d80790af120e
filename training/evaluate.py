"""`edge-cli evaluate`: hands a bundle and its data to that assay's evaluation."""

import json
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from edge.assays.powder.reading.options import NO_OPTIONS, FileOptions
from edge.cli.file_options import with_file_options
from edge.cli.options import JsonOption
from edge.inference.model import load_model
from training.attempts import count_attempt
from training.report import Report


@dataclass(frozen=True)
class Request:
    data: Path
    unknown: tuple[Path, ...] = ()
    readings: Path | None = None
    target: str | None = None
    limit_pct: float | None = None
    compare: bool = False
    files: FileOptions = NO_OPTIONS


@with_file_options
def evaluate(
    data: Annotated[Path, typer.Argument(exists=True, help="Photo folders, spectra or a table.")],
    model: Annotated[Path, typer.Option(help="The bundle to score.")],
    out: Annotated[Path, typer.Option(help="Where the report goes.")] = Path("evaluation"),
    unknown: Annotated[
        list[Path] | None, typer.Option(exists=True, help="Material that must never pass.")
    ] = None,
    readings: Annotated[Path | None, typer.Option(help="Leaf: radiometer readings.")] = None,
    target: Annotated[str | None, typer.Option(help="Powder: the column of true values.")] = None,
    limit: Annotated[float | None, typer.Option(help="Powder: the limit in percent.")] = None,
    compare: Annotated[
        bool, typer.Option(help="Powder: also fit every architecture on one split.")
    ] = False,
    as_json: JsonOption = False,
    *,
    options: FileOptions,
) -> None:
    """Score a model on labelled data, and write report.html and report.json."""
    loaded = load_model(model)
    request = Request(data, tuple(unknown or ()), readings, target, limit, compare, options)
    evaluation = import_module(f"training.{loaded.design.assay}.evaluation")
    report = _with_attempts(evaluation.evaluate(loaded, request), data, loaded.bundle.id)
    page = report.write(out)
    if as_json:
        print(json.dumps(report.figures, ensure_ascii=False, allow_nan=False))
    else:
        print(*report.headlines, f"Report: {page}", sep="\n")


def _with_attempts(report: Report, data: Path, model_id: str) -> Report:
    try:
        tried: int | None = count_attempt(data, model_id)
        said = (
            f"This test set has now scored {tried} models. The best of several is flattered by "
            "luck, so confirm the one that you choose on new lots."
        )
    except OSError as error:
        tried, said = None, f"The uses of this test set cannot be counted: {error}."
    headlines = report.headlines if tried == 1 else [*report.headlines, said]
    return replace(report, headlines=headlines, figures={**report.figures, "models_tried": tried})
