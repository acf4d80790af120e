"""Judges photo files."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from drivers.errors import UnreadableError
from drivers.photos import read_photo
from edge.assays.herb.assay import HerbAssay
from edge.reasons.station import UNREADABLE
from edge.result import Finding, Result, conclude


def judge_files(
    assay: HerbAssay, photos: Iterable[str], declared: str | None, top: int = 5
) -> Iterator[Result]:
    for source in photos:
        start = time.perf_counter()
        try:
            finding = assay.judge(read_photo(Path(source), assay.decode_side), declared, top)
        except UnreadableError as error:
            finding = Finding((UNREADABLE,), detail=str(error))
        elapsed_ms = (time.perf_counter() - start) * 1e3
        yield conclude([finding], elapsed_ms=elapsed_ms, source=source, declared=declared)
