"""What tests need from the machine: programs, ports, the CLI, and patience."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time

import pytest

EDGE_CLI = [sys.executable, "-m", "edge.cli"]


def missing(reason):
    """Skips on a developer's machine and fails in CI."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def program(name):
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    return path or missing(f"{name} is not installed")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"not within {seconds} s"
        time.sleep(0.02)
    return value


def edge_cli(*arguments, status=0, **options):
    command = [*EDGE_CLI, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == status, done.stderr
    return done


def json_lines(*arguments, **options):
    output = edge_cli(*arguments, "--json", **options).stdout
    return [json.loads(line) for line in output.splitlines()]
