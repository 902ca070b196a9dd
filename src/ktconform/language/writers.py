"""Giving a trait to an object."""

import copy
import uuid
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Protocol

from ktconform.dialects import marks, overrides
from ktconform.kube.objects import Obj, dig, name_of, put, reach, uid_of
from ktconform.language.codecs import pairs
from ktconform.language.traits import REPLICATED, Trait, family, locate
from ktconform.model.blueprints import MAIN

USERS_MANAGER = "example.com/user"
"""The manager of the override that holds a TrainJob's Pod traits where a step names none."""
_MPI = {"mpiImplementation": "OpenMPI", "numProcPerNode": 1, "runLauncherAsNode": False}


class Surroundings(Protocol):
    """What a trait may refer to."""

    def scoped(self, name: str) -> str: ...
    def current(self, job: str) -> Obj: ...
    def workload_of(self, job: str) -> Obj: ...
    def other_namespace(self, name: str) -> str: ...
    def admission_check(self, sort: str) -> str: ...


Writer = Callable[[Obj, str, Trait, Surroundings], None]


def give(obj: Obj, kind: str, traits: Iterable[Trait], around: Surroundings, *, adding: bool = False) -> None:
    """Gives traits to an object. Each replaces what was there, unless it is partial or `adding` is set."""
    for trait in traits:
        if kind == "TrainJob" and not trait.is_at_home(kind):
            give(_override(obj, trait.override), "Override", [replace(trait, override="")], around, adding=adding)
        elif trait.codec:
            _write(obj, kind, trait, around, adding or trait.is_partial)
        else:
            WRITERS[trait.name](obj, family(kind), trait, around)


def _entries(trainjob: Obj) -> list[Obj]:
    entries: list[Obj] = reach(trainjob, "spec").setdefault(overrides.PATCHES, [])
    return entries


def _override(trainjob: Obj, manager: str) -> Obj:
    """Finds or adds an override. A new named one comes last, and the user's unnamed one before Kueue's."""
    entries = _entries(trainjob)
    managers = [each.get("manager") for each in entries]
    if (manager or USERS_MANAGER) in managers:
        return entries[managers.index(manager or USERS_MANAGER)]
    place = len(entries) if manager else [*managers, overrides.KUEUE_MANAGER].index(overrides.KUEUE_MANAGER)
    entries.insert(place, {"manager": manager or USERS_MANAGER})
    return entries[place]


def _write(obj: Obj, kind: str, trait: Trait, around: Surroundings, adding: bool) -> None:
    assert trait.codec
    place = locate(obj, kind, trait)
    old = dig(obj, place.path)
    if trait.absent:
        gone = [place.key] if place.key else trait.items
        put(obj, place.path, _without(old, gone) if old and gone else None)
        return
    value = trait.codec.encode(
        [around.scoped(each) if trait.definition.get("scoped") else each for each in trait.items]
    )
    if place.key:
        value = (old or {}) | {place.key: value}
    elif adding and old is not None:
        value = old | value if isinstance(old, dict) else old + value
    elif trait.definition["codec"] == "containers":
        value = [dig({"all": old}, f"all[name={each['name']}]", each) for each in value]
    put(obj, place.path, value)


def _without(old: Any, gone: list[str]) -> Any:
    if isinstance(old, dict):
        return {key: value for key, value in old.items() if key not in gone}
    return [each for each in old if each not in gone]


def sibling_job(main: Obj, name: str) -> Obj:
    """Another replicated job like the main one, which is not the trainer."""
    job: Obj = copy.deepcopy(main) | {"name": name}
    if name != MAIN:
        job["template"].get("metadata", {}).get("labels", {}).pop(marks.TRAINER_STEP, None)
    return job


def _jobs(obj: Obj, kind: str, trait: Trait, _: Surroundings) -> None:
    path = REPLICATED[kind]
    jobs = [{"name": name} if kind == "Override" else sibling_job(dig(obj, path)[0], name) for name in trait.items]
    put(obj, path, jobs)


