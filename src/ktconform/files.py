"""Reading our own data files, and writing output safely."""

import os
import tempfile
from pathlib import Path
from typing import Any

import yaml

from ktconform.errors import BadInput

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def yaml_documents(text: str | bytes) -> list[Any]:
    """The documents of machine-written YAML, without the empty ones."""
    return [document for document in yaml.load_all(text, _Loader) if document is not None]


def read_yaml(path: Path) -> Any:
    return yaml.load(path.read_bytes(), _Loader)


def write_atomically(path: Path, text: str) -> None:
    """A reader sees the old file or the whole new one, never a part."""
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
