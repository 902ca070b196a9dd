"""Why the scheduler has not placed a Pod: for want of room, or because no node would ever do."""

import math
from collections.abc import Iterable, Mapping

from ktconform.kube.objects import Obj, condition, dig, labels_of, name_of, quantity
from ktconform.rehearsal.plan.jobs import DEFAULT_SCHEDULER

_NO_DRIVER = "no driver gives the devices that they claim"
_NO_ROOM = ("Insufficient ", "Too many pods", "free ports", "anti-affinity", "topology spread", _NO_DRIVER)


def why_unscheduled(pod: Obj) -> str:
    """The scheduler's reason; empty if the Pod has a node, or if the scheduler has yet to see it."""
    if dig(pod, "spec.nodeName") or dig(pod, "spec.schedulingGates"):
        return ""
    if (scheduler := dig(pod, "spec.schedulerName", DEFAULT_SCHEDULER)) != DEFAULT_SCHEDULER:
        return f"the scheduler {scheduler} does not run here"
    if dig(pod, "spec.resourceClaims"):
        return _NO_DRIVER
    scheduled = condition(pod, "PodScheduled")
    return str(scheduled.get("message", "")).partition(". ")[0] if scheduled.get("reason") == "Unschedulable" else ""


def lacks_only_room(pod: Obj, nodes: Iterable[Obj]) -> bool:
    """The scheduler words a full node and one that is too small alike, so the nodes themselves must tell."""
    return any(words in why_unscheduled(pod) for words in _NO_ROOM) and any(suits(node, pod) for node in nodes)


def suits(node: Obj, pod: Obj) -> bool:
    """The Pod could run on this node, were it empty."""
    spec, labels = pod["spec"], labels_of(node)
    terms = dig(spec, "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms", [{}])
    taints = [taint for taint in dig(node, "spec.taints", []) if taint.get("effect") != "PreferNoSchedule"]
    return (
        not dig(node, "spec.unschedulable")
        and spec.get("nodeSelector", {}).items() <= labels.items()
        and any(_matches(term, node) for term in terms)
        and all(any(_tolerates(each, taint) for each in spec.get("tolerations", [])) for taint in taints)
        and room_for(pod, node) > 0
    )


def room_for(pod: Obj, node: Obj) -> float:
    """How many such Pods the empty node holds."""
    room = dig(node, "status.allocatable", {})
    requests = [dig(container, "resources.requests", {}) for container in pod["spec"]["containers"]]
    asked = {name: sum(quantity(each.get(name, 0)) for each in requests) for each in requests for name in each}
    return min((int(quantity(room.get(name, 0)) / asked[name]) for name in asked if asked[name]), default=math.inf)


def _matches(term: Obj, node: Obj) -> bool:
    by_label = all(_holds(rule, labels_of(node)) for rule in term.get("matchExpressions", []))
    return by_label and all(_holds(rule, {"metadata.name": name_of(node)}) for rule in term.get("matchFields", []))


def _holds(rule: Obj, labels: Mapping[str, str]) -> bool:
    operator, value, values = rule["operator"], labels.get(rule["key"]), rule.get("values", [])
    if operator in ("Gt", "Lt"):
        if not (value and value.isdecimal() and values[0].isdecimal()):
            return False
        return int(value) > int(values[0]) if operator == "Gt" else int(value) < int(values[0])
    is_there = value in values if operator in ("In", "NotIn") else value is not None
    return is_there == (operator in ("In", "Exists"))


def _tolerates(toleration: Obj, taint: Obj) -> bool:
    applies = all(toleration.get(field) in (None, "", taint.get(field)) for field in ("key", "effect"))
    return applies and (toleration.get("operator") == "Exists" or toleration.get("value", "") == taint.get("value", ""))
