"""Go's compiled packages. They weigh fifteen times what the programs do, so they go when the command ends."""

import atexit
import contextlib
import fcntl
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from ktconform.releases import gosettings
from ktconform.releases.cache import cache_root

_locks: dict[Path, int] = {}


def folder() -> Path:
    """The user's own `GOCACHE`, which is kept, or else ours."""
    own = Path(gosettings.setting("GOCACHE"))
    return own if own.is_absolute() else cache_root() / "go" / "build"


@contextlib.contextmanager
def building() -> Iterator[None]:
    """Keeps the packages from other processes' removal. After a build that failed they stay, for the next try."""
    home = cache_root() / "go"
    if home not in _locks:
        home.mkdir(parents=True, exist_ok=True)
        _locks[home] = os.open(home, os.O_RDONLY)
        fcntl.flock(_locks[home], fcntl.LOCK_SH)
    atexit.unregister(_remove)
    yield
    if folder() == home / "build":
        atexit.register(_remove, home)


def _remove(home: Path) -> None:
    with contextlib.suppress(BlockingIOError):  # Another process has built too, and removes them in its turn.
        fcntl.flock(_locks[home], fcntl.LOCK_EX | fcntl.LOCK_NB)
        shutil.rmtree(home / "build", ignore_errors=True)
