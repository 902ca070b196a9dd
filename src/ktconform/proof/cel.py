"""From a fault's paths and values to the CEL of an admission policy."""

import json
import re
from dataclasses import dataclass
from typing import Any

from ktconform.proof.faults import Interception

_SEGMENT = re.compile(
    r"\[(?P<index>\d+)\]|\[(?P<field>\w+)=(?P<value>[^\]]*)\]|\[(?P<key>[^\]]+)\]|(?P<name>[^.\[\]]+)"
)
_SHORTHAND = re.compile(r"(pod|job)(\[[^\]]+\])?(?=\.)")
_MACRO = re.compile(r"\$(old|is|was|)\(([^()]+)\)")
_JOB = {
    "JobSet": "spec.replicatedJobs{}.template",
    "TrainJob": "spec.runtimePatches{}.trainingRuntimeSpec.template.spec.replicatedJobs[0].template",
}
_POD = {"Workload": "spec.podSets{}.template"} | {kind: f"{job}.spec.template" for kind, job in _JOB.items()}
NEW, OLD = "object", "oldObject"


@dataclass(frozen=True)
class Field:
    """A field of an object, as CEL."""

    optional: str
    pointer: str
    """Its JSON pointer."""
    parent: "Field | None" = None
    is_item: bool = False

    @property
    def exists(self) -> str:
        return f"{self.optional}.hasValue()"

    @property
    def value(self) -> str:
        return f"{self.optional}.orValue(dyn(null))"

    def lineage(self) -> list["Field"]:
        """From the top-level field down to this one."""
        return [*self.parent.lineage(), self] if self.parent else []


def locate(path: str, kind: str, root: str = NEW) -> Field:
    """The field at a path. A leading `pod` or `job` is the kind's first such template, and `pod[1]` its second."""
    if short := _SHORTHAND.match(path):
        template = (_POD if short[1] == "pod" else _JOB).get(kind, "spec.template")
        path = template.format(short[2] or "[0]") + path[short.end() :]
    place = Field(f"optional.of({root})", '""')
    for part in _SEGMENT.finditer(path):
        place = _descend(place, part)
    return place


def _descend(parent: Field, part: re.Match[str]) -> Field:
    if index := part["index"]:
        return Field(f"{parent.optional}[?{index}]", f'{parent.pointer} + "/{index}"', parent, is_item=True)
    if field := part["field"]:
        items, value = f"{parent.optional}.orValue(dyn([]))", json.dumps(part["value"])
        position = f"{items}.map(e, string(e.{field})).indexOf({value})"
        pointer = f'{parent.pointer} + "/" + ({position} < 0 ? "-" : string({position}))'
        return Field(f"{items}.filter(e, e.{field} == {value})[?0]", pointer, parent, is_item=True)
    key = part["key"] or part["name"]
    escaped = json.dumps("/" + key.replace("~", "~0").replace("/", "~1"))
    return Field(f"{parent.optional}[?{json.dumps(key)}]", f"{parent.pointer} + {escaped}", parent)


def literal(value: Any) -> str:
    """A value as CEL. Kubernetes allows no mixed lists or maps, so each member is made dynamic."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)}: dyn({literal(each)})" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(f"dyn({literal(each)})" for each in value) + "]"
    return json.dumps(value)


def expand(expression: str, kind: str) -> str:
    """Expands `$(path)` and `$old(path)` to a value or null, and `$is(Type)` and `$was(Type)` to a condition."""

    def macro(match: re.Match[str]) -> str:
        root = OLD if match[1] in ("old", "was") else NEW
        if match[1] in ("is", "was"):
            return f'({locate(f"status.conditions[type={match[2]}].status", kind, root).value} == "True")'
        return locate(match[2], kind, root).value

    return _MACRO.sub(macro, expression)


def patches(change: Interception, kind: str) -> str:
    """A list of JSON patches. A path through a list item that is not there is left alone."""
    values = {path: literal(value) for path, value in change.set.items()}
    values |= {path: expand(expression, kind) for path, expression in change.compute.items()}
    parents: list[str] = []
    edits = [_remove(locate(path, kind)) for path in change.drop]
    for path, value in values.items():
        parents += _make_parents(locate(path, kind))
        edits.append(_put(locate(path, kind), value))
    for path in change.keep:
        new, old = locate(path, kind), locate(path, kind, OLD)
        parents += _make_parents(new)
        edits.append(f"({old.exists} ? {_put(new, old.value)} : {_remove(new)})")
    return _when(expand(change.condition, kind), " + ".join([*dict.fromkeys(parents), *edits]))


def _when(condition: str, patch_list: str) -> str:
    return f"(({condition}) ? {patch_list} : [])"


def _is_reachable(place: Field) -> str:
    return next((each.exists for each in reversed(place.lineage()[:-1]) if each.is_item), "true")


def _remove(place: Field) -> str:
    return _when(place.exists, f'[JSONPatch{{op: "remove", path: {place.pointer}}}]')


def _put(place: Field, value: str, only_if: str = "true") -> str:
    operation = f'{place.exists} ? "replace" : "add"' if place.is_item else '"add"'
    patch = f"[JSONPatch{{op: {operation}, path: {place.pointer}, value: {value}}}]"
    return _when(f"{only_if} && {_is_reachable(place)}", patch)


def _make_parents(place: Field) -> list[str]:
    """Patches that add missing parents: those below the last list item, `spec`, `status` or `metadata`."""
    line = place.lineage()
    first = max((index + 1 for index, each in enumerate(line[:-1]) if each.is_item), default=1)
    return [
        _put(parent, "[]" if child.is_item else "{}", f"!{parent.exists}")
        for parent, child in zip(line[first:-1], line[first + 1 :], strict=True)
    ]
