"""100 simulated publishers and two daemons, through mosquitto into PostgreSQL, with kills.

    python -m benchmarks.speed_register [EVENTS]

The register, the broker and the database are each killed with SIGKILL and started again at once.
The time includes all that. The broker has the manual's settings, and PostgreSQL its defaults.
It exits with 1 if an event is lost or doubled.
"""

import json
import multiprocessing
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psycopg

from benchmarks.publishers import SENT_EVERY_S, TRAYS_A_LOT, publish
from benchmarks.timing import cpu_seconds
from drivers.sim.trays import POWDER
from edge.records.records import Records
from edge.station.commands.lots import OpenLot, ShowLot
from tests.support.mosquitto import Mosquitto
from tests.support.postgres import Postgres, query
from tests.support.service import Service, small_station
from tests.support.system import EDGE_CLI, wait_for

PUBLISHERS = [f"p{number:03}" for number in range(100)]
AHEAD = 30_000  # events that may be on their way, so that the register sets the pace
TRAY_EVERY_S = 2.0
STALLED_S = 120
KILLS = {0.2: "register", 0.4: "broker", 0.6: "database"}
STORED = (
    "SELECT coalesce(sum(upper(run) - lower(run)), 0)::bigint "
    "FROM herbscreen_sim.streams, unnest(received) AS run WHERE station LIKE 'p%'"
)
EVENTS = (
    "(SELECT station, 'result' AS kind, seq, id FROM herbscreen_sim.results UNION ALL "
    "SELECT station, 'lot', seq, id FROM herbscreen_sim.lot_events) AS events"
)


class Site:
    def __init__(self, folder: Path, running: ExitStack) -> None:
        self.database = running.enter_context(Postgres())
        self.broker = running.enter_context(
            Mosquitto(folder, persistence="true", max_queued_messages=100_000)
        )
        self.log = running.enter_context((folder / "register.log").open("ab"))
        self.daemons = [self._daemon(folder / name, running) for name in ("dock-1", "dock-2")]
        self.register = self._start_register()
        running.callback(lambda: (self.register.kill(), self.register.wait()))
        self.trays = 0
        self._cpu_s: dict[tuple[str, int], float] = {}

    def screen(self) -> None:
        """Both docks screen lots of one number. The first dock's fail."""
        lot, dock = divmod(self.trays, 2)
        daemon, self.trays = self.daemons[dock], self.trays + 1
        daemon.do(OpenLot(lot=f"L{lot}", product=POWDER, supplier="North", sacks=1))
        daemon.screen(lot=f"L{lot}", sack="1", tray="genuine" if dock else "substituted")

    def kill(self, part: str) -> None:
        if part == "register":
            self.register.kill()
            self.register.wait()
        elif part == "broker":
            self.broker.send_signal(signal.SIGKILL)
            self.broker.stop()
            self.broker.start()
        else:
            self.database.kill()
            self.database.start()

    def stored(self) -> int:
        """Also restarts the register, as systemd would."""
        if self.register.poll() is not None:
            self.register = self._start_register()
        with suppress(psycopg.errors.UndefinedTable):
            return query(self.database.url(), STORED)[0][0]
        return 0

    def cpu_s(self, publishers: int) -> Counter[str]:
        """So far, by part."""
        database = [self.database.process.pid, *self.database.children()]
        parts = {
            "register": [self.register.pid],
            "database": database,
            "broker": [self.broker.pid],
            "publishers": [publishers],
        }
        for part, pids in parts.items():
            for pid in pids:
                with suppress(OSError):
                    self._cpu_s[part, pid] = cpu_seconds(pid)
        return sum((Counter({part: s}) for (part, _), s in self._cpu_s.items()), Counter())

    def _daemon(self, folder: Path, running: ExitStack) -> Service:
        folder.mkdir()
        settings = small_station(self.broker.port, station=folder.name)
        settings["mqtt"]["health_period_s"] = SENT_EVERY_S
        daemon = running.enter_context(Service(folder, settings))
        daemon.start()
        daemon.calibrate()
        return daemon

    def _start_register(self) -> subprocess.Popen[bytes]:
        broker = ["--host", "127.0.0.1", "--port", str(self.broker.port), "--simulated"]
        command = [*EDGE_CLI, "watch", *broker, "--store", self.database.url()]
        return subprocess.Popen(command, stderr=self.log)


