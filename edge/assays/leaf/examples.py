"""Labelled leaves, measured once for training, enrolment or evaluation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from drivers.errors import UnreadableError
from drivers.photos import read_photo
from edge.assays.herb.examples import encode_view
from edge.assays.identity.copies import Corners, find_copies, join, links
from edge.assays.identity.references import References
from edge.assays.leaf.senses import PHOTO_SIDE, Senses
from edge.assays.leaf.specimens import Specimen
from edge.inference.method import Arrays
from edge.measure.leaf import find_leaf
from edge.measure.leaf_view import cut_out
from edge.reasons.leaf import NO_LEAF
from edge.verdict import GateError

COPY_SIDE = 224


@dataclass(frozen=True)
class Measured:
    specimen: Specimen
    seen: np.ndarray | bytes
    bands: np.ndarray
    corners: Corners | None = None
    flaw: GateError | None = None  # a station would refuse the photo, but its leaf still teaches


def measure_all(
    senses: Senses, specimens: Sequence[Specimen], show: Callable[[int], None] = lambda done: None
) -> tuple[list[Measured], list[str]]:
    """The usable leaves, and what is wrong with each of the others."""
    measured, problems = [], []
    for done, specimen in enumerate(specimens, 1):
        try:
            measured.append(_measure(senses, specimen))
        except (GateError, UnreadableError) as error:
            problems.append(f"{specimen.name}: {error}")
        show(done)
    return measured, problems


def make_examples(leaves: Sequence[Measured], ids: Sequence[str]) -> Arrays:
    """`seen` holds texture features, or views as JPEGs."""
    specimens = [leaf.specimen for leaf in leaves]
    labels = np.array([ids.index(specimen.species) for specimen in specimens])
    corners = [leaf.corners for leaf in leaves if leaf.corners]
    readings = [leaf.bands.tobytes() for leaf in leaves]
    same = links(find_copies(corners, labels).tolist() if corners else readings)
    lots = [(s.species, s.group) if s.group else row for row, s in enumerate(specimens)]
    references = References(
        labels,
        np.array([specimen.name for specimen in specimens]),
        copies=join(len(leaves), same),
        groups=join(len(leaves), [*same, *links(lots)]),
        unseen=np.ones(len(leaves), bool),
    )
    seen, bands = np.array([leaf.seen for leaf in leaves]), np.array([leaf.bands for leaf in leaves])
    return {**vars(references), "seen": seen, "bands": bands}


def _measure(senses: Senses, specimen: Specimen) -> Measured:
    bands = nothing = np.empty(0, np.float32)
    if isinstance(specimen.reading, GateError):
        raise specimen.reading
    if senses.bands_nm and specimen.reading:
        bands = senses.read(*specimen.reading)
    if not (senses.camera and specimen.photo):
        return Measured(specimen, nothing, bands)
    rgb = read_photo(specimen.photo, PHOTO_SIDE)
    leaf = find_leaf(rgb)
    if leaf.fault and leaf.fault.reason is NO_LEAF:
        raise leaf.fault
    seen = senses.look(rgb, leaf)
    # Copies are sought on the leaf alone: whole photos of small leaves are nearly all background.
    corners = Corners.of(cut_out(rgb, leaf, COPY_SIDE)[0])
    stored = encode_view(seen) if senses.view_side else seen
    return Measured(specimen, stored, bands, corners, leaf.fault)
