"""What an upgrade does to the user's queues, flavors and runtimes."""

from collections.abc import Callable

from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, condition, name_of
from ktconform.rehearsal.judge.differences import of_edit
from ktconform.rehearsal.judge.faults import UNSERVED, Fault
from ktconform.rehearsal.judge.findings import Sighting
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.runs.copy import Copy, each
from ktconform.rehearsal.runs.disturber import refused
from ktconform.rehearsal.trees import missing


def read_back(copy: Copy, rewrite: Callable[[Obj], Obj] = lambda manifest: manifest) -> None:
    """Reads each object back in the version that its file has, as the user's tools will."""
    created = {Ref.of(obj): obj for obj in copy.world.setting}

    def read(ref: Ref) -> Sighting:
        written = rewrite(created[ref])
        is_converted = written["apiVersion"] != created[ref]["apiVersion"]
        written = written if is_converted else created[ref]
        try:
            stored = copy.cluster.api.request("GET", copy.cluster.api.path_of(written)).body
        except Refused as refusal:
            if fault := _unserved(copy, written):
                resource = copy.cluster.resource(ref.kind)
                converted = copy.cluster.api.get(resource, ref.name, ref.namespace) if resource else None
                return Sighting("left-alone", [fault], stored=converted)
            return Sighting("left-alone", [Fault("unreadable", f"it cannot be read: {refusal.message}")])
        sighting = Sighting("left-alone", stored=None if is_converted else stored)
        sighting.lost_fields = list(missing(written.get("spec", {}), stored.get("spec", {}), "spec"))
        if copy.unchanged and ref in copy.world.changes:
            edit = of_edit(copy.unchanged.judged.get(ref), copy.world.changes[ref])
            sighting.stored, sighting.faults = None, [Fault("edited", f"by --to-config, {edit}", minor=True)]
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
            fault = _unserved(copy, anew) or refused(refusal.message.replace(name_of(anew), ref.name))
            return Sighting("resubmit", [fault])
        said = "; ".join(warning.partition(" - ")[2].strip('"') for warning in warnings)
        return Sighting("resubmit", remark=f"accepted, with a warning: {said}" if said else "accepted")

    _record(copy, submit)


def _unserved(copy: Copy, obj: Obj) -> Fault | None:
    if obj["kind"] in copy.cluster.api.served(obj["apiVersion"], refresh=True):
        return None
    return Fault(UNSERVED, f"{obj['apiVersion']} is no longer served, so its manifest cannot be applied or read back")


def _record(copy: Copy, view: Callable[[Ref], Sighting]) -> None:
    def record(ref: Ref) -> None:
        with copy.failing_alone(ref):
            copy.findings.sightings[ref].append(view(ref))

    each(record, [ref for ref in copy.world.judged if ref not in copy.findings.unbuilt])
