"""Which kind clusters are due for deletion, and whether the run that made each is still alive."""

from collections.abc import Iterator
from pathlib import Path

import filelock

from ktconform.releases.cache import cache_root


def _folder() -> Path:
    return cache_root() / "kind-clusters"


class Claim:
    """Marks a kind cluster as ours, by a file that outlives a crash and a lock that does not."""

    def __init__(self, name: str) -> None:
        """Raises filelock.Timeout if a live run holds it."""
        self.name = name
        _folder().mkdir(parents=True, exist_ok=True)
        self._lock = filelock.FileLock(_folder() / f"{name}.lock", thread_local=False)
        self._lock.acquire(blocking=False)
        self._file = _folder() / f"{name}.due"

    def mark_due(self, engine: str) -> None:
        self._file.write_text(engine)

    def settle(self) -> None:
        """Gives up the claim, once the cluster is gone or is to be kept."""
        self._file.unlink(missing_ok=True)

    def release(self) -> None:
        self._lock.release()


def is_due(name: str) -> bool:
    return (_folder() / f"{name}.due").exists()


def abandoned(engine: str) -> Iterator[Claim]:
    for file in sorted(_folder().glob("*.due")):
        try:
            claim = Claim(file.stem)
        except filelock.Timeout:
            continue
        try:
            if is_due(claim.name) and file.read_text() == engine:
                yield claim
        finally:
            claim.release()
