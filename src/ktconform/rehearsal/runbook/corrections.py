"""The changes to the users' manifests, as patches for kustomize. They move values, and hold no hidden one."""

from collections.abc import Iterator
from typing import Any

import yaml

from ktconform.kube.objects import Obj
from ktconform.rehearsal import kinds
from ktconform.rehearsal.judge.remedy_plan import RemedyPlan
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.plan.rewrites import rewritten
from ktconform.rehearsal.plan.world import PlannedWorld

FILE = "corrections.yaml"
_HEADING = """\
# What the new releases need changed in your manifests. Make these edits by hand, or copy these patches into your
# kustomization.
"""


def render(world: PlannedWorld, plan: RemedyPlan) -> str:
    """Empty if no manifest needs a change."""
    manifests = [obj for ref, obj in (world.judged | world.changes).items() if ref in plan.edits]
    manifests += [each.manifest for job in world.jobs if job.ref in plan.edits for each in (job, *job.stands_for)]
    patches = []
    for old in manifests:
        ref = Ref.of(old)
        if operations := list(_operations(old, rewritten(old)[0] | plan.converted.get(ref, {}), "", old)):
            target = {"group": kinds.group_of(old), "kind": ref.kind, "name": ref.name.replace(".", "[.]")}
            target |= {"namespace": ref.namespace} if ref.namespace not in ("", "default") else {}
            # What is copied must still be there.
            operations.sort(key=lambda each: each["op"] == "remove")
            patches.append({"target": target, "patch": yaml.safe_dump(operations, sort_keys=False)})
    return _HEADING + yaml.dump({"patches": patches}, Dumper=_Dumper, sort_keys=False) if patches else ""


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _operations(old: Obj, new: Obj, path: str, whole: Obj) -> Iterator[Obj]:
    """The JSON patch from one mapping to the other."""
    for key in old | new:
        inner = _below(path, key)
        if key not in new:
            yield {"op": "remove", "path": inner}
        elif isinstance(old.get(key), dict) and isinstance(new[key], dict):
            yield from _operations(old[key], new[key], inner, whole)
        elif key not in old or old[key] != new[key]:
            yield {"op": "add", "path": inner, "value": _without_hidden(new[key])}
            origins = {value: at for at, value in _hidden(whole, "")}
            yield from ({"op": "copy", "from": origins[value], "path": at} for at, value in _hidden(new[key], inner))


def _below(path: str, key: object) -> str:
    return f"{path}/{str(key).replace('~', '~0').replace('/', '~1')}"


def _is_hidden(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(kinds.HIDDEN)


def _hidden(value: Any, path: str) -> Iterator[tuple[str, str]]:
    """The place of each environment value's placeholder."""
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        if key == "value" and _is_hidden(inner):
            yield _below(path, key), inner
        yield from _hidden(inner, _below(path, key))


def _without_hidden(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_hidden(inner) for key, inner in value.items() if key != "value" or not _is_hidden(inner)}
    return list(map(_without_hidden, value)) if isinstance(value, list) else value
