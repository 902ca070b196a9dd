"""Kubernetes objects from manifest files, as tools write them and people save them."""

from collections.abc import Iterator
from typing import Any

import yaml

from ktconform.errors import BadInput
from ktconform.kube.objects import Obj

_SERVER_FIELDS = ("uid", "resourceVersion", "generation", "creationTimestamp", "managedFields")


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Reads YAML as Kubernetes does, to which dates and a bare `=` are text."""


for _tag in ("timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", yaml.SafeLoader.construct_scalar)


def parse(content: bytes, where: str) -> list[Any]:
    """The documents that are not empty."""
    try:
        return [document for document in yaml.load_all(content, _Loader) if document is not None]
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise BadInput(f"{where}: {line}not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError):
        raise BadInput(f"{where}: not YAML in UTF-8 or UTF-16") from None


def objects(content: bytes, where: str) -> list[Obj]:
    """Lists are opened, and what a server added to an exported object is dropped."""
    found = []
    for number, document in enumerate(parse(content, where), 1):
        for obj in _items(document):
            metadata = obj.get("metadata") if isinstance(obj, dict) else None
            names = [obj.get("apiVersion"), obj.get("kind"), metadata.get("name")] if isinstance(metadata, dict) else []
            if not (names and all(name and isinstance(name, str) for name in names)):
                raise BadInput(f"{where}: document {number} is not an object with apiVersion, kind and metadata.name")
            kept = {key: value for key, value in obj["metadata"].items() if key not in _SERVER_FIELDS}
            found.append({key: value for key, value in obj.items() if key != "status"} | {"metadata": kept})
    return found


def _items(document: Any) -> Iterator[Any]:
    if isinstance(document, dict) and str(document.get("kind")).endswith("List") and "items" in document:
        document = document["items"] or []
    if isinstance(document, list):
        for item in document:
            yield from _items(item)
    else:
        yield document
