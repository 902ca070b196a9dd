"""Reading our own data files, and writing output safely."""

import contextlib
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from ktconform.errors import BadInput

PREVIOUS = ".previous"
"""Ends the name of an earlier run's result, so that no pattern such as `**/junit.xml` finds it."""

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def yaml_documents(text: str | bytes) -> list[Any]:
    """The documents of machine-written YAML, without the empty ones."""
    return [document for document in yaml.load_all(text, _Loader) if document is not None]


def read_yaml(path: Path) -> Any:
    return yaml.load(path.read_bytes(), _Loader)


def write_atomically(path: Path, text: str) -> None:
    """Writes a file so that a reader sees the old one or the whole new one, never a part."""
    scratch = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace")
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def writable_folder(path: Path, flag: str = "--out") -> Path:
    """Creates the folder and tries it, so that a long run cannot end with nowhere to put its report."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
    except OSError as error:
        raise BadInput(f"{flag} {path}: cannot write there: {error.strerror}") from error
    return path


@contextlib.contextmanager
def claimed_folder(path: Path, results: Sequence[str]) -> Iterator[Path]:
    """Holds an `--out` folder for one run, and sets the last run's results aside. BadInput if another run holds it.

    `results` are the glob patterns of what the run writes there, its record first.
    """
    descriptor = os.open(writable_folder(path), os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BadInput(f"--out {path}: another ktconform is writing there; give each its own folder") from None
        except OSError:
            pass  # Some network file systems have no locks.
        _set_aside(path, results)
        yield path
    finally:
        os.close(descriptor)


def previous(folder: Path, name: str | Path) -> Path:
    """Where a result is once it has been set aside: `report.json.previous`, or `evidence.previous/TOL-02`."""
    top, *rest = Path(name).parts
    return folder.joinpath(top + PREVIOUS, *rest)


def _set_aside(folder: Path, results: Sequence[str]) -> None:
    """What was set aside before stays until there is a newer record to take its place."""
    if (folder / results[0]).exists():
        for pattern in results:
            for older in list(folder.glob(str(previous(Path(), pattern)))):
                _remove(older)
    for result in [each for pattern in results for each in folder.glob(pattern)]:
        target = previous(folder, result.relative_to(folder))
        target.parent.mkdir(parents=True, exist_ok=True)
        _remove(target)
        result.rename(target)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
