"""One kustomization: what it refers to, and what kustomize builds from it.

kustomize is given a copy that holds only files of the input, in which every reference has been made a local path.
"""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ktconform.errors import BadInput
from ktconform.kube.objects import Obj, dig
from ktconform.rehearsal.inputs.documents import Place, decode, documents
from ktconform.rehearsal.inputs.renderers import NotRendered, render
from ktconform.releases.cache import Say
from ktconform.releases.processes import Processes

NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_BASES = ("resources", "bases")
_PLUGINS = ("generators", "transformers", "validators")
_PATHS = (*_BASES, *_PLUGINS, "components", "crds", "configurations", "patchesstrategicmerge")
_WITH_PATH = ("patches", "patchesjson6902", "replacements", "openapi")
_PLAIN_TRANSFORMERS = re.compile(
    "(?:Label|Annotations|Namespace|Prefix|Suffix|PrefixSuffix|ImageTag|ReplicaCount)Transformer"
)
"""The built-in ones, of those that read no file."""
_REMOTE = re.compile(r"://|^git(?:@|::)|^[\w-]+(?:\.[\w-]+)*\.(?:com|org|io|net|dev)[/:]|\?(?:ref|version)=")


def file_in(folder: str) -> str:
    """The kustomization file of a folder; empty if it has none."""
    return next((path for name in NAMES if os.path.isfile(path := os.path.join(folder, name))), "")


class Kustomization:
    def __init__(self, path: str, read: Callable[[str], bytes], is_input: Callable[[str], bool]) -> None:
        self.path = path
        self.folder = os.path.dirname(path) or "."
        self.files: dict[str, str] = {}
        """The files that it names, by real path, each with the field that names it."""
        self.children: dict[str, str] = {}
        """Likewise the files of the kustomizations that it names."""
        self.obstacles: list[BadInput] = []
        """Why it cannot be built here."""
        self._read, self._is_input = read, is_input
        self._local: Obj = {}
        try:
            written, place = next(self._documents(path), ({}, Place(path)))
            if not isinstance(written, dict):
                raise place.fault("a kustomization must be a mapping")
            self._local = {key: self._field(key.lower(), value, place / key) for key, value in written.items()}
        except BadInput as error:
            self.obstacles.append(error)

    @property
    def is_component(self) -> bool:
        return self._local.get("kind") == "Component"

    @property
    def bases(self) -> set[str]:
        return {path for path, field in (self.files | self.children).items() if field in _BASES}

    def _documents(self, path: str) -> Iterator[tuple[Any, Place]]:
        return documents(path, decode(path, self._read(os.path.realpath(path))))

    def _field(self, field: str, value: Any, place: Place) -> Any:
        """The value for the copy. `field` is in lower case, as kustomize reads a key in any."""
        if isinstance(value, list):
            return [self._field(field, item, place / index) for index, item in enumerate(value)]
        if field.startswith("helm") and value:
            self._refuse(place, "it has kustomize fetch a Helm chart, and a rehearsal reaches no network")
        elif field in _PATHS and isinstance(value, str):
            if field in _PLUGINS:
                self._check_plugin(value, place)
            is_inline = field in (*_PLUGINS, "patchesstrategicmerge") and ("\n" in value or value.startswith("{"))
            return value if is_inline else self._reference(value, field, place)
        elif field == "secretgenerator" and isinstance(value, dict):
            return {key: value[key] for key in ("name", "namespace", "behavior", "options") if key in value}
        elif field in (*_WITH_PATH, "configmapgenerator") and isinstance(value, dict):
            return {key: self._part(key.lower(), inner, place / key) for key, inner in value.items()}
        return value

    def _part(self, key: str, value: Any, place: Place) -> Any:
        """A field of a patch or of a generator."""
        if key not in ("path", "files", "envs", "env") or not value:
            return value
        if isinstance(value, list):
            return [self._part(key, item, place / index) for index, item in enumerate(value)]
        if key != "files":
            return self._reference(str(value), key, place)
        name, _, path = str(value).rpartition("=")
        return f"{name or os.path.basename(path)}={self._reference(path, key, place)}"

    def _reference(self, written: str, field: str, place: Place) -> str:
        shown = os.path.normpath(os.path.join(self.folder, written))
        real = os.path.realpath(os.path.join(self.folder, written.replace("\0", "")))
        if _REMOTE.search(written) and not os.path.exists(real):
            self._refuse(place, "this is a remote base or file, and a rehearsal reaches no network")
        elif not self._is_input(real):
            self.obstacles.append(place.fault(f"it refers to {shown}, which is outside the input; give that too"))
        elif os.path.isfile(real):
            self.files[real] = field
        elif (child := file_in(real)) and self._is_input(os.path.realpath(child)):
            self.children[child] = field
        else:
            self.obstacles.append(place.fault(f"it refers to {shown}, which is no file and has no kustomization"))
        return os.path.join(".", os.path.relpath(real, os.path.realpath(self.folder)))

    def _check_plugin(self, written: str, place: Place) -> None:
        path = os.path.realpath(os.path.join(self.folder, written.replace("\0", "")))
        is_file = self._is_input(path) and os.path.isfile(path)
        for plugin, _ in self._documents(path) if is_file else documents(self.path, written):
            is_plain = dig(plugin, "apiVersion") == "builtin" and _PLAIN_TRANSFORMERS.fullmatch(str(plugin.get("kind")))
            if not is_plain:
                self._refuse(place, "this is a plugin, and a rehearsal runs none")

    def _refuse(self, place: Place, why: str) -> None:
        advice = f"run `kustomize build {shlex.quote(self.folder)}`, or that of your overlay, and give what it prints"
        self.obstacles.append(place.fault(f"{why}; {advice} in place of the folder"))

    def copy(self) -> Iterator[tuple[str, bytes]]:
        """The real path and the content of each file that kustomize needs for it."""
        yield from ((path, self._read(path)) for path in self.files)
        yield (
            os.path.join(os.path.realpath(self.folder), NAMES[0]),
            json.dumps(self._local, ensure_ascii=False).encode(),
        )

    def faults(self) -> Iterator[BadInput]:
        """What our own reader says of its files. Unlike kustomize's errors, these have a line."""
        for path in (path for path, field in self.files.items() if field not in ("files", "envs", "env")):
            shown = os.path.normpath(os.path.join(self.folder, os.path.relpath(path, os.path.realpath(self.folder))))
            try:
                list(self._documents(shown))
            except BadInput as fault:
                yield fault


def build(parts: list[Kustomization], say: Say) -> str:
    """Builds the first, which needs the others."""
    for part in parts:
        if part.obstacles:
            raise part.obstacles[0]
    faults = [fault for part in parts for fault in part.faults()]
    if too_large := [fault for fault in faults if "which is the limit" in str(fault)]:
        raise too_large[0]
    with Processes() as processes:
        tree = processes.scratch / "tree"
        for path, content in (each for part in parts for each in part.copy()):
            (file := Path(f"{tree}{path}")).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        # Flux lets a kustomization name files above its folder, and the copy holds none but the input's.
        arguments = ["build", "--load-restrictor=LoadRestrictionsNone", f"{tree}{os.path.realpath(parts[0].folder)}"]
        try:
            return render("kustomize", arguments, processes, say)
        except NotRendered as error:
            if str(error) == "kustomization.yaml is empty":
                return ""
            raise BadInput(f"{parts[0].path}: kustomize cannot build it: {faults[0] if faults else error}") from None
