"""The per-user cache of programs and manifests."""

import contextlib
import fcntl
import functools
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import filelock
import platformdirs

from ktconform.errors import Outage

Say = Callable[[str], None]
"""Tells the user what is happening now."""

_COMPLETE = ".complete"


def cache_root() -> Path:
    return Path(os.environ.get("KTCONFORM_CACHE") or platformdirs.user_cache_dir("ktconform")).resolve()


@functools.cache
def _keep_from_pruning(root: Path) -> None:
    """Holds a shared lock on the cache for as long as this process lives, as a run restarts its programs."""
    with contextlib.suppress(OSError):  # A cache that cannot be opened is reported when an entry is filled.
        root.mkdir(parents=True, exist_ok=True)
        fcntl.flock(os.open(root, os.O_RDONLY), fcntl.LOCK_SH)


@contextlib.contextmanager
def alone() -> Iterator[None]:
    """Keeps every other ktconform out of the cache. Raises Outage if one is using it."""
    descriptor = os.open(cache_root(), os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Outage("cache", "another ktconform is using it, so nothing was removed") from None
        yield
    finally:
        os.close(descriptor)


def is_cached(key: str) -> bool:
    return (cache_root() / key / _COMPLETE).exists()


def cached(key: str, fill: Callable[[Path], None], say: Say) -> Path:
    """The folder for a key, filled once.

    Entries are filled in place, as conda packages cannot be moved. One counts only when its marker is there, so
    an interrupted fill is done again, and a lock makes a second run wait for the first.
    """
    _keep_from_pruning(cache_root())
    folder = cache_root() / key
    if is_cached(key):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(f"{folder}.lock")
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            say(f"Waiting for another ktconform, which is fetching {folder.name}")
            lock.acquire()
        try:
            if not is_cached(key):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir(exist_ok=True)
                fill(folder)
                (folder / _COMPLETE).touch()
        finally:
            if not is_cached(key):
                shutil.rmtree(folder, ignore_errors=True)
            lock.release()
    except OSError as error:
        raise Outage("cache", f"{error}; KTCONFORM_CACHE chooses another folder than {cache_root()}") from error
    return folder
