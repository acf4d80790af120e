"""Judges many files, one on each core, and gives their results in order."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from drivers.errors import UnreadableError
from edge.inference.onnx_runtime import usable_cores
from edge.reasons.station import UNREADABLE
from edge.result import Finding, Result, conclude


def judge_each(
    judge: Callable[[int], Finding], sources: Sequence[str], declared: str | None
) -> Iterator[Result]:
    """`judge` takes an index into `sources`."""

    def timed(index: int) -> Result:
        start = time.perf_counter()
        try:
            finding = judge(index)
        except UnreadableError as error:
            finding = Finding((UNREADABLE,), detail=str(error))
        elapsed_ms = (time.perf_counter() - start) * 1e3
        return conclude([finding], elapsed_ms=elapsed_ms, source=sources[index], declared=declared)

    with ThreadPoolExecutor(usable_cores()) as cores:
        started = (cores.submit(timed, index) for index in range(len(sources)))
        ahead = deque(islice(started, 2 * usable_cores()))  # few, so that Ctrl-C is prompt
        while ahead:
            ahead.extend(islice(started, 1))
            yield ahead.popleft().result()
