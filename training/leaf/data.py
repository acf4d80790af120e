"""Finds and measures the labelled leaves in a folder of photos, a table, or both."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from drivers.errors import ConfigError
from drivers.files.photos import find_photos
from edge.assays.identity.folders import OTHER
from edge.assays.identity.ids import check_id
from edge.assays.identity.roster import NEGATIVE
from edge.assays.leaf.examples import Measured, measure_all
from edge.assays.leaf.readings import Readings
from edge.assays.leaf.senses import Senses
from edge.assays.leaf.specimens import Specimen, table_specimens, with_readings
from edge.cli.output import note
from edge.progress import progress_bar
from edge.verdict import GateError
from training.photos import list_photos

SHOWN_PROBLEMS = 20


def list_leaves(folder: Path | None, table: Readings | None) -> list[Specimen]:
    if table is None:
        assert folder
        return _filed(folder)
    if folder is None:
        leaves = table_specimens(table)
    elif "species" in table.table.columns and "photo" in table.table.columns:
        leaves = with_readings(_loose(folder, set(table.column("species"))), table)
    else:
        leaves = with_readings(_filed(folder, table.path), table)
    for leaf in leaves:
        if not leaf.species and not isinstance(leaf.reading, GateError):
            raise ConfigError(f"{leaf.name} has no species. Fill the `species` column.")
    return leaves


def measure_leaves(senses: Senses, specimens: Sequence[Specimen]) -> list[Measured]:
    """Says which are left out, and refuses to lose most of them or a whole species."""
    with progress_bar("Measuring leaves", len(specimens)) as show:
        leaves, problems = measure_all(senses, specimens, show)
    _tell("Left out", problems)
    _tell(
        "Used, though a station would refuse it",
        [f"{leaf.specimen.name}: {leaf.flaw}" for leaf in leaves if leaf.flaw],
    )
    named = sum(bool(specimen.species) for specimen in specimens)
    if not leaves or 2 * len(leaves) < named:
        raise ConfigError(
            f"Only {len(leaves)} of {len(specimens)} leaves are usable. {problems[0]}"
        )
    lost = {s.species for s in specimens if s.species} - {leaf.specimen.species for leaf in leaves}
    if lost:
        raise ConfigError(f"No leaf of {', '.join(sorted(lost))} is usable.")
    return leaves


def species_of(leaves: Sequence[Measured]) -> tuple[str, ...]:
    named = sorted({leaf.specimen.species for leaf in leaves})
    return tuple(check_id(species, named) for species in named)


def _filed(folder: Path, table: Path | None = None) -> list[Specimen]:
    ids, photos = list_photos(folder, table)
    if any(photo.label == NEGATIVE for photo in photos):
        note(f"Left out: {folder / OTHER}, since a leaf model takes no negatives.")
        photos = [photo for photo in photos if photo.label != NEGATIVE]
    return [Specimen(ids[photo.label], photo.name, photo.lot or "", photo.path) for photo in photos]


def _loose(folder: Path, species: set[str]) -> list[Specimen]:
    """The table names the species, so the photos need not be filed by it."""
    paths = find_photos(folder) if folder.is_dir() else []
    if not paths:
        raise ConfigError(f"There are no photos in {folder}.")
    leaves = []
    for path in paths:
        inside = path.relative_to(folder)
        leaf = Specimen("", inside.as_posix(), photo=path)
        if inside.parts[0] in species:
            lot = inside.parts[1] if len(inside.parts) > 2 else ""
            leaf = replace(leaf, species=check_id(inside.parts[0]), group=lot)
        leaves.append(leaf)
    return leaves


def _tell(heading: str, problems: Sequence[str]) -> None:
    for problem in problems[:SHOWN_PROBLEMS]:
        note(f"{heading}: {problem}")
    if len(problems) > SHOWN_PROBLEMS:
        note(f"{heading}: {len(problems) - SHOWN_PROBLEMS} more.")
