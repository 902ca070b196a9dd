"""Kubernetes objects as plain dictionaries."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Any

from kubernetes.utils.quantity import parse_quantity

Obj = dict[str, Any]

_SEGMENT = re.compile(r"([^.\[\]]+)(?:\[(?:(\d+)|([^=\]]+)=([^\]]*))\])?")


@lru_cache(maxsize=4096)
def _segments(path: str) -> tuple[tuple[str, ...], ...]:
    return tuple(match.groups() for match in _SEGMENT.finditer(path))


def keys_of(path: str) -> list[str]:
    """The fields along a path, without the choices among list items."""
    return [key for key, *_ in _segments(path)]


def dig(obj: Any, path: str, default: Any = None) -> Any:
    """The value at a path such as `spec.containers[name=node].image` or `spec.podSets[0].count`."""
    for key, index, field, value in _segments(path):
        obj = obj.get(key) if isinstance(obj, dict) else None
        if obj is not None and index:
            obj = obj[int(index)] if int(index) < len(obj) else None
        elif obj is not None and field:
            obj = next((item for item in obj if item.get(field) == value), None)
        if obj is None:
            return default
    return obj


def reach(obj: Obj, path: str) -> Obj:
    """The mapping at a path, made on the way where it is missing."""
    for key, index, field, value in _segments(path):
        if index:
            obj = obj[key][int(index)]
        elif field:
            items = obj.setdefault(key, [])
            if not any(item.get(field) == value for item in items):
                items.append({field: value})
            obj = next(item for item in items if item.get(field) == value)
        else:
            if obj.get(key) is None:
                obj[key] = {}
            obj = obj[key]
    return obj


def put(obj: Obj, path: str, value: Any) -> None:
    """Sets the value at a path. None removes it."""
    parent, _, key = path.rpartition(".")
    if value is None:
        (dig(obj, parent, {}) if parent else obj).pop(key, None)
    else:
        reach(obj, parent)[key] = value


def merged(base: Obj, changes: Obj) -> Obj:
    """A JSON merge patch, applied."""
    result = dict(base)
    for key, value in changes.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, dict):
            result[key] = merged(result[key] if isinstance(result.get(key), dict) else {}, value)
        else:
            result[key] = value
    return result


def merge_patch(old: Obj, new: Obj) -> Obj:
    """The JSON merge patch that turns one object into the other."""
    patch: Obj = dict.fromkeys(old.keys() - new.keys())
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            if inner := merge_patch(old[key], value):
                patch[key] = inner
        elif key not in old or old[key] != value:
            patch[key] = value
    return patch


def name_of(obj: Obj) -> str:
    return str(obj["metadata"]["name"])


def uid_of(obj: Obj) -> str:
    return str(obj["metadata"]["uid"])


def revision_of(obj: Obj) -> int:
    return int(obj["metadata"]["resourceVersion"])


def labels_of(obj: Obj) -> dict[str, str]:
    return dict(dig(obj, "metadata.labels", {}))


def owners_of(obj: Obj) -> list[Obj]:
    return list(obj["metadata"].get("ownerReferences") or [])


def controller_of(obj: Obj) -> Obj | None:
    return next((owner for owner in owners_of(obj) if owner.get("controller")), None)


def is_deleting(obj: Obj) -> bool:
    return "deletionTimestamp" in obj["metadata"]


def condition(obj: Obj, kind: str) -> Obj:
    """The object's condition of that type; empty if it has none."""
    return next((each for each in (obj.get("status") or {}).get("conditions") or [] if each["type"] == kind), {})


def is_true(obj: Obj, kind: str) -> bool:
    return condition(obj, kind).get("status") == "True"


def describe(obj: Obj) -> str:
    namespace = obj["metadata"].get("namespace")
    return f"{obj['kind']} {namespace + '/' if namespace else ''}{obj['metadata'].get('name', '')}"


def quantity(value: str | float) -> Decimal:
    return Decimal(parse_quantity(value))
