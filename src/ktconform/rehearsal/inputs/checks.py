"""Mistakes in the fields that a rehearsal reads itself. Every other field is for the API server to check."""

import re
from typing import Any

from ktconform.kube.objects import Obj, dig, quantity
from ktconform.rehearsal.inputs.documents import Path, Place
from ktconform.rehearsal.kinds import is_exported

_PLACEHOLDER = re.compile(r"\$\{[^}]*\}|\{\{.*\}\}|^\$[A-Z_]{2,}$")
_FREE_TEXT = {"command", "args", "env", "annotations", "description", "message"}
_TEXT_MAPS = {"labels", "annotations", "nodeSelector", "nodeLabels", "matchLabels"}
_AMOUNT_MAPS = {"requests", "limits", "capacity", "allocatable", "resourceUsage"}
_AMOUNTS = {"nominalQuota", "borrowingLimit", "lendingLimit"}
_TEXTS = {
    *("name", "generateName", "namespace", "kind", "apiVersion", "uid", "key", "manager", "clusterQueue"),
    *("serviceAccountName", "claimName", "priorityClassName", "runtimeClassName", "schedulerName", "type"),
}
_NUMBERS = {"replicas", "parallelism", "completions", "numNodes", "count"}
_MAPPINGS = {"metadata", "spec", "template", "jobTemplate", "trainer", "runtimeRef", "admission", *_TEXT_MAPS}
_LISTS_OF_MAPPINGS = {
    *("containers", "initContainers", "volumes", "env", "tolerations", "taints", "nodeTaints", "replicatedJobs"),
    *("ownerReferences", "conditions", "resourceGroups", "runtimePatches", "podTemplateOverrides", "podSpecOverrides"),
    *("podSets", "podSetAssignments", "jobsStatus", "matchExpressions", "nodeSelectorTerms"),
}
_ENTERED = {
    *(*_MAPPINGS, *_LISTS_OF_MAPPINGS, *_AMOUNT_MAPS, "status", "command", "args", "values", "flavors", "resources"),
    *("resourcesPerNode", "trainingRuntimeSpec", "persistentVolumeClaim", "selector", "namespaceSelector", "mlPolicy"),
    *("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "managedJobsNamespaceSelector"),
}
"""The keys whose contents are checked. Under any other, a name such as `values` or `uid` may mean something else."""
_NAME = re.compile(r"[a-z0-9](?:[-a-z0-9.]{0,251}[a-z0-9])?")


def check(obj: Obj, place: Place) -> None:
    """Raises BadInput. Messages name fields and never their values."""
    _Check(obj, place, hand_written=not is_exported(obj)).walk(obj, (), free_text=False)
    for field in ("name", "namespace"):
        if (name := obj["metadata"].get(field)) and not _NAME.fullmatch(name):
            cause = "is not a valid name: use lower-case letters, digits, - and ."
            raise (place / "metadata" / field).fault(f"metadata.{field} of this {obj['kind']} {cause}")


def check_configuration(config: Obj, place: Place) -> None:
    """Checks the parts that a rehearsal reads itself. The rest is for the controller to accept or refuse."""
    for path in (("managedJobsNamespaceSelector",), ("integrations", "podOptions", "namespaceSelector")):
        _Check(config, place, hand_written=True).walk(dig(config, ".".join(path)), path, free_text=False)


class _Check:
    def __init__(self, obj: Obj, place: Place, *, hand_written: bool) -> None:
        self._kind = obj["kind"]
        self._place = place
        self._hand_written = hand_written

    def walk(self, value: Any, path: Path, *, free_text: bool) -> None:
        if value is None:
            if path and isinstance(path[-1], int):
                self._refuse(path, "is an empty list item")
            return
        if isinstance(value, str) and self._hand_written and not free_text and _PLACEHOLDER.search(value):
            self._refuse(path, "holds an unfilled placeholder; render the file first, as with envsubst or helm")
        if path and (cause := _wrong_type(value, path)):
            self._refuse(path, cause)
        if path and isinstance(path[-1], str) and path[-1] not in _ENTERED:
            return
        if isinstance(value, dict):
            for key, inner in value.items():
                self.walk(inner, (*path, key), free_text=free_text or key in _FREE_TEXT)
        elif isinstance(value, list):
            for index, inner in enumerate(value):
                self.walk(inner, (*path, index), free_text=free_text)

    def _refuse(self, path: Path, cause: str) -> None:
        place = self._place
        for step in path:
            place /= step
        field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)[1:]
        raise place.fault(f"{field} of this {self._kind} {cause}")


def _wrong_type(value: Any, path: Path) -> str:
    key, parent = path[-1], path[-2] if len(path) > 1 else ""
    if parent == "flavors" and isinstance(key, str):
        return "" if isinstance(value, str) else "must be text"
    if path == ("spec", "levels"):
        is_right = isinstance(value, list) and all(isinstance(dig(level, "nodeLabel"), str) for level in value)
        return "" if is_right else "must be a list, each item with a nodeLabel"
    is_value = key == "value" and len(path) > 2 and path[-3] in ("env", "tolerations", "taints", "nodeTaints")
    if parent in _TEXT_MAPS or parent in ("command", "args", "values") or key in _TEXTS or is_value:
        if isinstance(value, bool | int | float):
            return f"is read by Kubernetes as a {'boolean' if isinstance(value, bool) else 'number'}; put it in quotes"
        return "" if isinstance(value, str) else "must be text"
    if key in _AMOUNTS or (parent in _AMOUNT_MAPS and isinstance(key, str)):
        return "" if _is_amount(value) else "is not an amount such as 2, 500m or 16Gi"
    if key in ("flavors", "resources") and "resourceGroups" in path:
        is_right = isinstance(value, list) and all(isinstance(item, dict) and item.get("name") for item in value)
        return "" if is_right else "must be a list, each item with a name"
    if key in _NUMBERS:
        return "" if type(value) is int else "must be a whole number, without quotes"
    if parent == "conditions" and isinstance(value, dict) and not value.get("type"):
        return "must have a type"
    if key == "values" and "matchExpressions" in path and not isinstance(value, list):
        return "must be a list"
    is_map = key in _AMOUNT_MAPS or (key == "flavors" and "podSetAssignments" in path)
    is_map = is_map and not (key == "limits" and path[:-1] == ("spec",))
    if key in _MAPPINGS or is_map or parent in _LISTS_OF_MAPPINGS or path == ("status",):
        return "" if isinstance(value, dict) else "must be a mapping"
    return "must be a list" if key in _LISTS_OF_MAPPINGS and not isinstance(value, list) else ""


def _is_amount(value: Any) -> bool:
    try:
        return not isinstance(value, bool) and len(str(value)) < 40 and abs(quantity(value).adjusted()) < 30
    except (ValueError, TypeError, ArithmeticError):
        return False
