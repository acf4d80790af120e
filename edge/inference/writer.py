"""Writes a bundle: all of it, or nothing."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from edge.inference import manifest
from edge.inference.bundle import (
    ATTACHMENTS,
    EXAMPLES,
    TRAINED_GRAPH,
    TRAINED_OUTPUTS,
    Bundle,
    part_prefix,
    require_free,
)
from edge.inference.contents import Contents
from edge.inference.design import Arrays
from edge.inference.manifest import GraphRecord, Manifest, Target, checksum
from edge.npz import to_npz
from edge.storage import sync_folder, write_durably

PART_BYTES = 2_000_000


def write_bundle(contents: Contents, out: Path, parent: Bundle | None = None) -> Bundle:
    """Files that the `parent` has too share its space on the disk, where the two can."""
    require_free(out)
    final = out.resolve()
    final.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=final.parent) as scratch:
        draft = Path(scratch) / "bundle"
        checksums, stored = {}, {}
        if parent:
            stored = {
                digest: parent.folder / name for name, digest in parent.manifest.sha256.items()
            }
        for name, data in _files(contents):
            checksums[name] = checksum(data)
            same = stored.get(checksums[name])
            if not (same and _linked(same, draft / name)):
                write_durably(draft / name, [data])
        write_durably(draft / manifest.NAME, [_manifest(contents, checksums).sealed()])
        for folder in {(draft / name).parent for name in checksums}:
            sync_folder(folder)
        draft.rename(final)
    sync_folder(final.parent)
    return Bundle(final)


def _linked(existing: Path, new: Path) -> bool:
    new.parent.mkdir(parents=True, exist_ok=True)
    try:
        new.hardlink_to(existing.resolve())
    except OSError:  # another disk, or a file system without links
        return False
    return True


def _in_parts(file: str, arrays: Arrays) -> Iterator[tuple[str, bytes]]:
    """Large arrays are cut into files of their own, which stay the same when rows are added."""
    large = [name for name, array in arrays.items() if np.asarray(array).nbytes > PART_BYTES]
    yield file, to_npz({name: array for name, array in arrays.items() if name not in large})
    for name in large:
        rows = max(1, PART_BYTES // arrays[name][:1].nbytes)
        for number, start in enumerate(range(0, len(arrays[name]), rows)):
            part = {name: arrays[name][start : start + rows]}
            yield f"{part_prefix(file)}{name}-{number:05}.npz", to_npz(part)


def _files(contents: Contents) -> Iterator[tuple[str, bytes]]:
    source = contents.source
    if source:
        yield TRAINED_GRAPH, source.trained.graph
        yield from _in_parts(TRAINED_OUTPUTS, {"outputs": source.outputs})
        yield from _in_parts(EXAMPLES, source.trained.examples)
    for target, deployed in contents.deployed.items():
        if (name := _graph_file(contents, target)) != TRAINED_GRAPH:
            yield name, deployed.graph
        yield f"{target}.head.npz", to_npz(deployed.head.arrays, compressed=not source)
        yield f"{target}.known.npz", to_npz(vars(deployed.known), compressed=True)
        if source:
            yield from _in_parts(f"{target}.outputs.npz", {"outputs": deployed.outputs})
    for name, data in contents.attachments.items():
        yield ATTACHMENTS + name, data


def _graph_file(contents: Contents, target: Target) -> str:
    unchanged = contents.source and contents.source.trained.graph == contents.deployed[target].graph
    return TRAINED_GRAPH if unchanged else f"{target}.onnx"


def _manifest(contents: Contents, checksums: dict[str, str]) -> Manifest:
    graphs = {
        target: GraphRecord(
            file=_graph_file(contents, target),
            precision=deployed.precision,
            thresholds=dict(deployed.head.thresholds),
            validation=dict(deployed.head.validation),
            gate=dict(deployed.gate),
        )
        for target, deployed in contents.deployed.items()
    }
    return Manifest(
        design=contents.design, graphs=graphs, cpu_only=contents.cpu_only, sha256=checksums
    )
