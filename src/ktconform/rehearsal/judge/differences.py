"""How an object that works after the upgrade differs from the same object without it."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ktconform.dialects import marks
from ktconform.kube.objects import Obj, dig, labels_of, quantity
from ktconform.rehearsal import topology
from ktconform.rehearsal.judge.placement import own_selector
from ktconform.rehearsal.judge.views import JobView, amount
from ktconform.rehearsal.trees import leaves
from ktconform.report.words import some

Traits = dict[str, set[str]]
_UNSHOWN = ("command", "affinity")
"""A command may hold a credential."""


def of_jobs(control: JobView, view: JobView) -> list[str]:
    if (control.state, control.flavors, len(control.running)) != (view.state, view.flavors, len(view.running)):
        return [f"{view}, where without the upgrade: {control}"]
    found = list(_of_pods(_traits(control), _traits(view)))
    if control.charge != view.charge:
        found.append(f"it is charged for {_amounts(view.charge)}, not {_amounts(control.charge)}")
    priorities = [{dig(each, "spec.priority", 0) for each in either.open_workloads} for either in (control, view)]
    if all(priorities) and priorities[0] != priorities[1]:
        found.append(f"its priority is {max(priorities[1])}, not {max(priorities[0])}")
    return found


def _of_pods(old: Traits, new: Traits) -> Iterator[str]:
    for trait in sorted(old.keys() | new.keys()):
        if trait in _UNSHOWN and old[trait] != new[trait]:
            yield f"its Pods have another {trait}"
        elif old[trait] != new[trait]:
            moves = {"gain": new[trait] - old[trait], "lose": old[trait] - new[trait]}
            told = (f"{verb} the {trait} {', '.join(sorted(items))}" for verb, items in moves.items() if items)
            yield f"its Pods {' and '.join(told)}"


def _traits(view: JobView) -> Traits:
    traits: Traits = defaultdict(set)
    has_parts = len({labels_of(pod).get(marks.REPLICATED_JOB) for pod in view.running}) > 1
    for pod in view.running:
        where = f" in {labels_of(pod).get(marks.REPLICATED_JOB)}" if has_parts else ""
        for trait, item in _pod_traits(pod, view):
            traits[trait].add(item + where)
    return traits


def _pod_traits(pod: Obj, view: JobView) -> Iterator[tuple[str, str]]:
    spec, annotations = pod["spec"], dig(pod, "metadata.annotations", {})
    selector = own_selector(pod, view)
    yield from (("node selector", f"{key}={value}") for key, value in selector.items())
    yield from (("placement by", level) for level in spec.get("nodeSelector", {}).keys() - selector.keys())
    for key in (topology.REQUIRED, topology.PREFERRED, topology.SLICE):
        if key in annotations:
            yield "annotation", f"{key}={annotations[key]}"
    yield from (("toleration", each.get("key", "*")) for each in spec.get("tolerations", []))
    yield from (("volume", each["name"]) for each in spec.get("volumes", []) if "kube-api-access" not in each["name"])
    yield "affinity", json.dumps(spec.get("affinity"), sort_keys=True)
    for trait, key in (("service account", "serviceAccountName"), ("priority class", "priorityClassName")):
        yield from ((trait, spec[key]),) if spec.get(key) else ()
    for container in (*spec["containers"], *spec.get("initContainers", [])):
        yield "image", container.get("image", "")
        yield "command", json.dumps([container.get("command"), container.get("args")])
        yield from (("variable", each["name"]) for each in container.get("env", []))
        yield from (("mount", each["mountPath"]) for each in container.get("volumeMounts", []))
        for field, trait in (("requests", "request"), ("limits", "limit")):
            yield from ((trait, f"{name}={value}") for name, value in dig(container, f"resources.{field}", {}).items())


def _amounts(charge: dict[str, Any]) -> str:
    return ", ".join(f"{amount(value)} {name}" for name, value in sorted(charge.items())) or "nothing"


def of_stored(control: Obj, stored: Obj, lost: list[str]) -> tuple[list[str], list[str]]:
    """Differences of meaning, and of spelling only."""
    old, new = (dict(leaves(either.get("spec") or {}, "spec")) for either in (control, stored))
    meant: list[str] = []
    spelt: list[str] = []
    for path in sorted(old.keys() & new.keys()):
        if old[path] != new[path]:
            (spelt if _is_same_amount(old[path], new[path]) else meant).append(
                f"`{path}` reads {json.dumps(new[path])}, not {json.dumps(old[path])}"
            )
    gone = [path for path in sorted(old.keys() - new.keys()) if old[path] and not path.startswith(tuple(lost))]
    return meant + [f"`{path}`, which had a default, is gone" for path in gone], spelt


def of_edit(old: Obj | None, new: Obj) -> str:
    """What `--to-config` changes in a queue, flavor or runtime. Commands may hold a credential, and are not shown."""
    if old is None:
        return "it is new"
    was, now = (dict(leaves({key: either[key] for key in either.keys() - {"metadata"}})) for either in (old, new))
    edits = []
    for path in sorted(was.keys() | now.keys()):
        if (values := (was.get(path), now.get(path)))[0] != values[1] and not _is_same_amount(*values):
            shown = ["unset" if each is None else json.dumps(each) for each in values]
            is_secret = path.endswith((".command", ".args"))
            edits.append(f"`{path}` changes" if is_secret else f"`{path}` goes from {shown[0]} to {shown[1]}")
    return some(edits, 6) or "its labels, annotations or spelling change"


def _is_same_amount(one: Any, other: Any) -> bool:
    try:
        return quantity(one) == quantity(other)
    except (ValueError, TypeError, ArithmeticError):
        return False
