"""Refusals that come from a cache being behind. Each is retried only while the scenario knows it to be untrue."""

import re

from ktconform.engine.world import World
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, condition, dig, name_of, uid_of
from ktconform.model.kinds import RUNTIMES
from ktconform.observe.snapshot import Snapshot


def is_lag(world: World, obj: Obj, refusal: Refused) -> bool:
    """Whether the refusal will pass. `obj` is what is being created, or what is being changed as it was before."""
    message = refusal.message
    if refusal.is_unauthorized:
        return world.api is not world.sandbox.api and "cannot impersonate" not in message
    if "is still active" in message:
        return bool(dig(obj, "spec.suspend"))
    if "previous scale-down is still being deleted" in message:
        return _is_scaled_down(obj, world.observer.snapshot())
    existing = world.sandbox.existing()
    if obj["kind"] == "TrainJob" and re.search("[Rr]untime.*(not found|must be created before)", message):
        return any(_is_runtime_of(each, obj, world.namespace) for each in existing)
    missing = re.search(r'"([^"]+)" not found', message)
    return bool(missing) and any(name_of(each) == missing[1] for each in existing if missing)


def _is_scaled_down(stateful_set: Obj, snapshot: Snapshot) -> bool:
    """Whether its Workload was seen to go, or to be put on hold."""
    uid = uid_of(stateful_set)
    return bool(snapshot.ever_below(uid, "Workload")) and all(
        condition(each, "QuotaReserved").get("reason") == "OnHold" for each in snapshot.below(uid, "Workload")
    )


def _is_runtime_of(runtime: Obj, trainjob: Obj, namespace: str) -> bool:
    reference = dig(trainjob, "spec.runtimeRef", {})
    return (runtime["kind"], name_of(runtime)) == (
        reference.get("kind", RUNTIMES[0]),
        reference.get("name"),
    ) and runtime["metadata"].get("namespace") in (None, trainjob["metadata"].get("namespace", namespace))
