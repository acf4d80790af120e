"""Threads that serve requests for as long as the daemon runs.

OpenCV never frees what it keeps for a thread, so a new thread for each request would leak.
"""

import threading
from concurrent.futures import ThreadPoolExecutor

WORKERS = 16  # enough that health gets an answer while other requests wait for their turn


def start_workers(name: str) -> ThreadPoolExecutor:
    workers = ThreadPoolExecutor(WORKERS, name)
    all_started = threading.Barrier(WORKERS)
    list(workers.map(lambda _: all_started.wait(), range(WORKERS)))
    return workers
