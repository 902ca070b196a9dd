"""Walking plain data."""

from collections.abc import Iterator
from typing import Any

from ktconform.kube.objects import Obj


def mappings(value: Any) -> Iterator[Obj]:
    """Every mapping inside, outermost first. The caller may change each before the walk goes into it."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            if isinstance(item, dict | list):
                yield from mappings(item)


def values_of(value: Any, key: str) -> Iterator[Any]:
    """What is under this key, at any depth."""
    return (mapping[key] for mapping in mappings(value) if mapping.get(key))


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Paths such as `spec.containers[node].image`, with their values. Items are known by name where they have one."""
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from leaves(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        for index, item in enumerate(value):
            yield from leaves(item, f"{path}[{item.get('name') or item.get('manager') or index}]")
    else:
        yield path, value


def missing(wanted: Any, found: Any, path: str = "") -> Iterator[str]:
    """The outermost fields of one value that the other lacks."""
    if isinstance(wanted, dict) and isinstance(found, dict):
        for key, inner in wanted.items():
            inner_path = f"{path}.{key}" if path else key
            if key in found:
                yield from missing(inner, found[key], inner_path)
            elif inner:
                yield inner_path
    elif isinstance(wanted, list) and isinstance(found, list):
        for index, item in enumerate(wanted):
            if index < len(found):
                yield from missing(item, found[index], f"{path}[{index}]")
            else:
                yield f"{path}[{index}]"


def copied(value: Any) -> Any:
    """A deep copy, in which each use of a YAML alias has a copy of its own."""
    if isinstance(value, dict):
        return {key: copied(inner) for key, inner in value.items()}
    return [copied(item) for item in value] if isinstance(value, list) else value
