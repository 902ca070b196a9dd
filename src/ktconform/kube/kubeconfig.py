"""Finding one context in kubeconfig files, as kubectl would."""

import base64
import binascii
import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from ktconform.errors import BadInput

_SECTIONS = {"contexts": "context", "clusters": "cluster", "users": "user"}


@dataclass(frozen=True)
class Entry:
    """A named cluster, user or context. Its relative paths start from the file that holds it."""

    kind: str
    name: str
    fields: dict[str, Any]
    file: Path

    def error(self, cause: str) -> BadInput:
        return BadInput(f"kubeconfig {self.file}: {self.kind} {self.name!r}: {cause}")

    def path(self, key: str) -> Path:
        return self.file.parent / str(self.fields[key])

    def content(self, key: str) -> bytes:
        """What `KEY-data` holds, or else the file that `KEY` names; empty if there is neither."""
        try:
            if data := self.fields.get(f"{key}-data"):
                return base64.b64decode("".join(str(data).split()), validate=True)
            return self.path(key).read_bytes() if self.fields.get(key) else b""
        except (binascii.Error, ValueError):
            raise self.error(f"{key}-data is not base64; `kubectl config view` hides it without --raw") from None
        except OSError as error:
            raise self.error(f"cannot read its {key}, {self.path(key)}: {error.strerror}") from error


def default_location() -> str:
    return os.environ.get("KUBECONFIG") or str(Path("~/.kube/config").expanduser())


def absolute(location: str) -> str:
    """The same files, named so that a process in another folder finds them."""
    return os.pathsep.join(map(str, _files(location)))


def _files(location: str) -> list[Path]:
    named = [location] if os.path.exists(location) else filter(None, location.split(os.pathsep))
    return [Path(name).expanduser().absolute() for name in named]


def select(location: str, context: str | None) -> tuple[Entry, Entry]:
    """The cluster and the user of a context. `location` is a file, or several as in $KUBECONFIG."""
    entries = _entries(location)
    found = entries.get(("context", context or ""))
    if found is None:
        names = ", ".join(name for kind, name in entries if kind == "context") or "none"
        cause = f"has no context {context!r}" if context else "needs --context, as the current context is never used"
        raise BadInput(f"kubeconfig {location} {cause}; its contexts are: {names}")

    def named(kind: str) -> Entry:
        name = str(found.fields.get(kind) or "")
        if kind == "user" and not name:
            return Entry(kind, "", {}, found.file)
        if (kind, name) not in entries:
            raise found.error(f"its {kind}, {name!r}, is not defined")
        return entries[kind, name]

    return named("cluster"), named("user")


def _entries(location: str) -> dict[tuple[str, str], Entry]:
    """The first definition of a name wins, and a list of files may name some that do not exist."""
    files = _files(location)
    entries: dict[tuple[str, str], Entry] = {}
    for file in [each for each in files if each.exists()] or files:
        document = _read(file)
        for section, kind in _SECTIONS.items():
            items = document.get(section) or []
            if not isinstance(items, list) or not all(_is_entry(item, kind) for item in items):
                raise BadInput(f"kubeconfig {file}: `{section}` must be a list, each with a `name` and a `{kind}`")
            for item in items:
                name = str(item["name"])
                entries.setdefault((kind, name), Entry(kind, name, item.get(kind) or {}, file))
    return entries


def _is_entry(item: Any, kind: str) -> bool:
    return isinstance(item, dict) and "name" in item and isinstance(item.get(kind) or {}, dict)


@lru_cache(maxsize=16)
def _parse(content: bytes) -> list[Any]:
    """Parses a kubeconfig once, however many connections are made with it."""
    return [each for each in yaml.safe_load_all(content) if each is not None]


def _read(file: Path) -> dict[str, Any]:
    try:
        documents = _parse(file.read_bytes())
    except OSError as error:
        raise BadInput(f"kubeconfig {file}: {error.strerror}") from error
    except (yaml.YAMLError, ValueError) as error:
        # The parser's own message quotes the line, which may hold a credential.
        mark = getattr(error, "problem_mark", None)
        raise BadInput(f"kubeconfig {file}: not valid YAML{f' at line {mark.line + 1}' if mark else ''}") from None
    if documents and not isinstance(documents[0], dict):
        raise BadInput(f"kubeconfig {file}: not a kubeconfig, which is a mapping with `contexts`")
    return documents[0] if documents else {}
