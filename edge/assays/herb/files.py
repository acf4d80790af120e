"""Judges photo files."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from drivers.errors import UnreadableError
from drivers.photos import read_photo
from edge.assays.herb.assay import HerbAssay
from edge.reasons.station import UNREADABLE
from edge.result import Finding, Result, conclude

READ_AHEAD = 2  # decoding a large photo takes longer than judging it


def judge_files(
    assay: HerbAssay, photos: Sequence[str], declared: str | None, top: int = 5
) -> Iterator[Result]:
    with ThreadPoolExecutor(READ_AHEAD) as readers:
        readings = (readers.submit(read_photo, Path(each), assay.decode_side) for each in photos)
        ahead = deque(islice(readings, READ_AHEAD))
        for source in photos:
            start = time.perf_counter()
            ahead.extend(islice(readings, 1))
            try:
                finding = assay.judge(ahead.popleft().result(), declared, top)
            except UnreadableError as error:
                finding = Finding((UNREADABLE,), detail=str(error))
            elapsed_ms = (time.perf_counter() - start) * 1e3
            yield conclude([finding], elapsed_ms=elapsed_ms, source=source, declared=declared)
