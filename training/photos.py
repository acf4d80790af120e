"""Lists and reads labelled photos, and says what is left out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from drivers.errors import ConfigError
from drivers.files.folders import listing
from drivers.files.photos import find_photos
from edge.assays.identity.fitting.validation import merged
from edge.assays.identity.folders import list_classes, skipped_note
from edge.assays.identity.photos import Photo, PhotoSet, read_photos
from edge.assays.identity.roster import NEGATIVE
from edge.assays.identity.summary import merges
from edge.cli.output import note, printable
from edge.progress import progress_bar


def list_photos(folder: Path, table: Path | None = None) -> tuple[tuple[str, ...], list[Photo]]:
    """The sorted ids, and the photos with labels that index them. `table` may lie among them."""
    ids, photos, loose = list_classes(folder)
    if loose:
        note(f"Left out, since they are in no herb's sub-folder: {listing([*map(str, loose)])}.")
    for line in skipped_note([folder], table):
        note(line)
    return ids, [replace(photo, name=printable(photo.name)) for photo in photos]


def list_negatives(folder: Path) -> list[Photo]:
    """Photos of anything that must not pass. Each sub-folder is one material or lot."""
    paths = [path.relative_to(folder) for path in find_photos(folder)] if folder.is_dir() else []
    if not paths:
        raise ConfigError(f"There are no photos in {folder}.")
    for line in skipped_note([folder]):
        note(line)
    return [
        Photo(
            folder / path,
            printable(f"{folder.name}/{path.as_posix()}"),
            NEGATIVE,
            path.parts[0] if len(path.parts) > 1 else None,
        )
        for path in paths
    ]


def read_photo_set(
    ids: Sequence[str],
    photos: Sequence[Photo],
    min_side: int,
    keep: Callable[[np.ndarray], bytes],
) -> PhotoSet:
    """Reads and groups the photos, and says which were left out."""
    with progress_bar("Reading photos", len(photos)) as show:
        found = read_photos(photos, min_side, keep, show)
    for problem in found.unreadable:
        note(f"Left out: {problem}")
    if empty := [herb for label, herb in enumerate(ids) if label not in found.roster.labels]:
        raise ConfigError(f"No photo of {', '.join(empty)} can be read.")
    distinct = len(np.unique(found.roster.copies))
    note(f"{len(found.photos)} photos of {len(ids)} classes, {distinct} of them distinct.")
    for line in merges(merged(found.roster)):
        note(line)
    return found
