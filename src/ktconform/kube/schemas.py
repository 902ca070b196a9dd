"""Whether a kind has a field, by its schema."""

import re
from collections.abc import Sequence

from kubernetes.client import models

from ktconform.kube.objects import Obj, dig


def built_in_has(model: str, keys: Sequence[str]) -> bool:
    """Whether these fields lead anywhere in one of Kubernetes' own types, such as `V1Job`."""
    if not keys or model.lower().startswith(("dict", "object")):
        return True
    found = getattr(models, model, None)
    names = {written: name for name, written in getattr(found, "attribute_map", {}).items()}
    if not found or keys[0] not in names:
        return False
    return built_in_has(re.sub(r"(?i)^list\[(.*)\]$", r"\1", found.openapi_types[names[keys[0]]]), keys[1:])


def custom_has(crd: Obj, keys: Sequence[str]) -> bool:
    """Whether these fields lead anywhere in any version of a custom resource."""
    return any(_has(dig(version, "schema.openAPIV3Schema", {}), keys) for version in crd["spec"]["versions"])


def _has(schema: Obj, keys: Sequence[str]) -> bool:
    schema = schema.get("items", schema)
    if not keys or "additionalProperties" in schema or schema.get("x-kubernetes-preserve-unknown-fields"):
        return True
    if keys[0] == "metadata":
        return built_in_has("V1ObjectMeta", keys[1:])
    return keys[0] in schema.get("properties", {}) and _has(schema["properties"][keys[0]], keys[1:])
