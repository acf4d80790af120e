"""The data files below a watched folder. Only folders that have changed are listed again."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from drivers.files.envi_files import DATA_SUFFIXES, REFERENCE_NAME
from drivers.files.folders import SYSTEM_NAMES

UNSURE_S = 2.5  # a folder's time may not show a second change that follows so soon
RELIST_S = 60.0  # and on some shares it shows none
STIRS_S = 5.0  # after one change, more are likely
DRAFT_SIGNS = (*DATA_SUFFIXES, ".tmp", ".part")


@dataclass
class _Folder:
    mtime_ns: int
    changed_at: float
    listed_at: float = -math.inf
    names: set[str] = field(default_factory=set)
    folders: list[str] = field(default_factory=list)
    data: list[str] = field(default_factory=list)
    beginnings: set[int | str] = field(default_factory=set)


class Listing:
    def __init__(self, root: Path, clock: Callable[[], float]) -> None:
        self._root = str(root)
        self._clock = clock
        self._folders: dict[str, _Folder] = {}
        self._changed_at = -math.inf

    def data_files(self, afresh: bool = False) -> list[str]:
        """Raises `OSError` if the folder itself cannot be listed."""
        self._folders = dict(self._walk(self._root, afresh, set()))
        self._changed_at = max(folder.changed_at for folder in self._folders.values())
        return [path for folder in self._folders.values() for path in folder.data]

    def is_stirring(self) -> bool:
        """Whether the folder itself has changed since it was listed, or anything did lately."""
        root = self._folders.get(self._root)
        with suppress(OSError):
            if root and root.mtime_ns == os.stat(self._root).st_mtime_ns:  # noqa: PTH116
                return self._clock() < self._changed_at + STIRS_S
        return True

    def beginnings(self) -> set[int | str]:
        """What may yet become a capture: drafts by inode, and lone headers by their stem."""
        return {sign for folder in self._folders.values() for sign in folder.beginnings}

    def _walk(
        self, path: str, afresh: bool, seen: set[tuple[int, int]]
    ) -> Iterator[tuple[str, _Folder]]:
        found, now = os.stat(path), self._clock()  # noqa: PTH116 - faster than a Path
        if (found.st_dev, found.st_ino) in seen:
            return  # a link that loops
        seen.add((found.st_dev, found.st_ino))
        folder = self._folders.get(path) or _Folder(found.st_mtime_ns, now)
        if folder.mtime_ns != found.st_mtime_ns:
            folder.mtime_ns, folder.changed_at = found.st_mtime_ns, now
        unsure = folder.listed_at < folder.changed_at + UNSURE_S
        if afresh or unsure or now - folder.listed_at > RELIST_S:
            _list(path, folder)
            folder.listed_at = now
        yield path, folder
        for child in folder.folders:
            try:
                yield from self._walk(child, afresh, seen)
            except FileNotFoundError:
                continue  # it was moved just now


def stem_of(path: str) -> str:
    """Shared by a capture's header and its data."""
    path = path[:-4] if path.lower().endswith(".hdr") else path
    return path.rpartition(".")[0] if path.lower().endswith(DATA_SUFFIXES) else path


def _list(path: str, folder: _Folder) -> None:
    with os.scandir(path) as found:
        entries = {entry.name: entry for entry in found}
    if entries.keys() == folder.names:
        return
    folder.names, folder.folders, files = set(entries), [], {}
    for name, entry in entries.items():
        if entry.is_dir():
            if not name.startswith(".") and name.lower() not in SYSTEM_NAMES:
                folder.folders.append(entry.path)
        elif not REFERENCE_NAME.match(name):
            files[name] = entry
    headers = {stem_of(name) for name in files if name.lower().endswith(".hdr")}
    data = {
        name
        for name in files
        if not name.startswith(".") and (name.lower().endswith(DATA_SUFFIXES) or name in headers)
    }
    folder.data = [files[name].path for name in data]
    folder.beginnings = {f"{path}/{stem}" for stem in headers - set(map(stem_of, data))}
    folder.beginnings |= {files[name].inode() for name in files.keys() - data if _is_draft(name)}


def _is_draft(name: str) -> bool:
    name = name.lower()
    return not name.endswith(".hdr") and ("." not in name or any(s in name for s in DRAFT_SIGNS))
