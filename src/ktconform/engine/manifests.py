"""Applying a user's own manifests inside a scenario's sandbox."""

import copy
from collections.abc import Sequence
from typing import Any

from ktconform.engine import update
from ktconform.engine.create import Creator
from ktconform.engine.world import World
from ktconform.kube.objects import Obj, name_of
from ktconform.language.subjects import group_of
from ktconform.model.blueprints import pod_specs
from ktconform.model.kinds import KINDS

_IMPLIED = "Cohort"
"""One exists as soon as a queue names it."""


def apply(world: World, manifests: Sequence[Obj]) -> None:
    """Creates each object, or applies it over the one of that name, and stops at the first that is refused.

    Objects go into the scenario's namespace. Cluster-wide ones get its prefix, as do the fields that name them.
    """
    ours = {(each.kind, each.name) for each in world.scenario.creates}
    for manifest in manifests:
        obj = _scoped(copy.deepcopy(manifest), "", ours, world)
        key = (group_of(obj["kind"]), name_of(obj))
        obj["metadata"].pop("namespace", None)
        if obj["kind"] == "Namespace":
            obj["metadata"]["name"] = world.namespace
            world.sandbox.api.apply(obj)
            continue
        if not world.sandbox.api.resource(obj["apiVersion"], obj["kind"]).namespaced:
            obj["metadata"]["name"] = world.sandbox.scoped(name_of(obj))
        # A TrainJob's Pods are its runtime's.
        for spec in pod_specs(obj) if obj["kind"] != "TrainJob" else ():
            spec |= {key: value for key, value in world.pod_spec.items() if key not in (*spec, "container")}
        if world.sandbox.has((obj["kind"],), name_of(obj)):
            update.apply(world, obj)
        else:
            Creator(world).create(*key, obj)
        if world.answer and world.answer.refusal:
            return


def _scoped(node: Any, path: str, ours: set[tuple[str, str]], world: World) -> Any:
    if isinstance(node, dict):
        return {key: _scoped(value, f"{path}.{key}", ours, world) for key, value in node.items()}
    if isinstance(node, list):
        return [_scoped(item, path, ours, world) for item in node]
    for kind in KINDS.values() if isinstance(node, str) else ():
        if path.endswith(tuple(f".{end}" for end in kind.named_at)) and _is_scoped(kind.name, node, ours):
            return world.sandbox.scoped(node)
    return node


def _is_scoped(kind: str, name: str, ours: set[tuple[str, str]]) -> bool:
    return kind == _IMPLIED or (kind, name) in ours
