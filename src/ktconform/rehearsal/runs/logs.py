"""What the controllers say in their logs."""

import contextlib
import json
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from ktconform.files import yaml_documents
from ktconform.kube.objects import Obj
from ktconform.text import redacted

_WANTED = (b"rror", b"ERROR", b"onfig", b"feature gates", b"ailed to", b"panic")
_RECOVERED = ("Observed a panic", "http: panic serving")
_ROUTINE = re.compile(
    "the object has been modified|failed calling webhook|conversion webhook|context canceled|already exists"
    r'|(workloads|pods|jobs|jobsets)[\w.-]* "[^"]*" not found|StorageError|is being terminated'
)
_UNREADABLE = re.compile(
    r"failed to list \*?[\w./]*?(?P<kind>[A-Z]\w+): (?P<error>.*cannot unmarshal (?P<type>\w+)"
    r"(?: \S+)? into Go struct field (?P<field>[\w.]+) of type [\w.*\[\]]+)"
)
# A refusal may quote a whole Pod template, with its commands and arguments.
_QUOTED_OBJECT = re.compile(
    r"(Invalid value: )(?:[\[{&]|\w+\.\w+[{(]).{30,}[\]})](?=: [a-zA-Z][\w .`-]{8,}(?:$|[,\];\n]))"
)
_BOILERPLATE = re.compile(
    r", <nil>: Invalid value: \S+ some validation rules were not checked[^\]]*"
    r"|\n(?:@@ |\s*core\.PodSpec\{)[\s\S]*"
    r'|\w+ in version "\w+" cannot be handled as an? \w+: '
)
_LONGEST = 600


@dataclass(frozen=True)
class Unreadable:
    """A stored object that a controller cannot decode, which keeps it from listing any of that kind."""

    kind: str
    field: str
    json_type: str
    error: str


def shortened(message: str) -> str:
    message = _BOILERPLATE.sub("", message)
    message = " ".join(_QUOTED_OBJECT.sub(r"\1...", redacted(message)).split())
    return message if len(message) <= _LONGEST else f"{message[: _LONGEST // 2]} ... {message[-_LONGEST // 2 :]}"


class Log:
    """The log of one start of one controller. Each question reads only what has been added since the last."""

    def __init__(self, path: Path, start: int) -> None:
        self._path = path
        self._position = start
        self._errors: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        self._unreadable: list[Unreadable] = []
        self._panics: dict[tuple[str, str], str] = {}
        self._last_error = ""
        self._config: Obj = {}
        self._gates: dict[str, bool] = {}

    def errors_about(self, namespace: str, name: str) -> list[str]:
        self._read()
        return list(self._errors.get((namespace, name), ()))

    def panics(self) -> dict[tuple[str, str], str]:
        """The first that it recovered from for each object, by namespace and name. Both are empty if it names none."""
        self._read()
        return dict(self._panics)

    def take_unreadable(self) -> list[Unreadable]:
        self._read()
        found, self._unreadable = self._unreadable, []
        return list(dict.fromkeys(found))

    def last_error(self) -> str:
        self._read()
        return self._last_error

    def effective_settings(self) -> tuple[Obj, dict[str, bool]]:
        """Its configuration and its feature gates, defaults included; empty if it does not log them."""
        self._read()
        return self._config, self._gates

    def _read(self) -> None:
        with self._path.open("rb") as file:
            file.seek(self._position)
            for line in file:
                if not line.endswith(b"\n"):
                    break
                self._position += len(line)
                if any(word in line for word in _WANTED):
                    self._enter(_parsed(line.decode(errors="replace")))

    def _enter(self, entry: Obj) -> None:
        message, error = str(entry.get("msg", "")), str(entry.get("error") or entry.get("err") or "")
        if isinstance(entry.get("config"), str) and "loaded" in message.lower():
            self._config = next(iter(yaml_documents(entry["config"])), {})
        if isinstance(entry.get("featureGates"), dict):
            self._gates = entry["featureGates"]
        if found := _UNREADABLE.search(error or message):
            field = found["field"].partition(".items.")[2] or found["field"].partition(".")[2]
            self._unreadable.append(Unreadable(found["kind"], field, found["type"], found["error"]))
        if any(words in message for words in _RECOVERED):
            about = str(entry.get("namespace", "")), str(entry.get("name", ""))
            self._panics.setdefault(about, shortened(str(entry.get("panic") or error or "see its log")))
        if error:
            self._last_error = f"{message}: {error}"
        if error and "name" in entry and not _ROUTINE.search(error):
            self._errors[str(entry.get("namespace", "")), str(entry["name"])][shortened(error)] = None


def _parsed(line: str) -> Obj:
    """A line of JSON, or of tab-separated fields that end with JSON."""
    head, brace, tail = line.partition("{")
    entry: Obj = {"msg": head.strip().rpartition("\t")[2]}
    with contextlib.suppress(ValueError):
        return entry | dict(json.loads(brace + tail))
    return {"msg": line}
