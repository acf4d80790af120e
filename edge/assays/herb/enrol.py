"""Enrols a herb, and the site's other goods as negatives."""

from functools import partial

import numpy as np

from drivers.errors import ConfigError, UnreadableError
from drivers.files.photos import find_photos
from edge.assays.herb.examples import (
    concatenate,
    copy_pairs,
    encode_whole_view,
    make_examples,
    select,
    with_links,
)
from edge.assays.herb.foreign.fitting import describe_foreign, enrol_foreign
from edge.assays.identity.enrol import Addition, Growth, enrol_by
from edge.assays.identity.folders import OTHER, list_new_photos
from edge.assays.identity.photos import read_photos
from edge.assays.identity.roster import NEGATIVE
from edge.inference.blobs import unpack
from edge.inference.design import Arrays
from edge.measure.views import decode_side
from edge.progress import progress_bar


def _grow(new: Addition) -> Growth:
    if "is_tile" in new.old:
        folder = new.bundle.folder
        raise ConfigError(f"Run `edge-cli refit {folder} --out NEW` first, and enrol into that.")
    if new.readings or not new.photos:
        raise ConfigError("A herb model takes photos, and no --readings.")
    side, listed = new.design.contract["side"], new.photos
    if negatives := [*new.negatives, *filter(find_photos, new.beside)]:
        taken = {*new.old["names"].tolist(), *(photo.name for photo in listed)}
        listed = listed + list_new_photos(OTHER, NEGATIVE, negatives, taken)
    with progress_bar("Reading photos", len(listed)) as show:
        found = read_photos(listed, decode_side(side), partial(encode_whole_view, side), show)
    if found.unreadable:
        raise UnreadableError(f"Nothing was enrolled: {'; '.join(found.unreadable)}")
    added = _without_known_negatives(new.old, make_examples(found))
    foreign = {}
    if new.herb != OTHER:
        foreign = enrol_foreign(new.bundle, found, new.herb, new.design.labels.index(new.herb))
    remarks = describe_foreign(foreign, [new.herb])
    return Growth(new.design, _appended(new.old, added), foreign, remarks)


enrol = partial(enrol_by, _grow)


def _without_known_negatives(old: Arrays, new: Arrays) -> Arrays:
    """The folder of other goods comes along with every enrolment."""
    known = set(unpack(old["jpegs"], old["offsets"], np.flatnonzero(old["labels"] == NEGATIVE)))
    kept = []
    for row, view in enumerate(unpack(new["jpegs"], new["offsets"])):
        if new["labels"][row] != NEGATIVE or view not in known:
            kept.append(row)
            known.add(view)
    return select(new, np.array(kept, int))


def _appended(old: Arrays, new: Arrays) -> Arrays:
    """A new photo that copies one that its herb already has joins it, and does not count twice."""
    apart = {name: new[name] + old[name].max() + 1 for name in ("copies", "groups")}
    examples = concatenate(old, {**new, **apart})
    grown = np.intersect1d(old["labels"], new["labels"])
    return with_links(examples, [pair for label in grown for pair in copy_pairs(examples, label)])
