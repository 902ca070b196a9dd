"""What the cache holds, and removing some of it."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from ktconform.releases.cache import cache_root, is_cached

_SHELVES = ("programs", "images", "images/tags", "manifests", "tools")
_LEFTOVERS = ("go/build", "go/mod", "go/pkg/sumdb", "conda")


@dataclass(frozen=True)
class Entry:
    key: str
    """Its path in the cache, such as `programs/kueue-v0.19.2`."""
    size: int
    is_leftover: bool = False
    """It only speeds up the next build or download."""

    def is_called(self, name: str) -> bool:
        """By its key, its last part, or a folder above it."""
        return f"{self.key}/".startswith(f"{name.rstrip('/')}/") or self.key.rpartition("/")[2] == name

    def remove(self) -> None:
        """Takes it out of use first, so that an interrupted removal leaves nothing that counts as whole."""
        folder = cache_root() / self.key
        doomed = folder.with_name(f"{folder.name}.removing")
        shutil.rmtree(doomed, ignore_errors=True)
        folder.rename(doomed)
        (os.unlink if doomed.is_symlink() else shutil.rmtree)(doomed)


def entries() -> list[Entry]:
    """All that ktconform has put there. A folder with no whole entry is not taken for a cache, whatever it holds."""
    root, counted = cache_root(), set[tuple[int, int]]()
    keys = (str(each.relative_to(root)) for shelf in _SHELVES for each in sorted((root / shelf).glob("*")))
    whole = [Entry(key, _size(root / key, counted)) for key in keys if is_cached(key)]
    leftovers = (key for key in _LEFTOVERS if whole and (root / key).is_dir())
    return [*whole, *(Entry(key, _size(root / key, counted), is_leftover=True) for key in leftovers)]


def _size(folder: Path, counted: set[tuple[int, int]]) -> int:
    """The bytes of the files that are not counted yet, as a tool's files are links to those of its package."""
    total = 0
    for parent, _, files in os.walk(folder):
        for name in files:
            try:
                status = os.lstat(os.path.join(parent, name))
            except FileNotFoundError:  # A build is under way.
                continue
            if (status.st_dev, status.st_ino) not in counted:
                counted.add((status.st_dev, status.st_ino))
                total += status.st_size
    return total
