"""Writes a bundle: all of it, or nothing."""

import io
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from edge.inference import manifest
from edge.inference.bundle import (
    ATTACHMENTS,
    EXAMPLES,
    TRAINED_GRAPH,
    TRAINED_OUTPUTS,
    Bundle,
    require_free,
)
from edge.inference.contents import Contents
from edge.inference.manifest import Entry, Manifest, Target, checksum
from edge.inference.method import Arrays


def write_bundle(contents: Contents, out: Path) -> Bundle:
    require_free(out)
    final = out.resolve()
    final.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=final.parent) as scratch:
        draft = Path(scratch) / "bundle"
        checksums = {}
        for name, data in _files(contents):
            write_durably(draft / name, data)
            checksums[name] = checksum(data)
        write_durably(draft / manifest.NAME, _manifest(contents, checksums).sealed())
        _sync_folder(draft)
        draft.rename(final)
    _sync_folder(final.parent)
    return Bundle(final)


def write_durably(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _files(contents: Contents) -> Iterator[tuple[str, bytes]]:
    source = contents.source
    if source:
        yield TRAINED_GRAPH, source.trained.graph
        yield TRAINED_OUTPUTS, _npz({"outputs": source.outputs})
        yield EXAMPLES, _npz(source.trained.examples)
    for target, deployed in contents.deployed.items():
        if (name := _graph_file(contents, target)) != TRAINED_GRAPH:
            yield name, deployed.graph
        yield f"{target}.head.npz", _npz(deployed.head.arrays, compressed=not source)
        yield f"{target}.known.npz", _npz(vars(deployed.known), compressed=True)
        if source:
            yield f"{target}.outputs.npz", _npz({"outputs": deployed.outputs})
    for name, data in contents.attachments.items():
        yield ATTACHMENTS + name, data


def _graph_file(contents: Contents, target: Target) -> str:
    unchanged = contents.source and contents.source.trained.graph == contents.deployed[target].graph
    return TRAINED_GRAPH if unchanged else f"{target}.onnx"


def _manifest(contents: Contents, checksums: dict[str, str]) -> Manifest:
    graphs = {
        target: Entry(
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


def _npz(arrays: Arrays, compressed: bool = False) -> bytes:
    if pickled := [name for name, array in arrays.items() if np.asarray(array).dtype.hasobject]:
        raise TypeError(f"A bundle holds plain arrays only, and these hold objects: {pickled}")
    buffer = io.BytesIO()
    save: Callable[..., None] = np.savez_compressed if compressed else np.savez
    save(buffer, **arrays)
    return buffer.getvalue()


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
