"""A herb bundle's examples: each photo's central view as a JPEG, with what is known of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from drivers.files.photos import read_photo
from edge.assays.groups import join, links
from edge.assays.identity.copies import Corners, find_copies
from edge.assays.identity.photos import PhotoSet
from edge.assays.identity.roster import Roster
from edge.inference.blobs import pack, unpack
from edge.inference.bundle import Bundle
from edge.inference.design import Arrays
from edge.measure.views import encode_view, whole_view
from edge.npz import from_npz, to_npz

THUMBNAILS = "thumbnails.npz"  # an attachment, for a bundle that keeps no examples


def encode_whole_view(side: int, rgb: np.ndarray) -> bytes:
    return encode_view(whole_view(rgb, side))


def make_examples(photos: PhotoSet, unseen: np.ndarray | None = None) -> Arrays:
    """Every photo's central view, as `photos` kept it."""
    roster = photos.roster if unseen is None else replace(photos.roster, unseen=unseen)
    return _packed(roster, photos.kept)


def photo_rows(examples: Arrays) -> np.ndarray:
    """All rows but the tiles that a bundle of format 1 has among them."""
    return np.flatnonzero(~examples.get("is_tile", np.zeros(len(examples["labels"]), bool)))


@dataclass(frozen=True)
class _StoredViews(Mapping[str, bytes]):
    """Each is read as it is asked for, since a large catalogue's would fill a station's memory."""

    bundle: Bundle
    spans: dict[str, list[int]]  # where each starts and stops

    def __getitem__(self, name: str) -> bytes:
        return self.bundle.example_rows("jpegs", *self.spans[name]).tobytes()

    def __iter__(self) -> Iterator[str]:
        return iter(self.spans)

    def __len__(self) -> int:
        return len(self.spans)


def thumbnails(bundle: Bundle) -> Mapping[str, bytes]:
    """A JPEG of each example by its name, where the bundle keeps any."""
    if bundle.has_examples:
        examples = bundle.examples(unread="jpegs")
        rows, offsets = photo_rows(examples), examples["offsets"]
        names = examples["names"][rows].tolist()
        if "jpegs" in examples:
            return dict(zip(names, unpack(examples["jpegs"], offsets, rows), strict=True))
        spans = np.c_[offsets[rows], offsets[rows + 1]].tolist()
        return _StoredViews(bundle, dict(zip(names, spans, strict=True)))
    if attached := bundle.attachment(THUMBNAILS):
        arrays = from_npz(attached)
        jpegs = unpack(arrays["jpegs"], arrays["offsets"])
        return dict(zip(arrays["names"].tolist(), jpegs, strict=True))
    return {}


def thumbnails_attachment(names: np.ndarray, jpegs: Sequence[bytes]) -> dict[str, bytes]:
    data, offsets = pack(jpegs)
    arrays = {"names": names, "jpegs": data, "offsets": offsets}
    return {THUMBNAILS: to_npz(arrays, compressed=True)}


def select(examples: Arrays, rows: np.ndarray) -> Arrays:
    jpegs = unpack(examples["jpegs"], examples["offsets"], rows)
    return _packed(Roster.of(examples)[rows], jpegs)


def concatenate(first: Arrays, second: Arrays) -> Arrays:
    joined = {name: np.concatenate([first[name], second[name]]) for name in first}
    offsets = np.concatenate([first["offsets"], second["offsets"][1:] + first["offsets"][-1]])
    return {**joined, "offsets": offsets}


def copy_pairs(examples: Arrays, label: int) -> list[tuple[int, int]]:
    """Rows of one class that copy one another, going by their stored views."""
    rows = np.intersect1d(photo_rows(examples), np.flatnonzero(examples["labels"] == label))
    views = unpack(examples["jpegs"], examples["offsets"], rows)
    copies = find_copies([Corners.of(read_photo(view)) for view in views])
    return [(rows[a], rows[b]) for a, b in links(copies.tolist())]


def with_links(examples: Arrays, copies: Sequence[tuple[int, int]]) -> Arrays:
    """These pairs count as one too. A copy of what the network saw is no longer unseen."""
    joined = {
        name: join(len(examples[name]), [*copies, *links(examples[name].tolist())])
        for name in ("copies", "groups")
    }
    unseen = ~np.isin(joined["copies"], joined["copies"][~examples["unseen"]])
    return {**examples, **joined, "unseen": unseen}


def _packed(roster: Roster, jpegs: Sequence[bytes]) -> Arrays:
    data, offsets = pack(jpegs)
    return {**vars(roster), "jpegs": data, "offsets": offsets}
