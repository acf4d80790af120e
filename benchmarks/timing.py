"""Side-by-side timing for the benchmark scripts. Run them on an idle machine."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from tests.support.system import EDGE_CLI

LEAST_TIMED_S = 0.3  # a few rounds of quick work would time only the cores waking
# A child's peak memory starts at its parent's, so a small process stands between.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def race(
    title: str, contenders: Mapping[str, Callable[[], object]], rounds: int = 7
) -> dict[str, float]:
    """Prints and returns median seconds. The first contender is ours; the rest are peers."""
    medians = {name: _median_seconds(work, rounds) for name, work in contenders.items()}
    ours = next(iter(medians.values()))
    print(f"\n{title}")
    for name, seconds in medians.items():
        print(f"  {name:<52}{seconds * 1e3:>10.3f} ms{seconds / ours:>9.1f}x")
    return medians


def time_command(title: str, *arguments: object) -> None:
    """Prints what one `edge-cli` command costs from a cold start."""
    command = [sys.executable, "-c", METER, *EDGE_CLI, *map(str, arguments)]
    seconds, cpu, kilobytes = map(float, subprocess.check_output(command).split())
    print(f"  {title:<44}{seconds:>7.2f} s{cpu:>7.1f} CPU s{kilobytes / 1e3:>7.0f} MB")


def cpu_seconds(pid: int) -> float:
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def _median_seconds(work: Callable[[], object], rounds: int) -> float:
    time.sleep(0.3)  # lets the last contender's thread pool stop spinning
    work()
    times: list[float] = []
    while len(times) < rounds or sum(times) < LEAST_TIMED_S:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)
