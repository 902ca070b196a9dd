"""The Helm values that the input holds, wherever they are, for recipes to refer to."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ktconform.errors import BadInput
from ktconform.kube.objects import Obj, dig
from ktconform.rehearsal.inputs.documents import Place, documents
from ktconform.rehearsal.inputs.helm import CHARTS

_KEYS = {
    "kueue": {"managerConfig", "controllerManager", "enableCertManager", "enablePrometheus", "enableKueueViz"},
    "trainer": {"manager", "jobset", "dataCache", "runtimes"},
}
_KUEUE_VALUES = re.compile(r"^(?:managerConfig|controllerManager):", re.MULTILINE)

Layer = tuple[Obj, Place]


@dataclass(frozen=True)
class ValuesFile:
    """A document that is no Kubernetes object, or the text under one key of a ConfigMap."""

    subject: str
    values: Any
    place: Place
    named: bool = False


def layers(values: Any, place: Place, depth: int = 0) -> Iterator[tuple[str, Layer]]:
    """The parts that look like values for a controller's chart, perhaps nested in those of an umbrella chart."""
    if not isinstance(values, dict) or depth > 3:
        return
    name = next((name for name, keys in _KEYS.items() if keys & values.keys()), None)
    is_ours = name and not (depth and name == "trainer" and "trainer" not in str(place.path[-1]))
    if name and is_ours:
        yield name, (values, place)
    for key, inner in values.items():
        if not is_ours or key in ("kueue", "kubeflow-trainer"):
            yield from layers(inner, place / key, depth + 1)


def parsed(text: Any, place: Place) -> list[tuple[Any, Place]]:
    """The documents in a string. Their lines are right where it is a block, as it nearly always is."""
    return list(documents(place.source, text, place.line() + 1)) if isinstance(text, str) else []


class Shelf:
    """All that a recipe may refer to. A look-up adds the name of what it finds to `used`."""

    def __init__(self) -> None:
        self.files: list[ValuesFile] = []
        self.sources: dict[str, bool] = {}
        """Each file that was read, and whether the user named it."""
        self.objects: list[tuple[Obj, Place, str]] = []
        """ConfigMaps and Flux's sources, each with its name in the account."""

    def take_config_map(self, obj: Obj, place: Place, subject: str) -> bool:
        """Whether it holds what looks like Kueue's values."""
        data, name, before = obj.get("data"), str(dig(obj, "metadata.name")), len(self.files)
        for key, text in data.items() if isinstance(data, dict) else ():
            if isinstance(text, str) and _KUEUE_VALUES.search(text) and "kueue" in name + text:
                self.files += [ValuesFile(subject, *each) for each in parsed(text, place / "data" / key)]
        return len(self.files) > before

    def file(self, path: str, used: list[str]) -> list[ValuesFile] | None:
        """The documents of the file at this path of a repository, or else of a named one that is called so."""
        tail = os.path.normpath(os.path.join("/", path))
        found = sorted((each for each in self.sources if os.path.abspath(each).endswith(tail)), key=_depth)
        called_so = (each for each in self.sources if os.path.basename(each) == os.path.basename(tail))
        found = found or [each for each in called_so if self.sources[each]]
        if not found or (found[1:] and _depth(found[0]) == _depth(found[1])):
            return None
        used.append(found[0])
        return [each for each in self.files if each.subject == found[0]]

    def object(self, kind: Any, name: Any, namespace: Any, used: list[str]) -> tuple[Obj, Place] | None:
        """The one object of that name. A namespace that either side leaves out is set when it is applied."""
        found = [
            (obj, place, subject)
            for obj, place, subject in self.objects
            if (obj["kind"], dig(obj, "metadata.name")) == (kind, name)
            and (not namespace or dig(obj, "metadata.namespace", namespace) == namespace)
        ]
        if not found:
            return None
        obj, place, subject = found[0]
        if other := next((at for each, at, _ in found if each != obj), None):
            raise BadInput(f"{other}: {subject} is also at {place}, and the two differ; give only one")
        used.append(subject)
        return obj, place

    def beside(self, source: str) -> Obj:
        """The Chart.yaml in the same folder as this file; empty if there is none."""
        wanted = os.path.join(os.path.dirname(source), "Chart.yaml")
        return next((each.values for each in self.files if each.subject == wanted and type(each.values) is dict), {})


def _depth(path: str) -> int:
    return os.path.abspath(path).count("/")


def pinned(about: Obj) -> Iterator[tuple[str, str, str]]:
    """The controllers that a Chart.yaml is or depends on, each with the key of its values and its version."""
    dependencies = about.get("dependencies")
    for each in [about, *(dependencies if isinstance(dependencies, list) else [])]:
        for name, chart in CHARTS.items():
            if dig(each, "name") == chart and not (each is about and _depends_on(dependencies, chart)):
                yield name, "" if each is about else str(each.get("alias") or chart), str(each.get("version", ""))
                if each is about:
                    return


def _depends_on(dependencies: Any, chart: str) -> bool:
    return isinstance(dependencies, list) and any(dig(each, "name") == chart for each in dependencies)