def _framework(runtime: Obj, kind: str, trait: Trait, _: Surroundings) -> None:
    """Sets a runtime's framework. With MPI the launcher is the job that is labelled as the trainer."""
    if trait.value == "Torch":
        put(runtime, "spec.mlPolicy.torch", {})
        return
    put(runtime, "spec.mlPolicy.mpi", dict(_MPI))
    launcher = dig(runtime, REPLICATED[kind])[0] | {"name": "launcher"}
    put(runtime, REPLICATED[kind], [launcher, sibling_job(launcher, "other") | {"name": MAIN}])


def _overrides(trainjob: Obj, _: str, trait: Trait, __: Surroundings) -> None:
    held = {each.get("manager"): each for each in _entries(trainjob)}
    kueues = [each for each in _entries(trainjob) if each.get("manager") == overrides.KUEUE_MANAGER]
    _entries(trainjob)[:] = [*(held.get(manager, {"manager": manager}) for manager in trait.items), *kueues]


def _override_count(trainjob: Obj, _: str, trait: Trait, __: Surroundings) -> None:
    entries = _entries(trainjob)
    entries += [{"manager": f"example.com/filler-{index}"} for index in range(len(entries), int(trait.items[0]))]


def _owner(obj: Obj, _: str, trait: Trait, around: Surroundings) -> None:
    name = trait.items[0]
    reference = {"apiVersion": "batch/v1", "kind": "Job", "name": name, "uid": str(uuid.uuid4()), "controller": True}
    if trait.name != "missing owner":
        owner = around.current(name)
        reference |= {"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": name_of(owner)}
        reference |= {"uid": uid_of(owner)} if trait.name == "owner" else {}
    obj["metadata"]["ownerReferences"] = [reference]


def _group_of(pod: Obj, _: str, trait: Trait, around: Surroundings) -> None:
    reach(pod, "metadata.labels")["kueue.x-k8s.io/pod-group-name"] = name_of(around.workload_of(trait.items[0]))
    reach(pod, "metadata.annotations")["kueue.x-k8s.io/pod-group-total-count"] = "1"


def set_flavors(queue: Obj, flavors: Iterable[str]) -> None:
    resources = dig(queue, "spec.resourceGroups[0].flavors[0].resources", [{"name": "cpu", "nominalQuota": "16"}])
    listed = [{"name": name, "resources": copy.deepcopy(resources)} for name in flavors]
    put(queue, "spec.resourceGroups", [{"coveredResources": [each["name"] for each in resources], "flavors": listed}])


def _quota(queue: Obj, _: str, trait: Trait, around: Surroundings) -> None:
    group, quota = queue["spec"]["resourceGroups"][0], pairs(trait.items)
    group["coveredResources"] = list(quota)
    for flavor in group["flavors"]:
        if not trait.flavor or flavor["name"] == around.scoped(trait.flavor):
            flavor["resources"] = [{"name": name, "nominalQuota": amount} for name, amount in quota.items()]


def _at(path: str, value: Callable[[str, Surroundings], Any]) -> Writer:
    return lambda obj, _, trait, around: put(obj, path, value(trait.items[0], around))


WRITERS: dict[str, Writer] = {
    "jobs": _jobs,
    "overrides": _overrides,
    "override count": _override_count,
    "owner": _owner,
    "stale owner": _owner,
    "missing owner": _owner,
    "group of": _group_of,
    "quota": _quota,
    "flavors": lambda queue, _, trait, around: set_flavors(queue, map(around.scoped, trait.items)),
    "framework": _framework,
    "name length": _at("metadata.name", lambda length, _: "n" * int(length)),
    "namespace": _at("metadata.namespace", lambda name, around: around.other_namespace(name)),
    "the spec of": _at("spec", lambda job, around: copy.deepcopy(around.current(job)["spec"])),
    "admission check": _at(
        "spec.admissionChecksStrategy.admissionChecks", lambda sort, around: [{"name": around.admission_check(sort)}]
    ),
}


def writes(trait: str) -> Callable[[Writer], Writer]:
    """Defines how a trait with no path is given."""
    return lambda writer: WRITERS.setdefault(trait, writer)