def messages_of(daemon: Service, kind: str) -> list[dict]:
    with closing(Records(daemon.config.records_dir, daemon.config.evidence_cap_mb)) as records:
        return list(map(json.loads, records.outbox.again(kind, [(1, 10**9)])))


def run(site: Site, events: int, running: ExitStack) -> None:
    site.screen()
    examples = {kind: messages_of(site.daemons[0], kind)[-1] for kind in ("result", "lot")}
    wait_for(lambda: b"Storing" in Path(site.log.name).read_bytes())
    context = multiprocessing.get_context("spawn")
    allowed = context.Value("q", AHEAD, lock=False)
    given = (site.broker.port, PUBLISHERS, examples, events // len(PUBLISHERS), allowed)
    publishers = context.Process(target=publish, args=given)
    publishers.start()
    running.callback(publishers.kill)
    kills, stored = dict(KILLS), 0
    began = screened = advanced = time.monotonic()
    while stored < events:
        time.sleep(0.5)
        site.cpu_s(publishers.pid)
        before, stored, now = stored, site.stored(), time.monotonic()
        advanced, allowed.value = now if stored > before else advanced, stored + AHEAD
        assert now - advanced < STALLED_S, f"stalled at {stored}"
        if kills and stored >= min(kills) * events:
            part = kills.pop(min(kills))
            print(f"  {now - began:6.1f} s, {stored:>9,} stored: killing the {part}", flush=True)
            site.kill(part)
        if now - screened >= TRAY_EVERY_S:
            screened = now
            site.screen()
    seconds = time.monotonic() - began
    print(f"{events:,} events in {seconds:.1f} s: {events / seconds:,.0f} a second")
    used = site.cpu_s(publishers.pid)
    print("CPU us an event:", ", ".join(f"{k} {s / events * 1e6:.0f}" for k, s in used.items()))
    assert not kills, "too few events for every kill"


def check(site: Site, events: int) -> bool:
    url, each = site.database.url(), events // len(PUBLISHERS)
    lots = each // (TRAYS_A_LOT + 1)
    ((rows, right),) = query(
        url,
        "SELECT count(*), count(DISTINCT id) FILTER (WHERE id = md5(concat_ws('/', station, kind, "
        f"seq)) AND seq BETWEEN 1 AND CASE kind WHEN 'lot' THEN {lots} ELSE {each - lots} END) "
        f"FROM {EVENTS} WHERE station LIKE 'p%'",
    )
    second = site.daemons[1]
    shared = [f"L{lot}" for lot in range(site.trays // 2)]
    wait_for(lambda: all(second.do(ShowLot(lot=lot)).elsewhere for lot in shared))
    kept = [messages_of(dock, kind) for dock in site.daemons for kind in ("result", "lot")]
    ids = sorted((message["id"],) for messages in kept for message in messages)
    wait_for(lambda: sorted(query(url, f"SELECT id FROM {EVENTS} WHERE station LIKE 'd%'")) == ids)
    print(f"Lost {events - right}, doubled {rows - right}.", end=" ")
    print(f"The daemons' {len(ids)} events are there once each, and {len(shared)} holds travelled.")
    ((size,),) = query(url, "SELECT pg_database_size(current_database())")
    print(f"{size / events:.0f} bytes an event in the database")
    return rows == right == events


def main() -> None:
    events = int(sys.argv[1]) // 1000 * 1000 if sys.argv[1:] else 1_000_000
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        site = Site(Path(folder), running)
        run(site, events, running)
        sys.exit(0 if check(site, events) else 1)


if __name__ == "__main__":
    main()
