"""A scenario's objects, without what only the suite needs, for someone else to apply."""

import json
import re
from typing import Any

import yaml

from ktconform.report.model import ScenarioResult

_SET_BY_THE_SERVER = {"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"}
_BOOKKEEPING = ("ktconform.example/run", "ktconform.example/scenario")


def renamed(result: ScenarioResult) -> ScenarioResult:
    """The generated namespace, with which cluster-wide names start too, gets the requirement's name throughout."""
    names = (str(_metadata(each).get("name")) for each in result.manifests if each.get("kind") == "Namespace")
    generated = min((name for name in names if re.fullmatch(r"kt-[a-z0-9-]+", name)), key=len, default=None)
    short = result.requirement.lower()
    if generated is None or not re.fullmatch(r"[a-z][a-z0-9-]*", short):
        return result
    return ScenarioResult.model_validate(_replaced(result.model_dump(), generated, short))


def manifests(result: ScenarioResult) -> str:
    return yaml.safe_dump_all((_minimal(each, idle_labels(result)) for each in result.manifests), sort_keys=False)


def idle_labels(result: ScenarioResult) -> set[str]:
    """Those of the suite's own labels by which nothing in the scenario selects."""
    specs = repr([each.get("spec") for each in result.manifests])
    return {label for label in _BOOKKEEPING if label not in specs}


def document(body: Any, idle: set[str], *, is_whole: bool) -> str:
    """The body of a request as YAML: a whole object, or else a patch, which is left as it is."""
    shown = _minimal(body, idle) if is_whole and isinstance(body, dict) else body
    return yaml.safe_dump(json.loads(json.dumps(shown)), sort_keys=False, width=120)


def _metadata(manifest: dict[str, Any]) -> dict[str, Any]:
    metadata = manifest.get("metadata")
    return dict(metadata) if isinstance(metadata, dict) else {}


def _minimal(manifest: dict[str, Any], idle_labels: set[str]) -> dict[str, Any]:
    kept, metadata = {key: value for key, value in manifest.items() if key != "status"}, _metadata(manifest)
    if isinstance(labels := metadata.get("labels"), dict):
        metadata["labels"] = {key: value for key, value in labels.items() if key not in idle_labels}
    if metadata:
        kept["metadata"] = {key: value for key, value in metadata.items() if value and key not in _SET_BY_THE_SERVER}
    return kept


def _replaced(value: Any, old: str, new: str) -> Any:
    if isinstance(value, dict):
        return {key: _replaced(each, old, new) for key, each in value.items()}
    if isinstance(value, list):
        return [_replaced(each, old, new) for each in value]
    return value.replace(old, new) if isinstance(value, str) else value
