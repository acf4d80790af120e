"""Labelled leaves, measured once for training, enrolment or evaluation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from drivers.errors import UnreadableError
from drivers.files.photos import encode_jpeg, read_photo
from edge.assays.groups import join, links
from edge.assays.identity.roster import Roster
from edge.assays.leaf.copies import blade_detail, same_leaves
from edge.assays.leaf.senses import PHOTO_SIDE, Senses
from edge.assays.leaf.specimens import Specimen
from edge.inference.bundle import Bundle
from edge.inference.design import Arrays
from edge.measure.leaf import find_leaf
from edge.measure.views import encode_view
from edge.reasons.leaf import NO_LEAF
from edge.verdict import GateError

MEASURES = ("seen", "bands", "detail")


@dataclass(frozen=True)
class Measured:
    specimen: Specimen
    seen: np.ndarray | bytes
    bands: np.ndarray
    detail: np.ndarray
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
    lots = [(s.species, s.group) if s.group else row for row, s in enumerate(specimens)]
    roster = Roster.plain(
        np.array([ids.index(specimen.species) for specimen in specimens]),
        np.array([specimen.name for specimen in specimens]),
        join(len(leaves), links(lots)),
    )
    measures = {name: np.array([getattr(leaf, name) for leaf in leaves]) for name in MEASURES}
    return with_copies_joined({**vars(roster), **measures})


def with_copies_joined(examples: Arrays) -> Arrays:
    """A leaf that is there twice counts once, and stays on one side of every split."""
    stored = examples["seen" if examples["seen"].size else "bands"]
    same = links([row.tobytes() for row in stored])
    if examples["detail"].size:
        same += same_leaves(examples["detail"])
    lots = links(examples["groups"].tolist())
    if examples["bands"].size:  # the two sides of a leaf may share one reading
        lots += links([row.tobytes() for row in examples["bands"]])
    count = len(stored)
    return {**examples, "copies": join(count, same), "groups": join(count, [*same, *lots])}


def as_stored(senses: Senses, seen: np.ndarray) -> np.ndarray | bytes:
    return encode_view(seen) if senses.view_side else seen


def thumbnails(bundle: Bundle) -> dict[str, bytes]:
    """A JPEG of each example by its name, where the bundle keeps any."""
    side = Senses.of(bundle.design).view_side
    if not (side and bundle.has_examples):
        return {}
    examples = bundle.examples()
    outlines = (encode_jpeg(read_photo(bytes(views))[:side]) for views in examples["seen"])
    return dict(zip(examples["names"].tolist(), outlines, strict=True))


def _measure(senses: Senses, specimen: Specimen) -> Measured:
    bands = nothing = np.empty(0, np.float32)
    if isinstance(specimen.reading, GateError):
        raise specimen.reading
    if senses.bands_nm and specimen.reading:
        bands = senses.read(*specimen.reading)
    if not (senses.camera and specimen.photo):
        return Measured(specimen, nothing, bands, nothing)
    rgb = read_photo(specimen.photo, PHOTO_SIDE)
    leaf = find_leaf(rgb)
    if leaf.fault and leaf.fault.reason is NO_LEAF:
        raise leaf.fault
    seen = as_stored(senses, senses.look(rgb, leaf))
    return Measured(specimen, seen, bands, blade_detail(rgb, leaf), leaf.fault)
