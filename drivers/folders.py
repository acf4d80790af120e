"""Walks users' folders."""

import os
from pathlib import Path

from drivers.errors import UnreadableError

SYSTEM_NAMES = {"__macosx", "@eadir", "$recycle.bin", "system volume information", "lost+found"}


def visible_files(folder: Path) -> list[Path]:
    """Every file below a folder, sorted, without hidden and system files. Links are followed."""
    try:
        return sorted(_walk(folder, frozenset()))
    except OSError as error:
        raise UnreadableError(f"Cannot list {error.filename}: {error.strerror}") from error


def _walk(folder: Path, ancestors: frozenset[Path]) -> list[Path]:
    real = folder.resolve()
    if real in ancestors:
        return []
    files = []
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith(".") or entry.name.lower() in SYSTEM_NAMES:
                continue
            path = folder / entry.name
            files += _walk(path, ancestors | {real}) if entry.is_dir() else [path]
    return files


def size_of(path: Path) -> int:
    """In bytes. Refuses what is not a plain file, since reading a pipe could wait for ever."""
    try:
        size = path.stat().st_size
    except OSError as error:
        raise UnreadableError(f"Cannot read {path}: {error.strerror}") from error
    if not path.is_file():
        raise UnreadableError(f"{path} is not a file")
    return size


def read_limited(path: Path, max_bytes: int, kind: str) -> bytes:
    if (size := size_of(path)) > max_bytes:
        raise UnreadableError(f"{path} has {size:,} bytes; the limit for {kind} is {max_bytes:,}")
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"Cannot read {path}: {error.strerror}") from error
