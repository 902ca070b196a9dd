"""Files, folders and standard input, as text."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from ktconform.errors import BadInput
from ktconform.rehearsal.inputs.documents import decode

MAX_BYTES = 256 * 2**20
STANDARD_INPUT = "-"
_SUFFIXES = (".yaml", ".yml", ".json")


@dataclass(frozen=True)
class Text:
    name: str
    content: str | None
    """None for a file in a folder that is not named as YAML or JSON."""
    named: bool = True
    """The user named this very file, rather than a folder around it."""


def texts(arguments: Sequence[str]) -> Iterator[Text]:
    """Each file once. Folders are searched to any depth, in the order of their names, leaving out hidden entries."""
    room = MAX_BYTES
    seen: set[str] = set()
    for name, named in _names(arguments):
        if (real := os.path.realpath(name)) in seen:
            continue
        seen.add(real)
        if not (named or (name.lower().endswith(_SUFFIXES) and not _is_special(name))):
            yield Text(name, None, named)
            continue
        shown = "standard input" if name == STANDARD_INPUT else name
        data = _read(name, room)
        if data is None:
            raise BadInput(f"{shown}: the input is larger than {MAX_BYTES // 2**20} MiB in all, which is the limit")
        room -= len(data)
        yield Text(shown, decode(shown, data), named)


def _is_special(name: str) -> bool:
    return os.path.exists(name) and not os.path.isfile(name)


def _names(arguments: Sequence[str]) -> Iterator[tuple[str, bool]]:
    def refuse(error: OSError) -> None:
        raise BadInput(f"{error.filename}: cannot read it: {error.strerror}")

    for argument in arguments:
        if argument == STANDARD_INPUT or not os.path.isdir(argument):
            yield argument, True
            continue
        for folder, inner, files in os.walk(argument, onerror=refuse):
            inner[:] = sorted(name for name in inner if not name.startswith("."))
            links = [name for name in inner if os.path.islink(os.path.join(folder, name))]
            yield from ((os.path.join(folder, name), False) for name in sorted(files + links) if name[0] != ".")


def _read(name: str, room: int) -> bytes | None:
    try:
        if name == STANDARD_INPUT:
            return _within(sys.stdin.buffer, room)
        with Path(name).open("rb") as file:
            return None if os.fstat(file.fileno()).st_size > room else _within(file, room)
    except OSError as error:
        raise BadInput(f"{name}: cannot read it: {error.strerror}") from None


def _within(file: BinaryIO, room: int) -> bytes | None:
    data = bytearray()
    while chunk := file.read(2**20):
        data += chunk
        if len(data) > room:
            return None
    return bytes(data)
