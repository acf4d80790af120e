"""`edge-cli watch`."""

import logging
import os
import signal
import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from drivers.errors import ConfigError, install_command
from edge.cli.options import DEFAULT_CONFIG, ConfigOption, JsonOption
from edge.cli.output import print_result, printable
from edge.config.mqtt import MqttConfig
from edge.entry import problems
from edge.lots.events import LotEvent
from edge.mqtt.feed import Feed
from edge.mqtt.subscriber import ResultReader, listening
from edge.mqtt.topics import Topics, prefix_for

PASSWORD_VARIABLE = "HERBSCREEN_MQTT_PASSWORD"


def watch(
    config: ConfigOption = DEFAULT_CONFIG,
    station: Annotated[str | None, typer.Option(help="Only this station. Default: all.")] = None,
    host: Annotated[str | None, typer.Option(help="A broker, in place of a station file.")] = None,
    port: Annotated[int | None, typer.Option(help="With --host. Default: 1883 or 8883.")] = None,
    tls: Annotated[bool, typer.Option("--tls", help="With --host: encrypt.")] = False,
    ca_file: Annotated[Path | None, typer.Option(help="With --tls: whom to trust.")] = None,
    username: Annotated[
        str | None, typer.Option(help=f"With --host. The password is in {PASSWORD_VARIABLE}.")
    ] = None,
    protocol: Annotated[
        str | None, typer.Option(help="With --host: 3.1.1 for an old broker. Default: 5.")
    ] = None,
    simulated: Annotated[
        bool, typer.Option("--simulated", help="Follow simulated stations, not real ones.")
    ] = False,
    count: Annotated[int | None, typer.Option(min=1, help="Exit after this many results.")] = None,
    store: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help="Keep results and lot events in this PostgreSQL database."
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Print results as they reach the broker, and news of stations and lots beside them."""
    logging.basicConfig(format="%(message)s")
    if host:
        broker = _typed_broker(
            host=host,
            port=port,
            tls=tls,
            ca_file=ca_file,
            username=username,
            protocol=protocol or "5",
        )
    elif port or tls or ca_file or username or protocol:
        raise ConfigError("--port, --tls, --ca-file, --username and --protocol need --host")
    else:
        from edge.config.station import load_config

        station_file = load_config(config)
        broker, simulated = station_file.mqtt, simulated or station_file.simulated
    if station and set(station) & set("/+#"):
        raise ConfigError("--station is one station's name; leave it out to follow them all")
    topics = Topics(prefix_for(simulated), station or "+")
    with suppress(KeyboardInterrupt):
        if store is None:
            _follow(broker, topics, count, as_json)
        else:
            _keep_register(broker, topics, store, count, as_json)


def _typed_broker(**options: object) -> MqttConfig:
    if options["username"] and PASSWORD_VARIABLE in os.environ:
        options["password_env"] = PASSWORD_VARIABLE
    try:
        return MqttConfig.model_validate(options, context={"folder": Path.cwd()})
    except ValidationError as error:
        raise ConfigError(problems(error.errors())) from None


def _follow(broker: MqttConfig, topics: Topics, count: int | None, as_json: bool) -> None:
    reader = ResultReader()
    printed = 0
    filters = [topics.of("result"), topics.of("status"), topics.of("lot")]
    with listening(broker, filters, lambda topic, payload: (topic, payload)) as heard:
        typer.echo(f"Watching {topics.of('result')} on {broker.host}", err=True)
        while printed != count:
            topic, payload = heard.get()
            _, name, kind = topic.split("/")
            if kind == "status":
                state = payload[:40].decode(errors="replace") or "removed"
                typer.echo(printable(f"{name} is {state}"), err=True)
            elif kind == "lot":
                typer.echo(printable(f"{name}: {_about_lot(payload)}"), err=True)
            elif result := reader.read(topic, payload):
                print_result(result, as_json)
                printed += 1


def _about_lot(payload: bytes) -> str:
    try:
        lot = LotEvent.model_validate_json(payload)
    except ValidationError as error:
        return f"a message is not a lot event: {error.errors()[0]['msg']}"
    elsewhere = [f"held at {station}" for station in lot.held_elsewhere]
    facts = filter(None, (lot.standing, lot.hold, lot.decision, *elsewhere))
    return f"lot {lot.lot} ({lot.event}): {', '.join(facts)}"


def _keep_register(
    broker: MqttConfig, topics: Topics, url: str, count: int | None, as_json: bool
) -> None:
    if not url.strip():  # libpq would take its defaults
        raise ConfigError("--store is empty; give a URL such as postgresql://user@host/name")
    if find_spec("psycopg") is None:
        raise ConfigError(f"--store needs psycopg. Install it with: {install_command('register')}")
    from edge.register.keeper import HEARD_KINDS, Keeper
    from edge.register.store import Heard, Store

    stop, reader, told = threading.Event(), ResultReader(), 0

    def tell(batch: Sequence[Heard]) -> None:
        nonlocal told
        for station, kind, payload in batch if count or as_json else ():
            if (
                told != count
                and kind.endswith("result")
                and (found := reader.read(station, payload))
            ):
                print_result(found, as_json)
                told += 1
        if told == count:
            stop.set()

    schema = topics.prefix.replace("-", "_")
    with closing(Store(url, schema)) as store:
        only = "" if topics.station == "+" else f".{topics.station}"
        session = f"herbscreen-register.{store.id[:12]}{only}"
        with closing(Feed(broker, session, topics, HEARD_KINDS)) as feed:
            feed.open()
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            typer.echo(f"Storing {topics.of('#')} from {broker.host} in schema {schema}", err=True)
            Keeper(feed, store, stop).run(tell)
