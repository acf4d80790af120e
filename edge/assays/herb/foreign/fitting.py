"""Fits the check for foreign matter from genuine photos, as files for a bundle's attachments."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from drivers.files.photos import read_photo
from edge.assays.herb.foreign.files import NETWORK, frames_file, profile_file
from edge.assays.herb.foreign.frames import (
    KeptFrame,
    choose_frames,
    encode_frame,
    frames_from_bytes,
    frames_to_bytes,
)
from edge.assays.herb.foreign.profile import LEAST_PHOTOS, fit_profile
from edge.assays.herb.foreign.scene import Scene
from edge.assays.identity.photos import PhotoSet
from edge.inference import SHIPPED
from edge.inference.bundle import Bundle
from edge.inference.onnx_runtime import OnnxRunner, usable_cores
from edge.measure.views import FRAME_DECODE_SIDE
from edge.npz import from_npz, to_npz
from edge.progress import progress_bar

SHIPPED_NETWORK = SHIPPED / "patches" / "patches.onnx"
SHOWN_HERBS = 5


def fit_foreign(photos: PhotoSet, ids: Sequence[str]) -> dict[str, bytes]:
    return fit_herbs_frames(ids, lambda herb: _frames(photos, ids.index(herb)))


def enrol_foreign(bundle: Bundle, photos: PhotoSet, herb: str, label: int) -> dict[str, bytes]:
    """The files that change. No other herb's do."""
    stored = bundle.attachment(frames_file(herb))
    old = frames_from_bytes(stored) if stored else []
    apart = 1 + max((frame.group for frame in old), default=0)
    both = [*old, *(replace(new, group=new.group + apart) for new in _frames(photos, label))]
    rows = choose_frames([frame.group for frame in both], [frame.short_side for frame in both])
    return fit_herbs_frames([herb], lambda _: [both[r] for r in rows], bundle.attachment(NETWORK))


def fit_herbs_frames(
    herbs: Collection[str],
    frames_of: Callable[[str], Sequence[KeptFrame]],
    graph: bytes | None = None,
) -> dict[str, bytes]:
    graph = graph or SHIPPED_NETWORK.read_bytes()
    network = OnnxRunner(graph, threads=1).run

    def fit(herb: str) -> dict[str, bytes]:
        frames = frames_of(herb)
        files = {frames_file(herb): frames_to_bytes(frames)} if frames else {}
        if len(frames) >= LEAST_PHOTOS:
            scenes = [Scene.of(read_photo(frame.jpeg), network) for frame in frames]
            profile, strays = fit_profile(scenes, np.array([frame.group for frame in frames]))
            names = np.array([frame.name for frame in frames])[strays]
            arrays = {**profile.to_arrays(), "strays": names}
            files[profile_file(herb)] = to_npz(arrays, compressed=True)
        return files

    files = {NETWORK: graph}
    with (
        ThreadPoolExecutor(usable_cores()) as pool,
        progress_bar("Learning what clean trays look like", len(herbs)) as show,
    ):
        for done, fitted in enumerate(pool.map(fit, herbs), 1):
            files |= fitted
            show(done)
    return files


def describe_foreign(files: Mapping[str, bytes], herbs: Iterable[str]) -> list[str]:
    """What the user should know of the profiles among these files."""
    stored = {herb: from_npz(data) for herb in herbs if (data := files.get(profile_file(herb)))}
    lines = [
        f"Foreign matter? {name} has an odd part, so it does not count as a clean tray."
        for arrays in stored.values()
        for name in arrays["strays"]
    ]
    if motley := [herb for herb, arrays in stored.items() if arrays["motley"]]:
        more = f" and {len(motley) - SHOWN_HERBS} more" if len(motley) > SHOWN_HERBS else ""
        lines.append(
            f"The photos of {', '.join(motley[:SHOWN_HERBS])}{more} vary too much for single "
            "foreign pieces to stand out. Take them with the station's camera."
        )
    return lines


def _frames(photos: PhotoSet, label: int) -> list[KeptFrame]:
    rows = np.flatnonzero(photos.roster.labels == label)
    groups, sides = photos.roster.groups, photos.short_sides
    return [
        KeptFrame(
            photos.photos[row].name,
            int(groups[row]),
            int(sides[row]),
            encode_frame(read_photo(photos.photos[row].path, FRAME_DECODE_SIDE)),
        )
        for row in rows[choose_frames(groups[rows].tolist(), sides[rows].tolist())]
    ]
