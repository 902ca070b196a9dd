"""The per-user cache of programs and manifests."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

import filelock
import platformdirs

from ktconform.errors import Outage

Say = Callable[[str], None]
"""Tells the user what is happening now."""

_COMPLETE = ".complete"


def cache_root() -> Path:
    return Path(os.environ.get("KTCONFORM_CACHE") or platformdirs.user_cache_dir("ktconform")).resolve()


def is_cached(key: str) -> bool:
    return (cache_root() / key / _COMPLETE).exists()


def cached(key: str, fill: Callable[[Path], None], say: Say) -> Path:
    """The folder for a key, filled once.

    Entries are filled in place, as conda packages cannot be moved. One counts only when its marker is there, so
    an interrupted fill is done again, and a lock makes a second run wait for the first.
    """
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
