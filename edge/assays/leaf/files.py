"""Judges leaves from photo files, a table of readings, or both."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from drivers.errors import UnreadableError
from drivers.photos import read_photo
from edge.assays.leaf.assay import LeafAssay
from edge.assays.leaf.readings import readings_for
from edge.assays.leaf.senses import PHOTO_SIDE
from edge.inference.model import Model
from edge.reasons.station import UNREADABLE
from edge.result import Finding, Result, conclude


def judge_files(
    model: Model,
    photos: Sequence[str | Path],
    readings: Path | None,
    declared: str | None,
    top: int = 5,
) -> Iterator[Result]:
    """One result for each photo or, with no photos, for each row of the table."""
    assay = LeafAssay(model)
    table = readings_for(assay.senses, readings, len(photos))
    sources = [str(photo) for photo in photos]
    if table is not None:
        rows = table.rows_for([*map(Path, sources)]) if sources else range(len(table))
        sources = sources or [table.source(row) for row in range(len(table))]
    for index, source in enumerate(sources):
        start = time.perf_counter()
        reading = None if table is None else table.reading(rows[index])
        try:
            rgb = read_photo(Path(source), PHOTO_SIDE) if photos else None
            finding = assay.judge(rgb, reading, declared, top)
        except UnreadableError as error:
            finding = Finding((UNREADABLE,), detail=str(error))
        elapsed_ms = (time.perf_counter() - start) * 1e3
        yield conclude([finding], elapsed_ms=elapsed_ms, source=source, declared=declared)
