"""Commands of the station whose command lines have more to them than their fields."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from drivers.errors import ConfigError
from edge.cli.options import DEFAULT_CONFIG, ConfigOption, JsonOption, UserOption
from edge.cli.output import print_result, printable
from edge.config.station import load_config
from edge.daemon.client import Client
from edge.entry import entered
from edge.station.commands.methods import Activate, ChangeMethods, ListVersions, StepBack
from edge.station.commands.trays import ReplayResult


def activate(
    model: Annotated[Path | None, typer.Argument(help="The bundle's folder.")] = None,
    config: ConfigOption = DEFAULT_CONFIG,
    product: Annotated[str | None, typer.Option(help="The one product that it serves.")] = None,
    limit: Annotated[float | None, typer.Option(help="A powder's limit in percent.")] = None,
    back: Annotated[bool, typer.Option("--back", help="Undo the last activation.")] = False,
    user: UserOption = None,
) -> None:
    if back == (model is not None):
        raise ConfigError("Give either a bundle's folder or --back.")
    change: ChangeMethods = StepBack()
    if model:
        change = entered(Activate, model=model.absolute(), product=product, limit_pct=limit)
    with Client(load_config(config), user) as client:
        print(printable(f"In use: {', '.join(client.execute(change))}"))
        waiting = [each for each in client.execute(ListVersions()) if each.standing == "draft"]
    if products := ", ".join(each.method.product for each in waiting):
        print(printable(f"Drafts wait for `edge-cli method approve`: {products}"))


def replay(
    result_id: Annotated[str, typer.Argument(metavar="ID")],
    config: ConfigOption = DEFAULT_CONFIG,
    as_json: JsonOption = False,
) -> None:
    with Client(load_config(config)) as client:
        replayed = client.execute(ReplayResult(id=result_id))
    stored, again = replayed.stored, replayed.again
    print_result(again, as_json)
    models = "the same" if again.models == stored.models else f"other ({stored.models})"
    print(f"Stored on {stored.time}: {stored.verdict}, by {models} models.", file=sys.stderr)
