"""Files, folders and standard input, as text."""

import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import BinaryIO

from ktconform.errors import BadInput
from ktconform.rehearsal.inputs import kustomization
from ktconform.rehearsal.inputs.documents import decode
from ktconform.rehearsal.inputs.overlays import Overlays
from ktconform.rehearsal.inputs.renderers import quiet
from ktconform.releases.cache import Say

MAX_BYTES = 256 * 2**20
STANDARD_INPUT = "-"
_SUFFIXES = (".yaml", ".yml", ".json")
_PROSE = (".md", ".rst", ".adoc", ".html", ".pdf", ".png", ".jpg", ".svg", ".log")
_OWN_RESULTS = re.compile(r"rehearsal\.(?:json|md|html)(?:\.previous)?")
_UNSEARCHED = (".git", ".hg", ".svn", ".venv", ".tox", ".mypy_cache")
_GLANCE = 2**20


@dataclass(frozen=True)
class Text:
    name: str
    content: str | None
    """None for an entry of a folder that is passed over."""
    named: bool = True
    """The user named this very file, rather than a folder around it."""
    why: str = "not a file named .yaml, .yml or .json"
    """Why it is passed over."""
    start: str | None = ""
    """How what is passed over begins, to tell whether it matters; None if that cannot be seen."""
    is_built: bool = False
    """It is not read, as a kustomization was built from it."""


def texts(arguments: Sequence[str], say: Say = quiet) -> Iterator[Text]:
    """Reads each file once. Folders are searched to any depth, in the order of their names, but for hidden entries."""
    room = MAX_BYTES

    def read(name: str) -> bytes:
        nonlocal room
        shown = _shown(name)
        if (data := _read(name, room)) is None:
            raise BadInput(f"{shown}: the input is larger than {MAX_BYTES // 2**20} MiB in all, which is the limit")
        room -= len(data)
        return data

    entries = list(_names(arguments))
    overlays = Overlays(arguments, (name for name, _, hidden in entries if not hidden), cache(read))
    for top in overlays.chosen:
        yield Text(f"{top.path} (built)", kustomization.build(overlays.parts(top), say), False)
    asked_for = {os.path.realpath(name) for name, named, _ in entries if named}
    seen: set[str] = set()
    passed_over = []
    for name, named, hidden in entries:
        real = os.path.realpath(name)
        if real in seen or (real in asked_for and not named):
            continue
        if real in overlays.used:
            yield Text(name, None, named, is_built=True)
        elif not named and real in overlays.unchosen:
            yield Text(name, None, False, "part of another overlay than the one that was named")
        elif not named and real in overlays.unused:
            yield Text(name, None, False, "part of a component that no kustomization includes", _start(name))
        elif not named and not hidden and _is_template(name):
            yield Text(name, None, False, "a template of a Helm chart, which is not rendered", _start(name))
        elif named or not (hidden or _is_no_manifest(name)):
            yield Text(_shown(name), decode(_shown(name), read(name)), named)
        else:
            passed_over.append((name, hidden))
            continue
        seen.add(real)
    folders = [Path(each).resolve() for each in arguments if os.path.isdir(each)]
    for name, hidden in dict.fromkeys(passed_over):
        if os.path.realpath(name) not in seen:
            yield _passed_over(name, folders, hidden=hidden)


def _shown(name: str) -> str:
    return "standard input" if name == STANDARD_INPUT else name


def _is_no_manifest(name: str) -> bool:
    is_own = _OWN_RESULTS.fullmatch(os.path.basename(name))
    return bool(is_own) or not name.lower().endswith(_SUFFIXES) or _is_special(name)


def _is_template(name: str) -> bool:
    folders = (folder for folder in Path(name).parents if folder.name == "templates")
    return os.path.isfile(name) and any((folder.parent / "Chart.yaml").is_file() for folder in folders)


def _passed_over(name: str, folders: list[Path], *, hidden: bool) -> Text:
    if os.path.isdir(name) and os.path.islink(name):
        is_searched = any(map(Path(name).resolve().is_relative_to, folders))
        return Text(name, None, False, "a link to a folder", "" if is_searched else None)
    if _OWN_RESULTS.fullmatch(os.path.basename(name)):
        return Text(name, None, False, "the result of an earlier rehearsal")
    worth_a_look = name.lower().endswith(_SUFFIXES) if hidden else not name.lower().endswith(_PROSE)
    start = _start(name) if worth_a_look and os.path.isfile(name) else ""
    return Text(name, None, False, "hidden" if hidden else Text.why, start)


def _start(name: str) -> str | None:
    try:
        with Path(name).open("rb") as file:
            data = file.read(_GLANCE)
    except OSError:
        return None
    return data.decode(json.detect_encoding(data), errors="replace")


def _is_special(name: str) -> bool:
    return os.path.exists(name) and not os.path.isfile(name)


def _names(arguments: Sequence[str]) -> Iterator[tuple[str, bool, bool]]:
    """Each path, whether the user named it, and whether it is hidden or in a hidden folder."""

    def refuse(error: OSError) -> None:
        raise BadInput(f"{error.filename}: cannot read it: {error.strerror}")

    for argument in arguments:
        if argument == STANDARD_INPUT or not os.path.isdir(argument):
            yield argument, True, False
            continue
        for folder, inner, files in os.walk(argument, onerror=refuse):
            ends = [name for name in inner if name in _UNSEARCHED or os.path.islink(os.path.join(folder, name))]
            inner[:] = sorted(set(inner) - set(ends))
            for name in sorted(files + ends):
                path = os.path.join(folder, name)
                yield path, False, any(part.startswith(".") for part in Path(path).relative_to(argument).parts)


def _read(name: str, room: int) -> bytes | None:
    try:
        if name == STANDARD_INPUT:
            if (data := _within(sys.stdin.buffer, room) if sys.stdin else b"") == b"":
                raise BadInput("standard input: it is closed or empty; did the command before it fail?")
            return data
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
