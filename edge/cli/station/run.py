"""`edge-cli run`: the daemon."""

import logging

from edge.cli.options import DEFAULT_CONFIG, ConfigOption
from edge.config.station import load_config
from edge.daemon.heap import Heap
from edge.daemon.process import run_daemon, start_logging


def run(config: ConfigOption = DEFAULT_CONFIG) -> None:
    """Run the station until SIGTERM or Ctrl-C. SIGHUP reloads its models and products."""
    heap = Heap()
    start_logging(logging.INFO)
    run_daemon(load_config(config), heap)
