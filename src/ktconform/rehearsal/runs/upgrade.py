"""One step of an upgrade in place, including getting past an object that stalls the new controller."""

import contextlib
from collections.abc import Iterator
from typing import Any

from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, controller_of
from ktconform.rehearsal.judge.faults import STALLS, Fault
from ktconform.rehearsal.judge.findings import Sighting
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.plan.configs import Setup
from ktconform.rehearsal.runs.copy import Copy, each
from ktconform.rehearsal.runs.logs import Unreadable

_WOKEN = "ktconform.example/woken"
_JSON_TYPES: dict[str, Any] = {"string": str, "number": int | float, "bool": bool, "object": dict, "array": list}


def upgrade(copy: Copy, setups: list[Setup]) -> None:
    """Returns with the cluster watched again, and not yet at rest."""
    copy.observer.close()
    copy.findings.settings += copy.cluster.swap(setups, lambda part, unreadable: _set_aside(copy, part, unreadable))
    copy.watch()
    wake(copy, [workload for view in copy.observer.views.values() for workload in view.open_workloads])


def wake(copy: Copy, owned: list[Obj]) -> None:
    """Touches owned objects, to cut short the back-off of a controller whose writes have been failing.

    The users' own objects are not written, as that would alter them.
    """

    def touch(obj: Obj) -> None:
        with contextlib.suppress(Refused):
            copy.patch(obj, {"metadata": {"annotations": {_WOKEN: obj["metadata"]["resourceVersion"]}}})

    each(touch, owned)


def _set_aside(copy: Copy, part: str, unreadable: Unreadable) -> None:
    """Deletes each object with such a value in that field. The proof is that the controller then answers."""
    resource = copy.cluster.resource(unreadable.kind)
    wanted = _JSON_TYPES.get(unreadable.json_type, object)
    for obj in copy.cluster.api.list(resource) if resource else ():
        if any(isinstance(value, wanted) for value in _at(obj, unreadable.field.split("."))):
            owner = controller_of(obj)
            ref = Ref(owner["kind"], obj["metadata"]["namespace"], owner["name"]) if owner else Ref.of(obj)
            text = (
                f"{part} cannot read its `{unreadable.field}`, and so stops working for every job until it is deleted"
            )
            sighting = Sighting("left-alone", [Fault(STALLS, text)], errors=[f"{part}: {unreadable.error}"])
            copy.findings.sightings[ref].append(sighting)
            copy.findings.unbuilt.pop(ref, None)
            job = next((job for job in copy.jobs if job.ref == ref), None)
            if job:
                copy.remove(job)
            copy.cluster.api.delete(obj)


def _at(value: Any, path: list[str]) -> Iterator[Any]:
    """The values at a Go path, which has no list indexes and may name embedded structs that JSON lacks."""
    if isinstance(value, list) and path:
        for item in value:
            yield from _at(item, path)
    elif not path:
        yield value
    elif path[0][:1].isupper():
        yield from _at(value, path[1:])
    elif isinstance(value, dict) and path[0] in value:
        yield from _at(value[path[0]], path[1:])
