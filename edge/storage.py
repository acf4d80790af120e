"""Files that outlast a power cut, and arrays as bytes."""

import io
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np


def write_durably(path: Path, chunks: Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(chunks)
        file.flush()
        os.fsync(file.fileno())


def replace_durably(path: Path, chunks: Iterable[bytes]) -> None:
    """A reader finds the old file or the whole new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as scratch:
        draft = Path(scratch) / path.name
        write_durably(draft, chunks)
        draft.replace(path)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    with opened_folder(folder) as descriptor:
        os.fsync(descriptor)


@contextmanager
def opened_folder(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def to_npz(arrays: Mapping[str, np.ndarray], compressed: bool = False) -> bytes:
    if pickled := [name for name, array in arrays.items() if np.asarray(array).dtype.hasobject]:
        raise TypeError(f"Only plain arrays are stored, and these hold objects: {pickled}")
    buffer = io.BytesIO()
    save: Callable[..., None] = np.savez_compressed if compressed else np.savez
    save(buffer, **arrays)
    return buffer.getvalue()


def from_npz(data: bytes) -> dict[str, np.ndarray]:
    with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        return dict(arrays)
