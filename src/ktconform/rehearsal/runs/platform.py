"""What an upgrade does to the user's queues, flavors and runtimes."""

from collections.abc import Callable

from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, condition, name_of
from ktconform.rehearsal.judge.faults import Fault
from ktconform.rehearsal.judge.findings import Sighting
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.runs.copy import Copy, each
from ktconform.rehearsal.runs.disturber import refused
from ktconform.rehearsal.trees import missing


def read_back(copy: Copy) -> None:
    """Reads each object back in the version that its file has, as the user's tools will."""
    created = {Ref.of(obj): obj for obj in copy.world.setting}

    def read(ref: Ref) -> Sighting:
        try:
            stored = copy.cluster.api.request("GET", copy.cluster.api.path_of(created[ref])).body
        except Refused as refusal:
            return Sighting("left-alone", [Fault("unreadable", f"it cannot be read: {refusal.message}")])
        sighting = Sighting("left-alone", stored=stored)
        sighting.lost_fields = list(missing(created[ref].get("spec", {}), stored.get("spec", {}), "spec"))
        active = condition(stored, "Active")
        if active.get("status") == "False" and "topped" not in active.get("reason", "") + active.get("message", ""):
            sighting.faults.append(Fault("inactive", f"it is inactive: {active.get('message')}"))
        return sighting

    _record(copy, read)


def resubmit(copy: Copy, rewrite: Callable[[Obj], Obj]) -> None:
    def submit(ref: Ref) -> Sighting:
        manifest = rewrite(copy.world.judged[ref])
        anew = {**manifest, "metadata": {**manifest["metadata"], "name": f"{ref.name[:40].rstrip('.-')}-anew"}}
        try:
            warnings = copy.cluster.api.create(anew, dry_run=True).warnings
        except Refused as refusal:
            return Sighting("resubmit", [refused(refusal.message.replace(name_of(anew), ref.name))])
        said = "; ".join(warning.partition(" - ")[2].strip('"') for warning in warnings)
        return Sighting("resubmit", remark=f"accepted, with a warning: {said}" if said else "accepted")

    _record(copy, submit)


def _record(copy: Copy, view: Callable[[Ref], Sighting]) -> None:
    def record(ref: Ref) -> None:
        with copy.failing_alone(ref):
            copy.findings.sightings[ref].append(view(ref))

    each(record, [ref for ref in copy.world.judged if ref not in copy.findings.unbuilt])
